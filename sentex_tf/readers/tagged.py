"""Exports with a tag at the start of each line: RIS, Web of Science, MEDLINE and EndNote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import rispy

from sentex_tf.readers.base import Failure, ReadResult
from sentex_tf.readers.record import make_record
from sentex_tf.readers.source import Source


@dataclass(frozen=True)
class Dialect:
    """How a format spells a line, and the tags of each field in order of preference.

    Attributes:
        signature: Found near the start of such a file, and of no other.
        line: Gives the tag and the value.
        end: The tag that closes a record. Without one, the next `start` does.
    """

    signature: re.Pattern[str]
    line: re.Pattern[str]
    start: str
    end: str | None
    fields: dict[str, str]


_RIS = Dialect(
    re.compile(r"^ *TY {1,3}- ?\w.*\n(?:.*\n){0,3}? *[A-Z][A-Z0-9] {1,3}-", re.MULTILINE),
    re.compile(r" {0,3}([A-Z][A-Z0-9])(?: {2,3}[-–—]| -(?= |$))(.*)"),
    "TY",
    "ER",
    {
        "abstract": "AB N2",
        "title": "TI T1 CT BT",
        "doi": "DO DI M3 L2 L3 UR",
        "year": "PY Y1 DA",
        "authors": "AU A1",
        "id": "ID AN",
    },
)
_WEB_OF_SCIENCE = Dialect(
    re.compile(r"^PT [A-Z] *\n+[A-Z][A-Z0-9] ", re.MULTILINE),
    re.compile(r"(?!FN |VR |EF$)([A-Z][A-Z0-9])(?: |$)(.*)"),
    "PT",
    "ER",
    {"abstract": "AB", "title": "TI", "doi": "DI", "year": "PY EA", "authors": "AF AU", "id": "UT"},
)
_MEDLINE = Dialect(
    re.compile(r"^PMID- ?\d", re.MULTILINE),
    re.compile(r"(?=.{4}[-–—])([A-Z]{2,4}) *[-–—](.*)"),
    "PMID",
    None,
    {
        "abstract": "AB",
        "title": "TI BTI",
        "doi": "AID LID",
        "year": "DP",
        "authors": "FAU AU CN",
        "id": "PMID",
    },
)
_ENDNOTE = Dialect(
    re.compile(r"^%0 [A-Z].*\n%[A-Z0-9] ", re.MULTILINE),
    re.compile(r"(%\S) (.*)"),
    "%0",
    None,
    {"abstract": "%X", "title": "%T", "doi": "%R", "year": "%D", "authors": "%A", "id": "%M"},
)


def find_dialect(head: str) -> Dialect | None:
    dialects = (_RIS, _WEB_OF_SCIENCE, _MEDLINE, _ENDNOTE)
    return next((dialect for dialect in dialects if dialect.signature.search(head)), None)


class _Parser(rispy.RisParser):
    """Gathers the lines of the wanted tags; every tag is a list, as any may be repeated."""

    END_TAG = ""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        tags = " ".join(dialect.fields.values()).split()
        super().__init__(
            mapping={tag: tag for tag in (self.START_TAG, *tags)},
            list_tags=tags,
            delimiter_tags_mapping={},
            skip_unknown_tags=True,
        )

    def parse_line(self, line: str) -> Any:
        if not line:
            return self.END_TAG, ""
        match = self.dialect.line.match(line)
        return (match[1], match[2].strip()) if match else (None, line.strip())

    def fields(self, lines: list[str]) -> dict[str, list[list[str]]]:
        (tags,) = self.parse_lines(iter([self.START_TAG, *lines, ""]))
        return {
            field: [tags[tag] for tag in wanted.split() if any(tags.get(tag, ()))] or [[]]
            for field, wanted in self.dialect.fields.items()
        }


def read_tagged(source: Source, dialect: Dialect) -> Iterator[ReadResult]:
    parser = _Parser(dialect)
    for number, lines in enumerate(_records(source, dialect), 1):
        if isinstance(lines, Failure):
            yield lines
            continue
        fields = parser.fields(lines)
        yield make_record(
            source,
            "".join(fields["id"][0][:1]) or f"{source.stem}-{number}",
            " ".join(fields["abstract"][0]),
            title=" ".join(fields["title"][0]),
            doi=" ".join(value for values in fields["doi"] for value in values),
            year=" ".join(fields["year"][0]),
            authors=fields["authors"][0],
        )


def _records(source: Source, dialect: Dialect) -> Iterator[list[str] | Failure]:
    """Cut the file into records, so that memory stays flat and a fault costs only one."""

    def unclosed() -> list[str] | Failure:
        if dialect.end is None:
            return lines
        return source.failure(
            f"the record has no closing {dialect.end} line, so it may be cut short. "
            "Add the line, or export again.",
            first,
        )

    lines: list[str] = []
    first = size = 0
    started = False
    for number, line in enumerate(source.lines(), 1):
        line = line.rstrip()
        tag = match[1] if (match := dialect.line.match(line)) else None
        if tag == dialect.start:
            if started:
                yield unclosed()
            if started or dialect.end is None:
                lines = []
            started = True
        if tag and tag == dialect.end:
            if lines:
                yield lines
            lines, started = [], False
        elif tag or (lines and line):
            if not lines:
                first, size = number, 0
            lines.append(line)
            size += len(line)
            if size > source.record_limit:
                raise source.record_too_large(first)
    if started:
        yield unclosed()
