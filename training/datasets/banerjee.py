"""The data of Banerjee et al. (2020), and PubMed 20k RCT, which shares its layout."""

from collections.abc import Sequence

from sentex_tf.document import DISCOURSE_LABELS, Document
from sentex_tf.errors import UsageError
from training.datasets import files
from training.datasets.dataset import DISCOURSE, Dataset
from training.datasets.labelled_lines import read_labelled_lines
from training.datasets.labels import discourse_labels
from training.datasets.overlap import drop_overlap

_REPOSITORY = "soumyaxyz/abstractAnalysis"
CS_FOLDERS = {
    "cs-ni": "arxiv_final",
    "cs-tlt": "IEEE_final/TLT",
    "cs-tpami": "IEEE_final/TPAMI",
    "cs-combined": "Merged",
}
PUBMED_FILES = {
    "pubmed-non-rct": _REPOSITORY + "/PubMedData/output/{}_clean.txt",
    "pubmed-rct": "Franck-Dernoncourt/pubmed-rct/PubMed_20k_RCT/{}.txt",
}
_ANNOTATED = {"cs-tlt": "TLT", "cs-tpami": "TPAMI"}
# The other files hold the abstracts of `cs-ni`, those of its test split too.
_UNLABELLED_FILES = (1, *range(12, 21))


def load_cs(name: str, five_labels: bool = False) -> Dataset:
    if five_labels:
        raise UsageError(f"{name} has three labels only. For five, use pubmedqa or pubmed-rct.")
    pattern = f"{_REPOSITORY}/{CS_FOLDERS[name]}/{{}}_clean.txt"
    train, test = _read(name, pattern, ("train", "test"))
    return Dataset(name, DISCOURSE, DISCOURSE_LABELS, train, test)


def load_pubmed(name: str, five_labels: bool) -> Dataset:
    train, test, validation = _read(name, PUBMED_FILES[name], ("train", "test", "dev"), five_labels)
    return Dataset(name, DISCOURSE, discourse_labels(five_labels), train, test, validation)


def load_unlabelled(five_labels: bool) -> Dataset:
    """Networking abstracts for self-training. None of them is in a `cs-*` set, or here twice."""
    name = "cs-unlabelled"
    pattern = _REPOSITORY + "/arxiv_final/unlabled/{}.txt"
    parts = _read(name, pattern, [str(number) for number in _UNLABELLED_FILES])
    labelled = load_cs("cs-combined")
    unseen = drop_overlap(
        (document for part in parts for document in part), labelled.documents + labelled.test
    )
    distinct = {document.text: document for document in unseen}
    return Dataset(name, DISCOURSE, discourse_labels(five_labels), tuple(distinct.values()))


def annotator_labels(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the labels that each of the two annotators gave, sentence by sentence.

    Args:
        name: `cs-tlt` or `cs-tpami`.
    """
    if name not in _ANNOTATED:
        raise UsageError(f"{name} has no annotator files. Choose {' or '.join(_ANNOTATED)}.")
    pattern = f"{_REPOSITORY}/annotations/{_ANNOTATED[name]} ({{}}).txt"
    first, second = (
        tuple(s.discourse for document in part for s in document.sentences if s.discourse)
        for part in _read(name, pattern, ("A", "B"))
    )
    return first, second


def _read(
    name: str, pattern: str, parts: Sequence[str], five_labels: bool = False
) -> list[tuple[Document, ...]]:
    paths = files.fetch_all([pattern.format(part) for part in parts])
    result = []
    for part, path in zip(parts, paths, strict=True):
        with path.open(encoding="utf-8-sig") as lines:
            result.append(
                read_labelled_lines(
                    lines, pattern.format(part), f"{name}-{part}", five_labels, strict=False
                )
            )
    return result
