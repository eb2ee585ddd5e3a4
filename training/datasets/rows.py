"""A user's labelled sentences, whatever file they came from, to a dataset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sentex_tf.document import ABSTRACT, CODE, DISCOURSE_LABELS, LABELS, Sentence
from sentex_tf.errors import InputError
from sentex_tf.readers.cleaning import tidy
from training.datasets.build import build_document
from training.datasets.dataset import DISCOURSE, PROBLEM_METHOD, Dataset
from training.datasets.labels import (
    DISCOURSE_NAMES,
    FIVE_LABELS,
    LABEL_NAMES,
    discourse_labels,
    three_labels,
)

# A code notice, like CSAbstruct's "other", is context only.
_DISCOURSE_NAMES = {**DISCOURSE_NAMES, CODE: None, "other": None}


@dataclass(frozen=True, slots=True)
class Row:
    """One sentence as a file gives it. Each field but `text` may be empty.

    Attributes:
        label: As it was written. Without one, the sentence is context only.
        document: Without one, the sentence belongs to the document of the row before.
        section: Its headings, outermost first, with " > " between them.
    """

    line: int
    text: str
    label: str = ""
    document: str = ""
    label_source: str = ""
    section: str = ""


def line_error(source: str, line: int, message: str) -> InputError:
    return InputError(f"{source}, line {line}: {message}")


def dataset_from_rows(rows: Sequence[Row], source: str, stem: str, five_labels: bool) -> Dataset:
    """Group rows into documents. Their labels decide the task.

    Args:
        source: The file's name in messages.
        stem: The id of the document that holds rows without one.
    """
    task = _task(rows, source)
    if task == DISCOURSE and not any(row.document for row in rows):
        raise InputError(
            f"{source} has discourse labels but does not say where an abstract ends. "
            "Add a column named document, with each abstract's id."
        )
    sentences = defaultdict(list)
    id = stem
    for row in rows:
        text = tidy(row.text)
        if not text:
            raise line_error(source, row.line, "the text is empty. Fill it in or delete the row.")
        id = row.document or id
        by = row.label_source.lower() or None
        if by not in (None, "model", "user"):
            raise line_error(source, row.line, f"label_source must be model or user, not {by!r}.")
        if task == DISCOURSE:
            label = _discourse(row, source, five_labels)
            sentence = Sentence(text, 0, 0, (ABSTRACT,), label_source=by, discourse=label)
        else:
            label = LABEL_NAMES.get(_name(row))
            sentence = Sentence(text, 0, 0, _section(row), label=label, label_source=by)
        sentences[id].append(sentence)
    documents = tuple(build_document(id, some, source=source) for id, some in sentences.items())
    labels = discourse_labels(five_labels) if task == DISCOURSE else LABELS
    return Dataset(source, task, labels, documents)


def _name(row: Row) -> str:
    return row.label.strip().lower()


def _section(row: Row) -> tuple[str, ...]:
    """Only an abstract matters to training: a model may label it by another convention."""
    return (ABSTRACT,) if row.section.split(">")[0].strip().lower() == ABSTRACT.lower() else ()


def _task(rows: Sequence[Row], source: str) -> str:
    """Return the task of the first label that only one task has: both have `method`."""
    first: Row | None = None
    for row in rows:
        name = _name(row)
        if name and name not in LABEL_NAMES and name not in _DISCOURSE_NAMES:
            raise line_error(
                source,
                row.line,
                f"{row.label[:40]!r} is not a label. Use {', '.join(LABELS)} (or T, M, MT, O), "
                f"or for discourse {', '.join(DISCOURSE_LABELS)}.",
            )
        if (name in LABEL_NAMES) == (name in _DISCOURSE_NAMES):
            continue
        first = first or row
        if (name in LABEL_NAMES) != (_name(first) in LABEL_NAMES):
            raise line_error(
                source,
                row.line,
                f"{row.label!r} and {first.label!r} (line {first.line}) are labels of different "
                "tasks. Keep problem/method labels and discourse labels in separate files.",
            )
    return DISCOURSE if first and _name(first) in _DISCOURSE_NAMES else PROBLEM_METHOD


def _discourse(row: Row, source: str, five_labels: bool) -> str | None:
    label = _DISCOURSE_NAMES.get(_name(row))
    if not five_labels:
        return three_labels(label)
    if label is not None and label not in FIVE_LABELS:
        raise line_error(
            source, row.line, f"{label} is one of three labels, not five. Train with three."
        )
    return label
