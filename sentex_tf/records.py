"""The record: a `Document` as plain JSON values, and back."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from sentex_tf.document import (
    CODE,
    DIGEST_PARTS,
    DISCOURSE_LABELS,
    LABELS,
    PHRASE_KINDS,
    ROLES,
    Box,
    Digest,
    Document,
    KeyPhrases,
    Page,
    Phrase,
    Sentence,
)
from sentex_tf.errors import InputError

FORMAT_VERSION = 1

_SCORE_DIGITS = 4
_POINT_DIGITS = 2
# What a model that was trained with five labels writes.
_FINER_DISCOURSE = ("objective", "method", "result", "conclusion", "other")
_CORNERS = ("x0", "y0", "x1", "y1")
_KIND_NAMES = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_REQUIRED: Any = object()


def to_record(document: Document) -> dict[str, Any]:
    """Return what `--format jsonl` writes for `document`. Scores keep four decimals."""
    return {
        "id": document.id,
        "source": document.source,
        "title": document.title,
        "doi": document.doi,
        "year": document.year,
        "authors": list(document.authors),
        "pages": [
            {"width": _points(page.width), "height": _points(page.height)}
            for page in document.pages
        ],
        "text": document.text,
        "model": document.model,
        "format_version": FORMAT_VERSION,
        "digest": {part: list(getattr(document.digest, part)) for part in DIGEST_PARTS},
        "key_phrases": {kind: list(getattr(document.key_phrases, kind)) for kind in PHRASE_KINDS},
        "duplicate_of": document.duplicate_of,
        "warnings": list(document.warnings),
        "sentences": [_sentence_record(sentence) for sentence in document.sentences],
    }


def _sentence_record(sentence: Sentence) -> dict[str, Any]:
    record: dict[str, Any] = {
        "text": sentence.text,
        "start": sentence.start,
        "end": sentence.end,
        "section": list(sentence.section),
        "paragraph": sentence.paragraph,
        "label": sentence.label,
        "label_source": sentence.label_source,
        "scores": _rounded(sentence.scores),
        "phrases": [
            {"kind": phrase.kind, "text": phrase.text, "start": phrase.start, "end": phrase.end}
            for phrase in sentence.phrases
        ],
        "discourse": sentence.discourse,
        "roles": _rounded(sentence.roles),
        "boxes": [
            {"page": box.page, **{corner: _points(getattr(box, corner)) for corner in _CORNERS}}
            for box in sentence.boxes
        ],
    }
    if sentence.truncated:
        record["truncated"] = True
    if sentence.attention:
        record["attention"] = [
            [start, end, round(float(weight), _SCORE_DIGITS)]
            for start, end, weight in sentence.attention
        ]
    return record


def _rounded(scores: Mapping[str, float] | None) -> dict[str, float] | None:
    if scores is None:
        return None
    return {name: round(float(score), _SCORE_DIGITS) for name, score in scores.items()}


def _points(length: float) -> float:
    return round(float(length), _POINT_DIGITS)


def from_record(record: Mapping[str, Any]) -> Document:
    """Return the document that a record describes. Fields that it does not know are ignored.

    Raises:
        InputError: Naming the faulty field. The caller adds the file and the line.
    """
    fields = _Fields(record, "")
    version = fields.get("format_version", int, FORMAT_VERSION)
    if version > FORMAT_VERSION:
        raise InputError(
            f"the record has format_version {version}, and this sentex reads up to "
            f"{FORMAT_VERSION}. Upgrade sentex."
        )
    text = fields.get("text", str)
    fields.get("sentences", list)
    sentences = tuple(_sentence(item, text) for item in fields.objects("sentences"))
    phrases = _Fields(fields.get("key_phrases", dict, {}), "key_phrases.")
    return Document(
        id=fields.get("id", str),
        text=text,
        sentences=sentences,
        source=fields.get("source", str, ""),
        title=fields.get("title", str, None),
        doi=fields.get("doi", str, None),
        year=fields.get("year", int, None),
        authors=fields.items("authors", str),
        pages=tuple(
            Page(page.get("width", float), page.get("height", float))
            for page in fields.objects("pages")
        ),
        model=fields.get("model", str, None),
        digest=_digest(_Fields(fields.get("digest", dict, {}), "digest."), len(sentences)),
        key_phrases=KeyPhrases(*(phrases.items(kind, str) for kind in PHRASE_KINDS)),
        duplicate_of=fields.get("duplicate_of", str, None),
        warnings=fields.items("warnings", str),
    )


def _sentence(fields: "_Fields", document_text: str) -> Sentence:
    text, start, end = fields.span(document_text, "the document's")
    return Sentence(
        text=text,
        start=start,
        end=end,
        section=fields.items("section", str),
        paragraph=fields.get("paragraph", int, 0),
        label=fields.choice("label", LABELS, None),
        label_source=fields.choice("label_source", ("model", "user"), None),
        scores=fields.scores("scores", LABELS),
        phrases=tuple(
            Phrase(phrase.choice("kind", PHRASE_KINDS), *phrase.span(text, "the sentence's"))
            for phrase in fields.objects("phrases")
        ),
        discourse=fields.choice("discourse", (*DISCOURSE_LABELS, CODE, *_FINER_DISCOURSE), None),
        roles=fields.scores("roles", ROLES),
        boxes=tuple(
            Box(box.get("page", int), *(box.get(corner, float) for corner in _CORNERS))
            for box in fields.objects("boxes")
        ),
        truncated=fields.get("truncated", bool, False),
        attention=_attention(fields),
    )


def _attention(fields: "_Fields") -> tuple[tuple[int, int, float], ...]:
    pieces = fields.items("attention", list)
    for piece in pieces:
        if len(piece) != 3 or not all(map(_is, piece, (int, int, float))):
            raise fields.fault("attention", "must hold [start, end, weight] lists", piece)
    return tuple((start, end, weight) for start, end, weight in pieces)


def _digest(fields: "_Fields", count: int) -> Digest:
    parts = {part: fields.items(part, int) for part in DIGEST_PARTS}
    for part, indexes in parts.items():
        if not all(0 <= index < count for index in indexes):
            raise fields.fault(part, f"must point into the {count} sentences", list(indexes))
    return Digest(**parts)


def _is(value: Any, kind: type) -> bool:
    if isinstance(value, bool):
        return kind is bool
    if kind is float:
        return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return isinstance(value, kind)


class _Fields:
    """One JSON object, read with checks. `path` leads the field names in errors."""

    def __init__(self, values: Any, path: str) -> None:
        if not isinstance(values, Mapping):
            raise InputError(f"a record must be a JSON object, not {reprlib.repr(values)}.")
        self._values = values
        self._path = path

    def fault(self, name: str, rule: str, value: Any) -> InputError:
        return InputError(f"{self._path}{name} {rule}, not {reprlib.repr(value)}.")

    def get(self, name: str, kind: type, default: Any = _REQUIRED) -> Any:
        value = self._values.get(name)
        if value is None:
            if default is _REQUIRED:
                raise InputError(f"{self._path}{name} is missing. It must be {_KIND_NAMES[kind]}.")
            return default
        if not _is(value, kind):
            raise self.fault(name, f"must be {_KIND_NAMES[kind]}", value)
        return value

    def items(self, name: str, kind: type) -> tuple[Any, ...]:
        values = self.get(name, list, ())
        for index, value in enumerate(values):
            if not _is(value, kind):
                raise self.fault(f"{name}[{index}]", f"must be {_KIND_NAMES[kind]}", value)
        return tuple(values)

    def objects(self, name: str) -> list["_Fields"]:
        return [
            _Fields(value, f"{self._path}{name}[{index}].")
            for index, value in enumerate(self.items(name, dict))
        ]

    def choice(self, name: str, choices: Sequence[str], default: Any = _REQUIRED) -> Any:
        value = self.get(name, str, default)
        if value is not None and value not in choices:
            raise self.fault(name, f"must be one of {', '.join(choices)}", value)
        return value

    def scores(self, name: str, keys: Sequence[str]) -> dict[str, float] | None:
        values = self.get(name, dict, None)
        if values is None:
            return None
        fields = _Fields(values, f"{self._path}{name}.")
        return {key: fields.get(key, float) for key in keys}

    def span(self, whole: str, owner: str) -> tuple[str, int, int]:
        text, start, end = self.get("text", str), self.get("start", int), self.get("end", int)
        if not 0 <= start <= end <= len(whole) or whole[start:end] != text:
            raise InputError(
                f"{self._path}text is not characters {start} to {end} of {owner} text. "
                "Change labels only, or correct the offsets too."
            )
        return text, start, end
