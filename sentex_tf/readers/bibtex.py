"""BibTeX and BibLaTeX, streamed an entry at a time."""

import logging
import re
from collections.abc import Iterator

import bibtexparser
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry

from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.cleaning import tidy
from sentex_tf.readers.latex.prose import latex_field
from sentex_tf.readers.record import make_record
from sentex_tf.readers.source import Source

# IEEE Xplore starts an entry on the line where the last one ends.
_ENTRY = re.compile(r"(?:^[ \t]*|(?<=\}))(?=@[A-Za-z][A-Za-z ]{1,30}[{(])")
_COMMENTED_OUT = re.compile(r"\s*+%++\s*+(?:@|[\w-]++\s*+=)")

# A bad entry is reported once, as a `Failure`.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def read_bibtex(source: Source) -> Iterator[ReadResult]:
    for line, text in _entries(source):
        library = bibtexparser.parse_string(text, parse_stack=[])
        for entry in library.entries:
            yield _record(source, entry, line)
        for block in library.failed_blocks:
            if isinstance(block.ignore_error_block, Entry):  # It only repeats a field.
                yield _record(source, block.ignore_error_block, line)
            else:
                yield source.failure(
                    "the entry is cut short or malformed. Check its braces and commas.", line
                )


def _entries(source: Source) -> Iterator[tuple[int, str]]:
    pieces: list[str] = []
    first = size = 0
    for number, line in enumerate(source.lines(), 1):
        if _COMMENTED_OUT.match(line):
            continue
        for index, piece in enumerate(_ENTRY.split(line) if "@" in line else [line]):
            if index:
                if pieces:
                    yield first, "".join(pieces)
                pieces, first, size = [], number, 0
            if first:
                pieces.append(piece)
                size += len(piece)
        if size > source.record_limit:
            raise source.record_too_large(first)
    if pieces:
        yield first, "".join(pieces)


def _unenclose(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value


def _record(source: Source, entry: Entry, line: int) -> ReadResult:
    # The parser takes stray text into the next field's name.
    if stray := next((f.key for f in entry.fields if "\n" in f.key.strip()), None):
        return source.failure(
            f'stray text "{tidy(stray)[:40]}" stands between fields. Remove it.', line
        )
    fields = {field.key.lower(): _unenclose(field.value) for field in reversed(entry.fields)}
    names = split_multiple_persons_names(" ".join(fields.get("author", "").split()))
    return make_record(
        source,
        entry.key or f"{source.stem}-{line}",
        latex_field(fields.get("abstract") or fields.get("abstractnote", "")),
        title=latex_field(fields.get("title", "")),
        doi=latex_field(fields.get("doi") or fields.get("url", "")),
        year=fields.get("year") or fields.get("date"),
        authors=(latex_field(name) for name in names if name != "others"),
    )
