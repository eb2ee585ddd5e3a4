"""Encoders: token ids to one vector for each token."""

from typing import Any

import numpy as np

from sentex_tf.backend import keras, ops, tf
from sentex_tf.errors import ModelError
from sentex_tf.models import backbone as backbones
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.encoder_files import WORD_EMBEDDINGS, WORD_VECTORS, EncoderFiles


class Encoder(keras.layers.Layer):
    """Takes `token_ids` and `positions`, both `(rows, length)`; returns `(rows, length, width)`.

    A row may hold several sentences end to end, so that short ones waste no padding. Positions
    count from 0 in each sentence, and are 0 at padding.
    """

    width: int

    def named_weights(self) -> dict[str, keras.Variable]:
        raise NotImplementedError

    def compute_output_shape(self, token_ids_shape: tuple) -> tuple:
        return (*token_ids_shape, self.width)


class TransformerEncoder(Encoder):
    """Runs a KerasHub BERT or RoBERTa so that each token attends to its own sentence only."""

    def __init__(self, backbone: keras.Model, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.backbone = backbone
        self.width = backbone.hidden_dim
        self.built = True

    def call(self, token_ids: tf.Tensor, positions: tf.Tensor, training: bool = False) -> tf.Tensor:
        backbone = self.backbone
        vectors = backbone.token_embedding(token_ids)
        vectors += ops.take(backbones.position_table(backbone), positions, axis=0)
        if hasattr(backbone, "segment_embedding"):
            vectors += backbone.segment_embedding.embeddings[0]
        vectors = backbone.embeddings_layer_norm(vectors)
        vectors = backbone.embeddings_dropout(vectors, training=training)
        sentence = ops.cumsum(ops.cast(ops.equal(positions, 0), "int32"), axis=1)
        same_sentence = ops.equal(sentence[:, :, None], sentence[:, None, :])
        for block in backbone.transformer_layers:
            vectors = block(vectors, attention_mask=same_sentence, training=training)
        return vectors

    def named_weights(self) -> dict[str, keras.Variable]:
        return backbones.named_weights(self.backbone)


class WordVectors(Encoder):
    """Looks each token up in a table, whatever its context."""

    def __init__(self, vocabulary_size: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.table = self.add_weight((vocabulary_size, width), "uniform", name="table")
        self.built = True

    def call(self, token_ids: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        # Tables differ in scale by a factor of ten; one learning rate has to suit them all.
        vectors = ops.take(self.table, token_ids, axis=0)
        return vectors * ops.rsqrt(ops.mean(ops.square(vectors), axis=-1, keepdims=True) + 1e-6)

    def named_weights(self) -> dict[str, keras.Variable]:
        return {WORD_EMBEDDINGS: self.table}


def build_encoder(
    files: EncoderFiles, config: ModelConfig, *, pretrained: bool = True, adapters: bool = True
) -> Encoder:
    """Build the encoder that `config` asks for, with only its tuned part trainable.

    Args:
        pretrained: Load the weights in `files`; not needed where a model brings all its own.
        adapters: Add the adapters of `config`; not needed where they will be merged.
    """
    try:
        if config.architecture == "hsln":
            return _word_vectors(files, config, pretrained and "token" not in config.without)
        if files.config["model_type"] == WORD_VECTORS:
            raise ModelError("Word vectors only suit --architecture hsln. Name a BERT encoder.")
        backbone = backbones.build_backbone(files.config, config.dropout)
        if pretrained:
            backbones.load_checkpoint(backbone, files.read_weights())
    except (KeyError, ValueError, TypeError) as error:
        raise ModelError(
            f"{files.hub_id or files.folder}: config.json and the weights do not make a whole "
            f"BERT or RoBERTa ({type(error).__name__}: {error}). Fetch the encoder again."
        ) from error
    if config.tuning != "full":
        backbone.trainable = False
    if config.tuning == "adapters" and adapters:
        backbones.add_adapters(backbone, config.adapter_rank)
    return TransformerEncoder(backbone, name="encoder")


def _word_vectors(files: EncoderFiles, config: ModelConfig, pretrained: bool) -> WordVectors:
    encoder = WordVectors(files.config["vocab_size"], files.config["hidden_size"], name="encoder")
    if pretrained:
        encoder.table.assign(files.read_weights()[WORD_EMBEDDINGS].astype(np.float32))
    encoder.trainable = config.tuning == "full"
    return encoder
