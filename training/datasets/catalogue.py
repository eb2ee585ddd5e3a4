"""Datasets by name."""

from collections.abc import Callable

from sentex_tf.errors import InputError
from training.datasets import abstract, scirex
from training.datasets.dataset import Dataset

_LOADERS: dict[str, Callable[[], Dataset]] = {
    "abstract": abstract.load,
    "fulltext": lambda: scirex.load("fulltext", scirex.FULLTEXT_PAPERS),
    "scirex": lambda: scirex.load("scirex"),
}
DATASETS = tuple(_LOADERS)


def load_dataset(name_or_path: str, five_labels: bool = False) -> Dataset:
    """Return one of `DATASETS`."""
    if name_or_path not in _LOADERS:
        raise InputError(f"{name_or_path} is no dataset. Choose from {', '.join(DATASETS)}.")
    return _LOADERS[name_or_path]()
