"""JSON Lines and JSON files, streamed a record at a time."""

import json
from collections.abc import Iterator

from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.json_layouts import read_object
from sentex_tf.readers.source import Source


def read_json_lines(source: Source) -> Iterator[ReadResult]:
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too long")
            yield source.failure(f"not valid JSON ({cause}). Correct or remove the line.", number)
        else:
            yield read_object(source, value, number)
