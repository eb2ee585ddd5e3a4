"""How far two sets of labels for the same sentences agree."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sentex_tf.errors import InputError, require
from training.baseline import gold_label
from training.datasets import DATASETS, load_dataset
from training.disputes import all_documents

logger = logging.getLogger(__name__)

Labels = Sequence[str]


@dataclass(frozen=True, slots=True)
class Agreement:
    """`kappa` is Cohen's; None where both gave one and the same label throughout."""

    sentences: int
    observed: float
    kappa: float | None


def agreement(first: Labels, second: Labels) -> Agreement:
    observed = sum(a == b for a, b in zip(first, second, strict=True)) / len(first)
    if len({*first, *second}) == 1:
        return Agreement(len(first), observed, None)
    kappa = require("sklearn.metrics", "train").cohen_kappa_score(first, second)
    return Agreement(len(first), observed, float(kappa))


def paired_labels(first: str, second: str, five_labels: bool = False) -> tuple[Labels, Labels]:
    """Pair two datasets' labels by their sentences' text, or two bare lists of labels by line."""
    ours, theirs = _bare_labels(first), _bare_labels(second)
    if ours or theirs:
        if not (ours and theirs and len(ours) == len(theirs)):
            raise InputError(
                f"{first if ours else second} has labels without sentences, and the other file is "
                "no such list of the same length. Give both the same lines, or both their text."
            )
        return ours, theirs
    (task, one), (other_task, other) = (_by_text(name, five_labels) for name in (first, second))
    if task != other_task:
        raise InputError(
            f"{first} has {task} labels and {second} {other_task} labels. Compare two of a kind."
        )
    shared = [key for key in one if key in other]
    if not shared:
        raise InputError(
            f"{first} and {second} share no labelled sentence. Name two labellings of one text."
        )
    if alone := len(one) + len(other) - 2 * len(shared):
        logger.warning("%d sentence(s) have a label in only one file and are left out.", alone)
    return [one[key] for key in shared], [other[key] for key in shared]


def _bare_labels(name: str) -> list[str]:
    """Return a file's lines if each is one word or number, else nothing."""
    path = Path(name).expanduser()
    if name in DATASETS or not path.is_file():
        return []
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = [line.strip().lower() for line in text.strip().splitlines()]
    return lines if all(line.isalnum() for line in lines) else []


def _by_text(name: str, five_labels: bool) -> tuple[str, dict[tuple[str, int], str]]:
    """Return the task, and the labels by their text and by which occurrence of it they are on."""
    dataset = load_dataset(name, five_labels)
    seen: Counter[str] = Counter()
    labels = {}
    for sentence in (s for document in all_documents(dataset) for s in document.sentences):
        text = "".join(sentence.text.casefold().split())
        seen[text] += 1
        if label := gold_label(sentence, dataset.task):
            labels[text, seen[text]] = label
    return dataset.task, labels
