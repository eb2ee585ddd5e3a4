"""Zhang and Zhang's two layouts. Both have a number, a text and a label a line, between tabs.

In the first the text is one sentence. In the second it is `previous%%%sentence%%%next`, with
`start` and `end` at a document's edges.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from training.datasets.rows import Row, line_error
from training.datasets.tokens import detokenize, join_word_pieces

_LINE = re.compile(r" *\d+ *\t([^\t]*)\t([^\t]*)\s*")
_SEPARATOR = "%%%"


def is_zhang_layout(lines: Iterable[str]) -> bool:
    return bool(_LINE.fullmatch(next((line for line in lines if line.strip()), "")))


def read_zhang_layout(lines: Iterable[str], source: str, stem: str) -> list[Row]:
    rows = []
    for number, line in enumerate(lines, 1):
        if match := _LINE.fullmatch(line):
            rows.append(Row(number, match[1], match[2].strip()))
        elif line.strip():
            raise line_error(
                source, number, "expected a number, a sentence and a label, with a tab between."
            )
    if any(_SEPARATOR in row.text for row in rows):
        rows = _chain(rows, source, stem)
    # WordPiece cuts at every hyphen; the authors' other tokeniser at none.
    pieces = any(" ##" in row.text for row in rows)
    return [
        replace(row, text=detokenize(join_word_pieces(row.text).split(), pieces)[0]) for row in rows
    ]


def _chain(rows: Sequence[Row], source: str, stem: str) -> list[Row]:
    """Join rows that are each other's neighbours. A neighbour without a row is context only."""
    triples = []
    for row in rows:
        parts = [part.strip() for part in row.text.split(_SEPARATOR)]
        if len(parts) != 3:
            raise line_error(source, row.line, "the text must be previous%%%sentence%%%next.")
        triples.append(parts)
    joined = [False, *(a[1:] == b[:2] for a, b in pairwise(triples)), False]
    chained = []
    count = 0
    for index, (row, (previous, text, following)) in enumerate(zip(rows, triples, strict=True)):
        count += not joined[index]
        id = f"{stem}-{count}"
        if not joined[index] and previous.lower() not in ("start", ""):
            chained.append(Row(row.line, previous, "", id))
        chained.append(Row(row.line, text, row.label, id))
        if not joined[index + 1] and following.lower() not in ("end", ""):
            chained.append(Row(row.line, following, "", id))
    return chained
