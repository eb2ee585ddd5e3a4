"""A user's JSON Lines: sentex's own records, an abstract a line, or a sentence a line."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sentex_tf.document import CODE, DISCOURSE_LABELS, LABELS, Document, Sentence
from sentex_tf.errors import InputError
from sentex_tf.records import from_record
from training.datasets.build import build_document
from training.datasets.dataset import DISCOURSE, PROBLEM_METHOD, Dataset
from training.datasets.labels import phrases_within
from training.datasets.rows import Row, dataset_from_rows, line_error
from training.datasets.tables import find_fields, rows_from_fields

_Objects = Sequence[tuple[int, dict[str, Any]]]
_BETWEEN = re.compile(r"[\s,\[\]]*")


def read_json(text: str, source: str, stem: str, five_labels: bool) -> Dataset:
    objects = list(_objects(text, source))
    first = next((value["sentences"] for _, value in objects if value.get("sentences")), None)
    if first is None:
        rows = rows_from_fields([(line, _fields(value, source, line)) for line, value in objects])
    elif isinstance(first, list) and isinstance(first[0], dict):
        return _from_records(objects, source, five_labels)
    else:
        rows = [row for line, value in objects for row in _list_rows(value, source, stem, line)]
    return dataset_from_rows(rows, source, stem, five_labels)


def _objects(text: str, source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with its first line, whether it is indented, in a list, or neither."""
    decoder = json.JSONDecoder()
    line, counted, position = 1, 0, 0
    while (gap := _BETWEEN.match(text, position)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise line_error(
                source, line, f"the record is not valid JSON ({error}). Correct or delete it."
            ) from error
        if not isinstance(value, dict):
            raise line_error(source, line, 'expected an object, as in {"text": ..., "label": ...}.')
        yield line, value


def _fields(value: dict[str, Any], source: str, line: int) -> dict[str, str]:
    names = find_fields(value)
    if not {"text", "label"} <= names.keys():
        raise line_error(
            source, line, 'the record needs "text" and "label". For no label, give null.'
        )
    if "section" in names and isinstance(headings := value[names["section"]], list | dict):
        value = {**value, names["section"]: " > ".join(map(str, headings))}
    return {field: _string(value[name], name, source, line) for field, name in names.items()}


def _string(value: Any, name: str, source: str, line: int) -> str:
    if isinstance(value, list | dict):
        raise line_error(source, line, f'"{name}" holds a list or an object. Give one string.')
    return "" if value is None else str(value)


def _list_rows(value: dict[str, Any], source: str, stem: str, line: int) -> list[Row]:
    texts, labels = value.get("sentences"), value.get("labels")
    if not (isinstance(texts, list) and isinstance(labels, list) and len(texts) == len(labels)):
        raise line_error(source, line, '"sentences" and "labels" must be lists of equal length.')
    # The line keeps two abstracts with one id apart.
    id = f"{value.get('id', stem)}:{line}"
    return [
        Row(
            line,
            _string(text, "sentences", source, line),
            _string(label, "labels", source, line),
            id,
        )
        for text, label in zip(texts, labels, strict=True)
    ]


def _from_records(objects: _Objects, source: str, five_labels: bool) -> Dataset:
    documents = []
    for line, value in objects:
        try:
            documents.append(from_record(value))
        except InputError as error:
            raise line_error(source, line, str(error)) from error
    if any(s.label for document in documents for s in document.sentences):
        kept = tuple(_rebuilt(d, [_problem_method(s) for s in d.sentences]) for d in documents)
        has_phrases = any(s.phrases for document in kept for s in document.sentences)
        return Dataset(source, PROBLEM_METHOD, LABELS, kept, has_phrases=has_phrases)
    if five_labels:
        raise InputError(f"{source} has three discourse labels, not five. Train with three.")
    kept = tuple(
        _rebuilt(d, [_discourse(s) for s in d.sentences if s.in_abstract]) for d in documents
    )
    return Dataset(source, DISCOURSE, DISCOURSE_LABELS, kept)


def _problem_method(sentence: Sentence) -> Sentence:
    phrases = phrases_within(sentence.label or "neither", sentence.phrases)
    return replace(_bare(sentence), label=sentence.label, phrases=phrases)


def _discourse(sentence: Sentence) -> Sentence:
    label = None if sentence.discourse == CODE else sentence.discourse
    return replace(_bare(sentence), discourse=label)


def _bare(sentence: Sentence) -> Sentence:
    """Leave out what a model said, so that its scores and roles cannot pass for gold."""
    return Sentence(
        sentence.text, 0, 0, sentence.section, sentence.paragraph, None, sentence.label_source
    )


def _rebuilt(document: Document, sentences: Sequence[Sentence]) -> Document:
    return build_document(
        document.id, sentences, source=document.source, title=document.title, doi=document.doi
    )
