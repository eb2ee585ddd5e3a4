"""Datasets by name."""

from collections.abc import Callable
from functools import partial

from sentex_tf.errors import InputError
from training.datasets import abstract, banerjee, discourse, scirex
from training.datasets.dataset import Dataset

# Each takes `five_labels`.
_LOADERS: dict[str, Callable[[bool], Dataset]] = {
    "abstract": lambda _: abstract.load(),
    "fulltext": lambda _: scirex.load("fulltext", scirex.FULLTEXT_PAPERS),
    "scirex": lambda _: scirex.load("scirex"),
    **{name: partial(banerjee.load_cs, name) for name in banerjee.CS_FOLDERS},
    "cs-unlabelled": banerjee.load_unlabelled,
    "csabstruct": discourse.load_csabstruct,
    "samd": discourse.load_samd,
    "pubmedqa": discourse.load_pubmedqa,
    **{name: partial(banerjee.load_pubmed, name) for name in banerjee.PUBMED_FILES},
}
DATASETS = tuple(_LOADERS)


def load_dataset(name_or_path: str, five_labels: bool = False) -> Dataset:
    """Return one of `DATASETS`."""
    if name_or_path not in _LOADERS:
        raise InputError(f"{name_or_path} is no dataset. Choose from {', '.join(DATASETS)}.")
    return _LOADERS[name_or_path](five_labels)
