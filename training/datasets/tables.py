"""Rows from CSV, TSV, and any other source of named fields."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from sentex_tf.errors import InputError
from training.datasets.rows import Row, line_error

# For each field, the names that it goes by, best first.
_NAMES = {
    "text": ("text", "sentence", "sentencetext"),
    "label": ("label", "discourse", "class", "category"),
    "document": (
        *("document", "documentid", "doc", "docid", "paper", "paperid"),
        *("abstractid", "articleid", "pmid"),
    ),
    "id": ("id", "doi"),
    "label_source": ("labelsource",),
    "section": ("section",),
}
_ROW_FIELDS = ("text", "label", "document", "label_source", "section")
_DELIMITERS = "\t,;|"
_HEADER_WITHIN = 20


def find_fields(names: Iterable[str]) -> dict[str, str]:
    """Return which of `names` holds each field that is there."""
    plain = {_plain(name): name for name in names}
    return {
        field: plain[found[0]]
        for field, known in _NAMES.items()
        if (found := [name for name in known if name in plain])
    }


def rows_from_fields(records: Sequence[tuple[int, Mapping[str, str]]]) -> list[Row]:
    """Turn line numbers and values, under the names that `find_fields` gives, into rows."""
    rows = [
        Row(line, *(values.get(field, "").strip() for field in _ROW_FIELDS))
        for line, values in records
    ]
    # A bare id names a document unless each row has its own: then it numbers the rows.
    ids = [values.get("id", "").strip() for _, values in records]
    if not any(row.document for row in rows) and len(set(ids) - {""}) < len(ids):
        return [replace(row, document=id) for row, id in zip(rows, ids, strict=True)]
    return rows


def is_table(text: str) -> bool:
    return _find_header(text) is not None


def read_table(text: str, source: str) -> list[Row]:
    """Read the rows under a header that names a text and a label column."""
    found = _find_header(text)
    if found is None:
        raise InputError(
            f"{source} has no header that names the columns text and label. "
            "Add one, such as: document,text,label"
        )
    delimiter, header_line, header = found
    for name in find_fields(header).values():
        if [_plain(cell) for cell in header].count(_plain(name)) > 1:
            raise line_error(source, header_line, f"two columns are named {name}. Rename one.")
    columns = {field: header.index(name) for field, name in find_fields(header).items()}
    width = max(index for index, name in enumerate(header, 1) if name.strip())
    records = []
    for line, cells in _cells(text, delimiter, header_line, source):
        filled = [index for index, cell in enumerate(cells, 1) if cell.strip()]
        if not filled or cells == header:
            continue
        if filled[-1] > len(header) or len(cells) <= max(columns["text"], columns["label"]):
            raise line_error(
                source,
                line,
                f"the row has {len(cells)} field(s) and the header {width}. Give it the same "
                f"columns, with double quotes around a text that holds {delimiter!r}.",
            )
        records.append((line, {f: cells[i] for f, i in columns.items() if i < len(cells)}))
    return rows_from_fields(records)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _find_header(text: str) -> tuple[str, int, list[str]] | None:
    for number, line in enumerate(islice(io.StringIO(text), _HEADER_WITHIN), 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            if {"text", "label"} <= find_fields(cells).keys():
                return delimiter, number, cells
    return None


def _cells(text: str, delimiter: str, skip: int, source: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows after `skip` lines, each with the line on which it begins."""
    lines = text.split("\n")[skip:]
    # A spreadsheet quotes a whole field or none of it. A script that joins fields with tabs
    # quotes nothing, and its quotation marks are part of the text.
    literal = delimiter == "\t" and not _is_well_quoted(lines)
    reader = csv.reader(
        (f"{line}\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    start = skip + 1
    try:
        for cells in reader:
            yield start, cells
            start = skip + reader.line_num + 1
    except csv.Error as error:
        raise line_error(
            source,
            start,
            f"the row cannot be read ({error}). Close its quotation, and write a quotation mark "
            'inside it as "".',
        ) from error


def _is_well_quoted(lines: Iterable[str]) -> bool:
    """Whether tab-separated lines parse as quoted, with no quotation that swallows a tab."""
    try:
        rows = csv.reader(lines, delimiter="\t", strict=True)
        return not any("\t" in cell for row in rows for cell in row)
    except csv.Error:
        return False
