"""JSON Lines, streamed a record at a time, and JSON files, read whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.json_layouts import read_object, unwrap
from sentex_tf.readers.source import Source

_DECODER = json.JSONDecoder(strict=False)
_VALUE = re.compile(r"\S")


def read_json_lines(source: Source) -> Iterator[ReadResult]:
    count = 0
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        try:
            values = unwrap(_DECODER.decode(line))
        except (ValueError, RecursionError) as error:
            count += 1
            yield source.failure(f"{_cause(error)} Correct or remove the line.", number)
            continue
        for value in values:
            count += 1
            yield _read(source, value, count, number, len(values) > 1)


def read_json(source: Source) -> Iterator[ReadResult]:
    """One value, or several in a row as jq prints them."""
    text = source.text()
    count = end = start = 0
    line = 1
    while found := _VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            whole, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise source.error(
                f"{_cause(error)} Correct it, or export again.", getattr(error, "lineno", line)
            ) from error
        values = unwrap(whole)
        for value in values:
            count += 1
            yield _read(source, value, count, line, len(values) > 1)


def _cause(error: Exception) -> str:
    cause = getattr(error, "msg", "a value is too deep or too long").removesuffix(" at")
    return f"not valid JSON ({cause.removesuffix(' starting')})."


def _read(source: Source, value: Any, count: int, line: int, in_list: bool) -> ReadResult:
    try:
        return read_object(source, value, f"{source.stem}-{count}")
    except InputError as error:
        return source.failure(f"record {count}: {error}" if in_list else str(error), line)
