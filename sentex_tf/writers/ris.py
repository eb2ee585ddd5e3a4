"""RIS for a reference manager, with the digest in each record's notes."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from sentex_tf.commands import one_line
from sentex_tf.document import DIGEST_PARTS, PHRASE_KINDS, Document, Sentence
from sentex_tf.writers.base import WriteOptions, digest_sentences, page_of


def write(documents: Iterable[Document], stream: BinaryIO, options: WriteOptions) -> None:
    for document in documents:
        # One line a value, so that no text can pass for a tag.
        lines = [f"{tag}  - {one_line(str(value))}" for tag, value in _fields(document) if value]
        stream.write("\r\n".join([*lines, "ER  - ", "", ""]).encode())


def _fields(document: Document) -> Iterator[tuple[str, object]]:
    yield "TY", "JOUR"
    yield "ID", document.id
    yield "TI", document.title or document.id
    for author in document.authors:
        yield "AU", author
    yield "PY", document.year
    yield "DO", document.doi
    yield "AB", " ".join(sentence.text for sentence in document.sentences if sentence.in_abstract)
    for part in DIGEST_PARTS:
        if sentences := digest_sentences(document, part):
            yield "N1", f"{part.capitalize()}: {' '.join(map(_with_page, sentences))}"
    for kind in PHRASE_KINDS:
        if phrases := getattr(document.key_phrases, kind):
            yield "N1", f"{kind.capitalize()} phrases: {'; '.join(phrases)}"
    if document.duplicate_of:
        yield "N1", f"Duplicate of {document.duplicate_of}"
    for warning in document.warnings:
        yield "N1", warning


def _with_page(sentence: Sentence) -> str:
    page = page_of(sentence)
    return f"{sentence.text} (p. {page})" if page else sentence.text
