"""A network with its tokenizer and description: made new, loaded and saved."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sentex_tf.errors import ModelError
from sentex_tf.models.backbone import dense_layers
from sentex_tf.models.encoder_files import EncoderFiles
from sentex_tf.models.encoders import build_encoder
from sentex_tf.models.folder import (
    ModelInfo,
    find_model,
    read_info,
    read_trained_weights,
    write_model,
)
from sentex_tf.models.network import Network
from sentex_tf.models.tokens import ReferenceTokenizer, Tokenizer, is_word_piece
from sentex_tf.models.weight_files import Weights
from sentex_tf.models.word_piece import WordPieceTokenizer


@dataclass
class Model:
    """What engines run and the trainer trains."""

    info: ModelInfo
    network: Network

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return build_tokenizer(self.info.encoder)

    @classmethod
    def create(cls, info: ModelInfo) -> "Model":
        """Put new heads on a pretrained encoder."""
        return cls(info, Network(info.config, build_encoder(info.encoder, info.config)))

    @classmethod
    def load(cls, model: str | Path | None = None, encoder: str | Path | None = None) -> "Model":
        """Load a model for inference, with its adapters merged into the encoder.

        Args:
            model: A shipped model's name or a folder; None for the default.
            encoder: A folder that stands in for the model's hub encoder.
        """
        folder = find_model(model)
        info = read_info(folder, encoder)
        weights = read_trained_weights(folder)
        pretrained = info.config.tuning != "full"
        body = build_encoder(info.encoder, info.config, pretrained=pretrained, adapters=False)
        loaded = cls(info, Network(info.config, body))
        try:
            if info.config.tuning == "adapters":
                loaded._merge_adapters(weights)
            for name, variable in loaded.network.trained_weights().items():
                variable.assign(weights[name].astype(np.float32))
        except (KeyError, ValueError) as error:
            raise ModelError(
                f"{folder}: the weights do not fit the configuration and the encoder "
                f"({str(error).splitlines()[0][:100]}). Use the encoder that it was trained with."
            ) from error
        return loaded

    def get_weights(self) -> Weights:
        return {name: v.numpy() for name, v in self.network.trained_weights().items()}

    def set_weights(self, weights: Weights) -> list[str]:
        """Take over the weights that fit by name and shape; return the names of the others."""
        left = dict(weights)
        for name, variable in self.network.named_weights().items():
            if name in left and left[name].shape == tuple(variable.shape):
                variable.assign(left.pop(name).astype(np.float32))
        return list(left)

    def save(self, folder: Path) -> None:
        """Write the folder of a model from `create`; a loaded one is copied with `bundle`."""
        write_model(folder, self.info, self.get_weights())

    def _merge_adapters(self, weights: Weights) -> None:
        for name, dense in dense_layers(self.network.encoder.backbone).items():
            down, up = (weights[f"encoder/{name}.{x}"].astype(np.float32) for x in ("down", "up"))
            dense.kernel.assign_add((down @ up).reshape(dense.kernel.shape))


def build_tokenizer(encoder: EncoderFiles) -> Tokenizer:
    kind = WordPieceTokenizer if is_word_piece(encoder.vocabulary) else ReferenceTokenizer
    return kind(encoder.vocabulary, encoder.max_length)
