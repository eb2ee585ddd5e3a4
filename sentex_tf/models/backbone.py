"""A KerasHub backbone with a hub checkpoint's weights.

This is the one place that knows the checkpoints' names and the inside of KerasHub's layers.
`Backbone.from_preset` would not do: it reads neither SciBERT's layout nor BERT's exact GELU,
and it imports whatever class a folder's configuration names.
"""

from collections.abc import Iterator
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from sentex_tf.backend import keras
from sentex_tf.layers import LowRankAdapter
from sentex_tf.models.encoder_files import WORD_EMBEDDINGS
from sentex_tf.models.weight_files import Weights

_DENSE_LAYERS = {
    "attention.self.query": "_self_attention_layer._query_dense",
    "attention.self.key": "_self_attention_layer._key_dense",
    "attention.self.value": "_self_attention_layer._value_dense",
    "attention.output.dense": "_self_attention_layer._output_dense",
    "intermediate.dense": "_feedforward_intermediate_dense",
    "output.dense": "_feedforward_output_dense",
}
_NORM_LAYERS = {
    "attention.output.LayerNorm": "_self_attention_layer_norm",
    "output.LayerNorm": "_feedforward_layer_norm",
}
_POSITIONS = "embeddings.position_embeddings.weight"
_SEGMENTS = "embeddings.token_type_embeddings.weight"
_TANH_GELU = partial(keras.activations.gelu, approximate=True)
_ACTIVATIONS = {
    "gelu": keras.activations.gelu,
    "gelu_new": _TANH_GELU,
    "gelu_pytorch_tanh": _TANH_GELU,
    "relu": keras.activations.relu,
}


def build_backbone(config: dict[str, Any], dropout: float) -> keras.Model:
    """Build an untrained BERT or RoBERTa from a checkpoint's `config.json`."""
    from keras_hub.models import BertBackbone, RobertaBackbone

    sizes = {
        "vocabulary_size": config["vocab_size"],
        "num_layers": config["num_hidden_layers"],
        "num_heads": config["num_attention_heads"],
        "hidden_dim": config["hidden_size"],
        "intermediate_dim": config["intermediate_size"],
        "dropout": dropout,
        "name": "backbone",
    }
    positions = config["max_position_embeddings"]
    if config["model_type"] == "roberta":
        backbone = RobertaBackbone(max_sequence_length=positions - 2, **sizes)
    else:
        segments = config.get("type_vocab_size", 2)
        backbone = BertBackbone(max_sequence_length=positions, num_segments=segments, **sizes)
        backbone.pooled_dense.trainable = False
    for _, norm in _norm_layers(backbone):
        norm.epsilon = config.get("layer_norm_eps", 1e-12)
    for block in backbone.transformer_layers:
        activation = _ACTIVATIONS[config.get("hidden_act", "gelu")]
        block._feedforward_intermediate_dense.activation = activation
        # Drawing a mask for every attention weight is a large share of a step on a CPU.
        block._self_attention_layer._dropout_layer.rate = 0.0
    return backbone


def position_table(backbone: keras.Model) -> keras.Variable:
    """Return the position vectors, `(positions, width)`."""
    return getattr(backbone, "embeddings", backbone).position_embedding.position_embeddings


def named_weights(backbone: keras.Model) -> dict[str, keras.Variable]:
    """Return the variables that encode a sentence, under their checkpoint names."""
    weights = {WORD_EMBEDDINGS: backbone.token_embedding.embeddings}
    weights[_POSITIONS] = position_table(backbone)
    if hasattr(backbone, "segment_embedding"):
        weights[_SEGMENTS] = backbone.segment_embedding.embeddings
    for name, norm in _norm_layers(backbone):
        weights |= {f"{name}.weight": norm.gamma, f"{name}.bias": norm.beta}
    for name, dense in dense_layers(backbone).items():
        if isinstance(dense, LowRankAdapter):
            weights |= {f"{name}.down": dense.down, f"{name}.up": dense.up}
            dense = dense.dense
        weights |= {f"{name}.weight": dense.kernel, f"{name}.bias": dense.bias}
    return weights


def load_checkpoint(backbone: keras.Model, checkpoint: Weights) -> None:
    """Assign a checkpoint, as `read_weights` gives it, to a backbone without adapters."""
    values = dict(checkpoint)
    if not hasattr(backbone, "segment_embedding"):
        # KerasHub's RoBERTa has neither the two padding positions nor the one segment.
        values[_POSITIONS] = values[_POSITIONS][2:] + values[_SEGMENTS][0]
    for name in dense_layers(backbone):
        values[f"{name}.weight"] = values[f"{name}.weight"].T
    for name, variable in named_weights(backbone).items():
        variable.assign(values[name].astype(np.float32, copy=False).reshape(variable.shape))


def dense_layers(backbone: keras.Model) -> dict[str, keras.layers.Layer]:
    """Return each block's six dense layers, or their adapters, by checkpoint name."""
    return {
        f"encoder.layer.{index}.{name}": attrgetter(path)(block)
        for index, block in enumerate(backbone.transformer_layers)
        for name, path in _DENSE_LAYERS.items()
    }


def add_adapters(backbone: keras.Model, rank: int) -> None:
    """Put a trainable `LowRankAdapter` around every dense layer of a frozen backbone."""
    for block in backbone.transformer_layers:
        for name, path in _DENSE_LAYERS.items():
            parent, _, attribute = path.rpartition(".")
            owner = getattr(block, parent) if parent else block
            input_axes = 2 if name == "attention.output.dense" else 1
            adapter = LowRankAdapter(getattr(owner, attribute), rank, input_axes)
            # A built layer takes no new state; Keras's own `enable_lora` unlocks it like this.
            owner._tracker.unlock()
            setattr(owner, attribute, adapter)
            owner._tracker.lock()


def _norm_layers(backbone: keras.Model) -> Iterator[tuple[str, keras.layers.Layer]]:
    yield "embeddings.LayerNorm", backbone.embeddings_layer_norm
    for index, block in enumerate(backbone.transformer_layers):
        for name, attribute in _NORM_LAYERS.items():
            yield f"encoder.layer.{index}.{name}", getattr(block, attribute)
