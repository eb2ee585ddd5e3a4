"""A frozen encoder's token vectors, computed once and shared by all runs of a process."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from sentex_tf.engines.local import LocalEngine
from sentex_tf.engines.tensorflow import TensorFlowRuntime, tensorflow_engine
from sentex_tf.models.model import Model
from sentex_tf.models.tokens import Tokens

Encoded = dict[str, tuple[Tokens, np.ndarray]]


def is_cacheable(model: Model) -> bool:
    """Whether the encoder is the pretrained one, unchanged, and costs more than a look-up."""
    return model.info.config.tuning == "frozen" and model.info.config.architecture != "hsln"


def frozen_vectors(model: Model, texts: Iterable[str]) -> dict[str, np.ndarray]:
    """Return `(length, width)` for each text."""
    return {text: pair[1] for text, pair in _CachedEngine(model).encode(list(texts)).items()}


def training_engine(model: Model) -> LocalEngine:
    """Return an engine over a model in training; it always sees the current weights."""
    return _CachedEngine(model) if is_cacheable(model) else tensorflow_engine(model)


class _CachedEngine(LocalEngine):
    def __init__(self, model: Model) -> None:
        super().__init__(model.info, model.tokenizer, TensorFlowRuntime(model.network))
        self._cache = _cache(model.info.encoder.folder)

    def encode(self, texts: list[str]) -> Encoded:
        self._cache |= super().encode([text for text in texts if text not in self._cache])
        return {text: self._cache[text] for text in texts}


@lru_cache(maxsize=1)
def _cache(encoder: Path) -> Encoded:
    return {}
