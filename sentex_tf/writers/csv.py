"""A row for each sentence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO

from sentex_tf.document import DIGEST_PARTS, LABELS, PHRASE_KINDS, ROLES, Document
from sentex_tf.writers.base import WriteOptions, page_of
from sentex_tf.writers.sheets import Cell, write_sheet

_COLUMNS = {
    "id": 16,
    "title": 36,
    "sentence": 10,
    "section": 22,
    "page": 7,
    "label": 10,
    "text": 80,
    "digest": 14,
    "discourse": 13,
    **{f"{kind}_phrases": 30 for kind in PHRASE_KINDS},
    **{f"{name}_score": 15 for name in (*LABELS, *ROLES)},
    "year": 7,
    "doi": 26,
    "source": 26,
    "duplicate_of": 16,
}


def write(documents: Iterable[Document], stream: BinaryIO, options: WriteOptions) -> None:
    rows = (row for document in documents for row in _rows(document, options))
    write_sheet(_COLUMNS, rows, stream, options.xlsx)


def _rows(document: Document, options: WriteOptions) -> Iterator[list[Cell]]:
    for index, sentence in enumerate(document.sentences):
        if options.keeps(sentence):
            yield [
                document.id,
                document.title,
                index,
                " > ".join(sentence.section),
                page_of(sentence),
                sentence.label,
                sentence.text,
                "; ".join(part for part in DIGEST_PARTS if index in getattr(document.digest, part)),
                sentence.discourse,
                *(
                    "; ".join(phrase.text for phrase in sentence.phrases if phrase.kind == kind)
                    for kind in PHRASE_KINDS
                ),
                *_scores(sentence.scores, LABELS),
                *_scores(sentence.roles, ROLES),
                document.year,
                document.doi,
                document.source,
                document.duplicate_of,
            ]


def _scores(scores: Mapping[str, float] | None, names: Sequence[str]) -> list[Cell]:
    return [round(float(scores[name]), 4) if scores else None for name in names]
