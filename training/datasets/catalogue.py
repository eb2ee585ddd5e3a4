"""Datasets by name or by path."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from sentex_tf.errors import InputError
from training.datasets import abstract, banerjee, discourse, sample, scirex
from training.datasets.dataset import Dataset
from training.datasets.user_files import load_path

# Each takes `five_labels`.
_LOADERS: dict[str, Callable[[bool], Dataset]] = {
    "sample": lambda _: sample.load(),
    "abstract": lambda _: abstract.load(),
    "fulltext": lambda _: scirex.load("fulltext", scirex.FULLTEXT_PAPERS),
    "scirex": lambda _: scirex.load("scirex"),
    "sample-discourse": sample.load_discourse,
    **{name: partial(banerjee.load_cs, name) for name in banerjee.CS_FOLDERS},
    "cs-unlabelled": banerjee.load_unlabelled,
    "csabstruct": discourse.load_csabstruct,
    "samd": discourse.load_samd,
    "pubmedqa": discourse.load_pubmedqa,
    **{name: partial(banerjee.load_pubmed, name) for name in banerjee.PUBMED_FILES},
}
DATASETS = tuple(_LOADERS)


def load_dataset(name_or_path: str, five_labels: bool = False) -> Dataset:
    """Return one of `DATASETS`, or else what a file or a folder holds.

    Args:
        name_or_path: A name wins over a file of that name, which `./name` reaches.
        five_labels: Keep a discourse dataset's five labels instead of mapping them to three.
    """
    if name_or_path in _LOADERS:
        return _LOADERS[name_or_path](five_labels)
    path = Path(name_or_path).expanduser()
    if name_or_path and path.exists():
        return load_path(path, five_labels)
    close = get_close_matches(name_or_path.lower(), DATASETS, n=1, cutoff=0.75)
    remedy = f"Did you mean {close[0]}?" if close else f"The datasets: {', '.join(DATASETS)}."
    raise InputError(f"{name_or_path} is neither a file nor a dataset. {remedy}")
