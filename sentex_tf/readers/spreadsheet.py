"""Excel workbooks. Every visible sheet that has a text column is read."""

import warnings
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.source import Source
from sentex_tf.readers.table import Row, find_header, has_text_column, no_text_column, read_rows

_DAMAGED = "the workbook is damaged. Save it again, as .xlsx or CSV."


def read_workbook(source: Source) -> Iterator[ReadResult]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
    except Exception as error:  # openpyxl has no error class of its own.
        raise source.error(_DAMAGED) from error
    column = source.options.text_column
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    headers = [(sheet, find_header(_rows(source, sheet), column)) for sheet in sheets]
    usable = [(sheet, header) for sheet, header in headers if has_text_column(header[1], column)]
    if not usable:
        raise no_text_column(source, max((header[1] for _, header in headers), key=len, default=[]))
    # A cover sheet may well have a lone cell that says "Summary".
    tables = [(sheet, header) for sheet, header in usable if sum(map(bool, header[1])) > 1]
    for sheet, header in tables or usable:
        yield from read_rows(source, header, _rows(source, sheet, len(header[1])))


def _rows(source: Source, sheet: Any, width: int | None = None) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some exporters state the size wrongly.
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if value is None else unescape(str(value)) for value in values[:width]]
            if sum(map(len, cells)) > source.record_limit:
                raise source.record_too_large(number)
            yield number, cells + [""] * ((width or 0) - len(cells))
    except InputError:
        raise
    except Exception as error:
        raise source.error(_DAMAGED) from error
