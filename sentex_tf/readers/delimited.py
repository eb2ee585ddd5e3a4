"""CSV and TSV."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass

from sentex_tf.readers.base import Failure, ReadResult
from sentex_tf.readers.source import Source
from sentex_tf.readers.table import (
    HEADER_WITHIN,
    Row,
    find_header,
    has_text_column,
    header_score,
    no_text_column,
    read_rows,
)

_SEPARATORS = ",\t;|"


@dataclass(frozen=True, slots=True)
class Layout:
    separator: str
    header: Row


def find_layout(source: Source) -> Layout | None:
    """The separator and the header, or None where the text is not a table."""
    lines = source.head.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    column = source.options.text_column
    layouts = [
        Layout(separator, find_header(_sample(lines, separator), column))
        for separator in _SEPARATORS
    ]
    best = max(layouts, key=lambda x: (header_score(x.header[1], column), len(x.header[1])))
    line, names = best.header
    if source.is_named(".csv", ".tsv", ".tab"):
        return best
    # Prose has lines such as "Abstract", and Markdown has tables of its own.
    if len(names) < 2 or lines[line - 1].startswith("|") or sum(map(bool, lines[: line - 1])) > 5:
        return None
    below = next(filter(None, lines[line:]), best.separator)
    known = header_score(names, column) % 10
    terse = all(len(name.split()) < 4 for name in names) and ", " not in lines[line - 1]
    is_header = known >= 3 or (terse and (known >= 2 or has_text_column(names, column)))
    return best if is_header and best.separator in below else None


def _sample(lines: list[str], separator: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        yield number, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def read_delimited(source: Source, layout: Layout) -> Iterator[ReadResult]:
    names = layout.header[1]
    if not has_text_column(names, source.options.text_column):
        raise no_text_column(source, names)
    web_of_science = layout.separator == "\t" and {"PT", "AB"} <= {n.strip().upper() for n in names}
    rows = _unquoted_rows(source) if web_of_science else _rows(source, layout)
    yield from read_rows(source, layout.header, rows)


def _unquoted_rows(source: Source) -> Iterator[Row]:
    """Web of Science quotes nothing, so a quote that opens a title need not close."""
    for number, line in enumerate(source.lines(), 1):
        yield number, [_unquote(cell) for cell in line.rstrip("\n").split("\t")]


def _unquote(cell: str) -> str:
    """Undo the quoting of a spreadsheet that saved the export again."""
    quoted = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    )
    return cell[1:-1].replace('""', '"') if quoted else cell


def _rows(source: Source, layout: Layout) -> Iterator[Row | Failure]:
    header_line = layout.header[0]
    taken: list[str] = []
    size = 0
    line = header_line + 1

    def lines() -> Iterator[str]:
        nonlocal size
        for number, text in enumerate(source.lines(), 1):
            if number > header_line:
                taken.append(text)
                size += len(text)
                if size > source.record_limit:
                    raise source.record_too_large(line)
                yield text

    # The cap is global, so it is only ever raised; `lines` applies the real limit.
    csv.field_size_limit(max(csv.field_size_limit(), min(source.record_limit + 1, 2**31 - 1)))
    spaced = f"{layout.separator} " in source.head.split("\n")[header_line - 1]
    reader = csv.reader(lines(), delimiter=layout.separator, strict=True, skipinitialspace=spaced)
    while True:
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = taken[0].rstrip("\n").split("\t")
            if layout.separator == "\t" and len(taken) == 1 and len(cells) == len(layout.header[1]):
                yield line, cells
            else:
                last = line + len(taken) - 1
                extent = f" (lines up to {last} are lost with it)" if last > line else ""
                yield source.failure(
                    f"the row is cut short or has a stray quote{extent}. "
                    'Close the quote, and write a quote within a cell as "".',
                    line,
                )
        line += len(taken)
        taken.clear()
        size = 0
