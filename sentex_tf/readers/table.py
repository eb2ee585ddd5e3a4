"""Rows of cells to documents: finds the header and the columns of a database export."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sentex_tf.errors import InputError
from sentex_tf.readers.base import Failure, ReadResult
from sentex_tf.readers.fields import match_fields, normal_name, split_authors
from sentex_tf.readers.record import make_record
from sentex_tf.readers.source import Source

# The line on which a row starts, and its cells.
Row = tuple[int, list[str]]

HEADER_WITHIN = 40
_LONGEST_NAME = 80


def header_score(cells: list[str], text_column: str | None) -> int:
    """How much like a header the row is: the number of known fields, with ten more for the text."""
    fields = match_fields((cell[:_LONGEST_NAME] for cell in cells), text_column)
    if text_column:
        has_text = normal_name(text_column) in {normal_name(c[:_LONGEST_NAME]) for c in cells}
    else:
        has_text = "abstract" in fields or "text" in fields
    return len(fields) + 10 * has_text


def has_text_column(cells: list[str], text_column: str | None) -> bool:
    return header_score(cells, text_column) > 10


def find_header(rows: Iterable[Row], text_column: str | None) -> Row:
    """The likeliest header among the first rows, as a title or notes may stand above it."""

    def rank(row: Row) -> tuple[int, bool]:
        return header_score(row[1], text_column), sum(map(bool, row[1])) > 1

    return max(islice(rows, HEADER_WITHIN), key=rank, default=(1, []))


def no_text_column(source: Source, header: list[str]) -> InputError:
    names = [" ".join(cell.split())[:30] for cell in header if cell.strip()]
    listed = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    wanted = source.options.text_column
    missing = f'no column is named "{wanted}"' if wanted else "no column holds an abstract"
    return source.error(
        f"{missing} (found: {listed or 'none'}). "
        "Export again with abstracts, or name the column with --text-column."
    )


def read_rows(source: Source, header: Row, rows: Iterable[Row | Failure]) -> Iterator[ReadResult]:
    """Read the rows that stand below `header`."""
    header_line, names = header
    columns = match_fields(names, source.options.text_column)
    columns["abstract"] = columns.get("abstract", [])[:1] or columns["text"]
    text_at = columns["abstract"][0]
    number = 0
    for row in rows:
        if isinstance(row, Failure):
            yield row
            continue
        line, cells = row
        if line <= header_line or cells == names or not any(map(str.strip, cells)):
            continue
        number += 1
        if _is_shifted(cells, len(names), text_at):
            yield source.failure(
                f"the row has {len(cells)} cells and the header {len(names)}. "
                "Put quotes around cells that hold the separator.",
                line,
            )
            continue
        if len(cells) == 1 and len(names) > 2:
            yield source.failure("the line is not a row of the table. Remove it.", line)
            continue
        values = {
            field: next((cells[at] for at in places if at < len(cells) and cells[at].strip()), "")
            for field, places in columns.items()
        }
        yield make_record(
            source,
            values.get("id") or f"{source.stem}-{number}",
            values["abstract"],
            title=values.get("title"),
            doi=values.get("doi"),
            year=values.get("year"),
            authors=split_authors(values.get("authors", "")),
        )


def _is_shifted(cells: list[str], width: int, text_at: int) -> bool:
    """Scopus adds harmless cells far to the right. An unquoted "a, b" cuts or moves the text."""
    return any(map(str.strip, cells[width:])) and (
        text_at == width - 1 or any(cell.startswith(" ") for cell in cells[1 : text_at + 2])
    )
