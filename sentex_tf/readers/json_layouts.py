"""One JSON object to a document: sentex's own layouts, S2ORC, arXiv, OpenAlex and the like."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sentex_tf.assemble import Paragraph
from sentex_tf.document import ABSTRACT
from sentex_tf.errors import InputError
from sentex_tf.readers.abstracts import abstract_paragraphs
from sentex_tf.readers.base import NoText, ReadResult
from sentex_tf.readers.cleaning import strip_markup, tidy
from sentex_tf.readers.fields import match_fields, split_authors
from sentex_tf.readers.marks import citation, settle_citations
from sentex_tf.readers.outline import Block, Heading, body_paragraphs, outline
from sentex_tf.readers.plain_text import text_blocks
from sentex_tf.readers.record import join_broken, make_record
from sentex_tf.readers.source import Source
from sentex_tf.records import from_record

_WRAPPERS = ("results", "data", "items", "message", "resultList", "result", "records", "papers")
_NESTED_METADATA = ("metadata", "externalIds", "externalids")
_OTHER_TEXT = {"abstract_inverted_index", "body_text", "content"}
_SPACE_BEFORE_PUNCTUATION = re.compile(r"(?<=[)\]]) (?=[.,;])")


def unwrap(value: Any) -> list[Any]:
    """The records in a list, in the envelope of an API's answer, or on their own."""
    while isinstance(value, dict) and not {"abstract", "text", "title"} & value.keys():
        inner = next((value[k] for k in _WRAPPERS if isinstance(value.get(k), list | dict)), None)
        if inner is None:
            break
        value = inner
    return value if isinstance(value, list) else [value]


def read_object(source: Source, value: Any, default_id: str) -> ReadResult:
    """Raises `InputError` with the cause alone; the caller adds the file and the line."""
    if not isinstance(value, dict):
        raise InputError('a record must be an object, such as {"abstract": "..."}.')
    if any(isinstance(item, dict) for item in _as_list(value.get("sentences"))[:1]):
        document = from_record(value)
        return replace(document, source=document.source or source.name)
    try:
        return _read_foreign(source, value, default_id)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            "a field has an unexpected form. The abstract and the text must each be a string "
            "or a list of sentences."
        ) from error


def _read_foreign(source: Source, record: dict[str, Any], default_id: str) -> ReadResult:
    for key in _NESTED_METADATA:
        if isinstance(record.get(key), dict):
            record = record[key] | record
    if isinstance(record.get("pdf_parse") or record.get("latex_parse"), dict):
        parse = record.get("pdf_parse") or record["latex_parse"]
        record = record | {key: parse[key] for key in ("abstract", "body_text") if parse.get(key)}
    if isinstance(record.get("content"), dict):
        record = record | _annotated(record["content"])
    values = list(record.values())
    fields = {
        field: next((values[at] for at in places if values[at] not in (None, "", [])), None)
        for field, places in match_fields(record, source.options.text_column).items()
    }
    abstract, text = fields.get("abstract"), fields.get("text")
    if "abstract" not in fields and "text" not in fields and not _OTHER_TEXT & record.keys():
        if "title" in fields and not any(isinstance(v, str) and len(v) > 400 for v in values):
            return NoText(source.name, _string(fields["title"]) or None)
        raise InputError(
            f'the record has no "abstract" or "text" (found: {tidy(", ".join(record))[:100]}). '
            "Rename the field, or name it with --text-column."
        )
    if index := record.get("abstract_inverted_index"):
        abstract = abstract or _uninvert(index)
    title = _string(fields.get("title"))
    authors = fields.get("authors") or []
    if "authors_parsed" in record or "journal-ref" in record:
        from sentex_tf.readers.latex.prose import latex_field

        # arXiv keeps titles and abstracts as the authors typed them, in LaTeX.
        title, abstract = latex_field(title), latex_field(abstract or "")
        authors = [", ".join(name[:2]) for name in record.get("authors_parsed", ())] or authors
        fields.setdefault("year", [v.get("created") for v in record.get("versions", ())][:1])
    paragraphs = list(_abstract(abstract))
    paragraphs += _body(text, bool(paragraphs), source.options.sentence_per_line)
    paragraphs += join_broken(body_paragraphs(_s2orc_blocks(record.get("body_text") or [])))
    return make_record(
        source,
        _string(fields.get("id")) or default_id,
        paragraphs,
        title=title,
        doi=_string(fields.get("doi")),
        year=str(fields.get("year") or ""),
        authors=split_authors(authors)
        if isinstance(authors, str)
        else map(_name, _as_list(authors)),
    )


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _string(value: Any) -> str:
    if isinstance(value, list):  # Crossref's titles.
        value = value[0] if value else None
    return "" if value is None or isinstance(value, dict) else str(value)


