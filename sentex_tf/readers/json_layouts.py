"""One JSON object to a document: sentex's own layouts, S2ORC, arXiv, OpenAlex and the like."""

from typing import Any

from sentex_tf.assemble import Paragraph
from sentex_tf.document import ABSTRACT
from sentex_tf.readers.abstracts import abstract_paragraphs
from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.cleaning import strip_markup, tidy
from sentex_tf.readers.outline import outline
from sentex_tf.readers.plain_text import text_blocks
from sentex_tf.readers.record import make_record
from sentex_tf.readers.source import Source


def read_object(source: Source, value: Any, line: int) -> ReadResult:
    if not isinstance(value, dict):
        return source.failure("a record must be a JSON object.", line)
    if "sentences" in value:
        from sentex_tf.records import from_record

        return from_record(value)
    abstract, text = value.get("abstract") or "", value.get("text") or ""
    paragraphs = (
        abstract_paragraphs(strip_markup(abstract))
        if isinstance(abstract, str)
        else [Paragraph(tuple(map(tidy, abstract)), (ABSTRACT,))]
    )
    paragraphs += outline(text_blocks(text) if isinstance(text, str) else [tuple(text)])
    id = str(value.get("id") or f"{source.stem}-{line}")
    return make_record(source, id, paragraphs, title=value.get("title"))
