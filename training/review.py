"""The review sheet: disputed labels go out as CSV, and corrections come back into the dataset."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import webencodings

from sentex_tf.document import Document, Sentence
from sentex_tf.errors import InputError, UsageError
from sentex_tf.files import atomic_path, write_text
from sentex_tf.records import to_record
from sentex_tf.writers.sheets import Cell, write_sheet
from training.baseline import gold_label, labelled_places
from training.cache import digest
from training.datasets import DISCOURSE, Dataset
from training.datasets.labels import LABEL_NAMES, phrases_within
from training.datasets.rows import line_error
from training.disputes import Dispute, all_documents

_COLUMNS = (
    *("label", "predicted", "margin", "corrected", "text", "previous", "next"),
    *("document", "sentence", "key"),
)
_READ = ("key", "label", "corrected")
_SPLIT_FILES = ("train.jsonl", "validation.jsonl", "test.jsonl")


@dataclass(frozen=True, slots=True)
class ReviewedRow:
    line: int
    key: str
    label: str
    corrected: str


def sentence_key(document: Document, index: int) -> str:
    """Name a sentence in a way that no spreadsheet takes for a number or a date."""
    return "s" + digest(document.id, index, document.sentences[index].text)[:12]


def write_review(path: Path, disputes: Sequence[Dispute]) -> None:
    with atomic_path(path) as draft, draft.open("wb") as stream:
        write_sheet(dict.fromkeys(_COLUMNS, 0), map(_row, disputes), stream, xlsx=False)


def _row(dispute: Dispute) -> list[Cell]:
    document, index = dispute.document, dispute.index
    text, before, after = (
        document.sentences[i].text if 0 <= i < len(document.sentences) else ""
        for i in (index, index - 1, index + 1)
    )
    margin = None if dispute.margin is None else round(dispute.margin, 3)
    place: list[Cell] = [document.id, index, sentence_key(document, index)]
    return [dispute.label, dispute.predicted, margin, "", text, before, after, *place]


def read_review(path: Path) -> list[ReviewedRow]:
    """Read a sheet as a spreadsheet saved it: sorted, with other separators or another encoding."""
    # Only the ASCII columns are read, so a legacy encoding does no harm.
    text = webencodings.decode(path.read_bytes(), "utf-8")[0]
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True)
        header: list[str] = []
        try:
            header = [name.strip().lower() for name in next(reader, [])]
            if set(_READ) <= set(header):
                columns = [header.index(name) for name in _READ]
                padded = (cells + [""] * len(header) for cells in reader if "".join(cells).strip())
                return [
                    ReviewedRow(reader.line_num, *(cells[i].strip().lower() for i in columns))
                    for cells in padded
                ]
        except csv.Error as error:
            if header:
                message = f"the row cannot be read ({error}). Close its quotation."
                raise line_error(str(path), reader.line_num, message) from error
    raise InputError(
        f"{path} lacks the columns key, label and corrected. Name a sheet that training.audit "
        "wrote, saved as CSV."
    )


def read_corrections(path: Path, dataset: Dataset) -> dict[str, str]:
    """Return the labels in the sheet's `corrected` column, by their sentences' keys."""
    current = {
        sentence_key(document, index): gold_label(document.sentences[index], dataset.task)
        for document, index in labelled_places(all_documents(dataset), dataset.task)
    }
    names = {label: label for label in dataset.labels} if dataset.task == DISCOURSE else LABEL_NAMES
    corrections: dict[str, str] = {}
    for row in read_review(path):
        label = names.get(row.corrected)
        if row.key not in current:
            fault = f"{dataset.name} has no such sentence. Name the dataset that was audited."
        elif row.corrected and label is None:
            fault = f"{row.corrected[:40]!r} is not a label. Use {', '.join(dataset.labels)}."
        elif current[row.key] not in (row.label, label):
            fault = (
                f"label is {row.label[:40]!r} here and {current[row.key]} in {dataset.name}. "
                "Restore it, and write new labels in the column corrected."
            )
        elif label and corrections.setdefault(row.key, label) != label:
            fault = "an earlier row gives this sentence another label. Delete one of the two."
        else:
            continue
        raise line_error(str(path), row.line, fault)
    return corrections


def apply_corrections(dataset: Dataset, corrections: Mapping[str, str]) -> Dataset:
    # Where some labels are marked as a user's, only those are scored. Marking just the disputed
    # ones would leave a test set of nothing but hard cases.
    marked = any(s.label_source == "user" for d in all_documents(dataset) for s in d.sentences)

    def corrected(sentence: Sentence, label: str | None) -> Sentence:
        if label is None:
            return sentence
        sentence = replace(sentence, label_source="user" if marked else None)
        if dataset.task == DISCOURSE:
            return replace(sentence, discourse=label)
        return replace(sentence, label=label, phrases=phrases_within(label, sentence.phrases))

    def revised(document: Document) -> Document:
        sentences = tuple(
            corrected(sentence, corrections.get(sentence_key(document, index)))
            for index, sentence in enumerate(document.sentences)
        )
        return replace(document, sentences=sentences)

    train, validation, test = (
        tuple(map(revised, part)) for part in (dataset.documents, dataset.validation, dataset.test)
    )
    return replace(dataset, documents=train, validation=validation, test=test)


def has_splits(dataset: Dataset) -> bool:
    return bool(dataset.validation or dataset.test)


def write_dataset(path: Path, dataset: Dataset) -> None:
    """Write what `--dataset` takes: a file, or a folder with a file for each split of its own."""
    if not has_splits(dataset):
        write_text(path, _lines(dataset.documents, dataset.task))
        return
    if path.is_dir() and any(file.name not in _SPLIT_FILES for file in path.iterdir()):
        raise UsageError(f"{path} holds other files than a dataset's splits. Name a new folder.")
    parts = (dataset.documents, dataset.validation, dataset.test)
    with atomic_path(path) as draft:
        for name, documents in zip(_SPLIT_FILES, parts, strict=True):
            if documents:
                write_text(draft / name, _lines(documents, dataset.task))


def _lines(documents: Sequence[Document], task: str) -> str:
    if task == DISCOURSE:
        # A sentence a line, because the record has no room for PubMed's five labels.
        records = [
            {"document": d.id, "text": s.text, "label": s.discourse, "label_source": s.label_source}
            for d in documents
            for s in d.sentences
        ]
    else:
        records = [to_record(document) for document in documents]
    return "".join(json.dumps(record) + "\n" for record in records)