def _abstract(value: Any) -> Iterator[Paragraph]:
    if isinstance(value, str):
        yield from abstract_paragraphs(strip_markup(value))
    elif isinstance(value, list) and isinstance(value[0], dict):
        for part in value:
            yield from abstract_paragraphs(_s2orc_text(part))
    elif value is not None and value == value:  # pandas writes a missing value as NaN.
        yield Paragraph(_sentences(value), (ABSTRACT,))


def _body(value: Any, after_abstract: bool, sentence_per_line: bool) -> list[Paragraph]:
    if value is None or value != value:
        return []
    blocks: list[Block] = (
        text_blocks(value, sentence_per_line) if isinstance(value, str) else [_sentences(value)]
    )
    return body_paragraphs(blocks) if after_abstract else outline(blocks)


def _sentences(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise TypeError(value)
    return tuple(map(tidy, value))


def _name(author: Any) -> str:
    if not isinstance(author, dict):
        return _string(author)
    if isinstance(author.get("author"), dict):
        author = author["author"]
    family = author.get("last") or author.get("family") or author.get("lastName")
    given = author.get("first") or author.get("given") or author.get("firstName")
    whole = author.get("display_name") or author.get("name") or author.get("literal")
    return _string(whole) or ", ".join(filter(None, (family, given)))


def _uninvert(index: dict[str, list[int]] | str) -> str:
    """OpenAlex gives each word with its positions."""
    words = json.loads(index) if isinstance(index, str) else index
    return " ".join(word for _, word in sorted((at, w) for w, ats in words.items() for at in ats))


def _s2orc_blocks(parts: list[dict[str, Any]]) -> Iterator[Block]:
    current = None
    for part in parts:
        heading = tidy(f"{part.get('sec_num') or ''} {part.get('section') or ''}")
        if heading and heading != current:
            current = heading
            names = heading.split("::")
            for level, name in enumerate(names, 1):
                yield Heading(name.strip(": "), level if len(names) > 1 else None)
        yield _s2orc_text(part)


def _s2orc_text(part: dict[str, Any]) -> str:
    text, pieces, done = part["text"], [], 0
    for span in part.get("cite_spans") or ():
        if span["start"] >= done:
            pieces += [text[done : span["start"]], citation(text[span["start"] : span["end"]])]
            done = span["end"]
    return _SPACE_BEFORE_PUNCTUATION.sub("", tidy(settle_citations("".join(pieces) + text[done:])))


def _annotated(content: dict[str, Any]) -> dict[str, Any]:
    """Bring S2ORC's later layout, one text and lists of spans, into its earlier one."""
    text, annotations = content.get("text") or "", content.get("annotations") or {}
    spans = sorted(
        (int(span["start"]), int(span["end"]), kind, span.get("attributes", {}).get("n", ""))
        for kind in ("title", "abstract", "sectionheader", "paragraph")
        for span in json.loads(annotations.get(kind) or "[]")
    )
    record: dict[str, Any] = {"abstract": [], "body_text": []}
    section = ""
    for start, end, kind, number in spans:
        if kind == "title":
            record.setdefault("title", text[start:end])
        elif kind == "sectionheader":
            section = f"{number} {text[start:end]}"
        else:
            part = {"text": text[start:end], "section": section}
            record["abstract" if kind == "abstract" else "body_text"].append(part)
    return record
