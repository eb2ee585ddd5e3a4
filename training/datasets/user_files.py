"""A user's own file, or folder of files, as a dataset. The content decides the format."""

import gzip
import logging
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import webencodings

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from training.datasets.dataset import DISCOURSE, Dataset
from training.datasets.json_files import read_json
from training.datasets.labelled_lines import is_labelled_lines, read_labelled_lines
from training.datasets.labels import discourse_labels
from training.datasets.pubmed_xml import read_pubmed_xml
from training.datasets.rows import dataset_from_rows, line_error
from training.datasets.tables import is_table, read_table
from training.datasets.zhang_layouts import is_zhang_layout, read_zhang_layout

_LOG = logging.getLogger(__name__)
_GZIP = b"\x1f\x8b"
_JSON = re.compile(r"[\s\[]*\{")
_XML = re.compile(r"\s*<")
_SPLIT = re.compile(
    r"(?<![a-z])(?:(?P<test>test)|(?P<validation>dev|val|valid|validation))(?![a-z])"
)
_LONGEST_ABSTRACT = 30


def load_path(path: Path, five_labels: bool = False) -> Dataset:
    """Read a file, or every file in a folder.

    In a folder, files with `test`, `dev` or `validation` in their names are those splits.
    """
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a pipe or a device. Save its content to a file.")
    dataset = _read_folder(path, five_labels) if path.is_dir() else _read_file(path, five_labels)
    documents = [*dataset.documents, *dataset.validation, *dataset.test]
    sentences = [sentence for document in documents for sentence in document.sentences]
    labelled = sum(bool(sentence.label or sentence.discourse) for sentence in sentences)
    if not labelled:
        raise InputError(f"{path} has no labelled sentence. Give each sentence a label.")
    _LOG.info(
        "%s: %d %s labels on %d sentences in %d document(s).",
        *(path, labelled, dataset.task, len(sentences), len(documents)),
    )
    sources = {sentence.label_source for sentence in sentences}
    if sources == {"model"}:
        _LOG.warning("%s: every label_source is model, so no label counts as reviewed.", path)
    seen: Counter[str] = Counter()
    train, validation, test = (
        tuple(_tidied(each, seen, "user" in sources) for each in part if each.sentences)
        for part in (dataset.documents, dataset.validation, dataset.test)
    )
    # A file without ids is one long document, whatever its sentences came from.
    has_ids = len(documents) > 1 or any(sentence.section for sentence in sentences)
    full_text = has_ids and len(sentences) > _LONGEST_ABSTRACT * len(documents)
    return replace(dataset, documents=train, validation=validation, test=test, full_text=full_text)


def _tidied(document: Document, seen: Counter[str], reviewed: bool) -> Document:
    """Make the id unique, and keep `label_source` only where it tells the reviewed sentences."""
    seen[document.id] += 1
    if seen[document.id] > 1:
        document = replace(document, id=f"{document.id}~{seen[document.id]}")
    sentences = tuple(
        replace(sentence, label_source=(sentence.label_source or "model") if reviewed else None)
        for sentence in document.sentences
    )
    return replace(document, sentences=sentences)


def _read_folder(folder: Path, five_labels: bool) -> Dataset:
    paths = sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    if not paths:
        raise InputError(f"{folder} holds no files. Name a file of labelled sentences.")
    datasets = [_read_file(path, five_labels) for path in paths]
    splits: dict[str | None, list[Document]] = {None: [], "validation": [], "test": []}
    for path, dataset in zip(paths, datasets, strict=True):
        if dataset.task != datasets[0].task:
            raise InputError(
                f"{path} has {dataset.task} labels and {paths[0].name} {datasets[0].task} labels. "
                "Keep each task in a folder of its own."
            )
        named = _SPLIT.search(path.name.lower())
        splits[named.lastgroup if named else None] += dataset.documents
    return replace(
        datasets[0],
        name=str(folder),
        documents=tuple(splits[None]),
        validation=tuple(splits["validation"]),
        test=tuple(splits["test"]),
        has_phrases=all(dataset.has_phrases for dataset in datasets),
    )


def _read_file(path: Path, five_labels: bool) -> Dataset:
    source, stem = str(path), path.name.split(".")[0]
    if _XML.match(webencodings.decode(_bytes(path, 1024), "utf-8")[0]):
        if documents := tuple(read_pubmed_xml(path, five_labels)):
            return _abstracts(source, documents, five_labels)
        raise InputError(
            f"{path} has no structured PubMed abstract. Give PubMed XML with labelled sections."
        )
    text = _text(path)
    if not text.strip():
        raise InputError(f"{path} is empty. Name a file of labelled sentences.")
    if _JSON.match(text) or path.suffix.lower() in (".json", ".jsonl"):
        return read_json(text, source, stem, five_labels)
    lines = text.split("\n")
    if is_labelled_lines(lines) and not is_table(text):
        documents = read_labelled_lines(lines, source, stem, five_labels)
        return _abstracts(source, documents, five_labels)
    if is_zhang_layout(lines):
        rows = read_zhang_layout(lines, source, stem)
    else:
        rows = read_table(text, source)
    return dataset_from_rows(rows, source, stem, five_labels)


def _abstracts(source: str, documents: Sequence[Document], five_labels: bool) -> Dataset:
    return Dataset(source, DISCOURSE, discourse_labels(five_labels), tuple(documents))


def _bytes(path: Path, size: int = -1) -> bytes:
    with path.open("rb") as file:
        if not file.peek(2).startswith(_GZIP):
            return file.read(size)
        try:
            return gzip.open(file).read(size)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} cannot be unpacked ({error}). Get it again.") from error


def _text(path: Path) -> str:
    content = _bytes(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InputError(
            f"{path} is not a text file. Save a spreadsheet as CSV UTF-8. For a paper, correct "
            "the labels in the output of sentex extract --format jsonl."
        )
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise line_error(str(path), line, "the text is not UTF-8. Save it as UTF-8.") from error
    # Files that were joined have a byte-order mark at each seam.
    return re.sub(r"\r\n?", "\n", text).replace("\n\ufeff", "\n")
