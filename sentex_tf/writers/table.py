"""The reviewer's table: a row for each paper, with its digest."""

from collections.abc import Iterable
from typing import BinaryIO

from sentex_tf.document import DIGEST_PARTS, PHRASE_KINDS, Document
from sentex_tf.writers.base import WriteOptions, digest_sentences, page_of
from sentex_tf.writers.sheets import Cell, write_sheet

_COLUMNS = {
    "id": 16,
    "title": 36,
    "year": 7,
    "doi": 26,
    **dict.fromkeys(DIGEST_PARTS, 60),
    **{f"{part}_pages": 16 for part in DIGEST_PARTS},
    **{f"{kind}_phrases": 30 for kind in PHRASE_KINDS},
    "authors": 30,
    "source": 26,
    "duplicate_of": 16,
    "warnings": 30,
}


def write(documents: Iterable[Document], stream: BinaryIO, options: WriteOptions) -> None:
    write_sheet(_COLUMNS, map(_row, documents), stream, options.xlsx)


def _row(document: Document) -> list[Cell]:
    parts = [digest_sentences(document, part) for part in DIGEST_PARTS]
    return [
        document.id,
        document.title,
        document.year,
        document.doi,
        *([sentence.text for sentence in part] for part in parts),
        *("; ".join(str(page) for page in map(page_of, part) if page) for part in parts),
        *("; ".join(getattr(document.key_phrases, kind)) for kind in PHRASE_KINDS),
        "; ".join(document.authors),
        document.source,
        document.duplicate_of,
        list(document.warnings),
    ]
