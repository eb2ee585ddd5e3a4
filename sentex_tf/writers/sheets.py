"""Rows to CSV or xlsx, such that no cell can become a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO

from sentex_tf.commands import one_line
from sentex_tf.errors import SentexError

# A list is several sentences in one cell.
Cell = str | int | float | list[str] | None

_MOST_CELL_CHARACTERS = 32_000
_MOST_XLSX_ROWS = 1_048_576
_FORMULA_SIGNS = "=+-@＝＋－＠"
# Where the list separator is a semicolon, Excel begins a new cell after one.
_FORMULA_AFTER_SEMICOLON = re.compile(f';(?="*[{re.escape(_FORMULA_SIGNS)}])')
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def write_sheet(
    columns: Mapping[str, int], rows: Iterable[Sequence[Cell]], stream: BinaryIO, xlsx: bool
) -> None:
    """Write a header and `rows`. `columns` gives each name its width in a workbook."""
    (_write_xlsx if xlsx else _write_csv)(columns, rows, stream)


def _text(cell: str | list[str], separator: str) -> str:
    text = one_line(cell) if isinstance(cell, str) else separator.join(map(one_line, cell))
    return text if len(text) <= _MOST_CELL_CHARACTERS else f"{text[:_MOST_CELL_CHARACTERS]}…"


def _write_csv(
    columns: Mapping[str, int], rows: Iterable[Sequence[Cell]], stream: BinaryIO
) -> None:
    # Without the byte-order mark, Excel guesses a legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))
    writer.writerow(columns)
    writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(cell: Cell) -> Cell:
    if not isinstance(cell, str | list):
        return cell
    text = _FORMULA_AFTER_SEMICOLON.sub("; ", _text(cell, " "))
    return f"'{text}" if text.startswith(tuple(_FORMULA_SIGNS)) else text


def _write_xlsx(
    columns: Mapping[str, int], rows: Iterable[Sequence[Cell]], stream: BinaryIO
) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("sentex")
    sheet.freeze_panes = "A2"
    for number, width in enumerate(columns.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    wrapped = Alignment(wrap_text=True, vertical="top")

    def make_cell(value: Cell, font: Font | None = None) -> object:
        if isinstance(value, str | list):
            value = _NOT_IN_XML.sub("\ufffd", _text(value, "\n")) or None
        cell = WriteOnlyCell(sheet, value)
        if isinstance(value, str):
            cell.data_type = "s"  # openpyxl would take "=..." for a formula.
            cell.quotePrefix = value.startswith(tuple(_FORMULA_SIGNS))
        cell.alignment = wrapped
        if font:
            cell.font = font
        return cell

    sheet.append([make_cell(name, Font(bold=True)) for name in columns])
    count = 1
    for count, row in enumerate(rows, 2):
        if count > _MOST_XLSX_ROWS:
            raise SentexError(f"A workbook holds {_MOST_XLSX_ROWS:,} rows. Write a .csv file.")
        sheet.append([make_cell(value) for value in row])
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{count}"
    workbook.save(stream)
