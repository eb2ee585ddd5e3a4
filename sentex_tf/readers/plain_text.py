"""Plain text: hard-wrapped or not, with headings on lines of their own."""

import re
from collections.abc import Iterator
from itertools import groupby

from sentex_tf.document import Document
from sentex_tf.readers.cleaning import tidy
from sentex_tf.readers.outline import (
    Block,
    Heading,
    is_aside,
    is_standard_heading,
    outline,
    split_title,
)
from sentex_tf.readers.record import make_paper
from sentex_tf.readers.source import Source

_ENDS_SENTENCE = re.compile(r"[.?!。][\"'”’)\]]?(?:\[?[\d,–-]{1,20}\]?)?$")
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d{1,2}){0,4}\.? +[A-Z]")
_RULE = re.compile(r"[-=_*~ ]{3,}")
_BULLET = re.compile(r"[-*•‣▪] +")
_SENTENCE_BULLET = re.compile(rf"{_BULLET.pattern}(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_KEYWORD_LINE = re.compile(r"(?i)key ?words:")
_BYLINE = re.compile(r"[A-Z].*(?:, [A-Z]|[a-z]\d|@)|(?:[A-Z]\. )+[A-Z]")
_WIDEST_WRAP = 200


def read_plain_text(source: Source) -> Iterator[Document]:
    title, blocks = split_title(text_blocks(source.text(), source.options.sentence_per_line))
    yield make_paper(source, outline(blocks), title=title)


def text_blocks(text: str, sentence_per_line: bool = False) -> list[Block]:
    """Find the headings and paragraphs."""
    lines = ["" if _RULE.fullmatch(line) else line for line in map(tidy, text.splitlines())]
    groups = [list(group) for filled, group in groupby(lines, bool) if filled]
    if sentence_per_line:
        return [block for group in groups for block in _sentence_lines(group)]
    vocabulary = set(_WORD.findall(text.lower())) if re.search("-\r?\n", text) else set()
    parts = [part for group in groups for part in _divide(group)]
    if parts[1:] and not _ENDS_SENTENCE.search(parts[0][-1]):
        parts[:1] = _part_byline(parts[0])
    blocks: list[Block] = []
    for index, part in enumerate(parts):
        joined = _unwrap(part, vocabulary)
        # Something new must begin after a heading. The first one may be a long title.
        followed = index + 1 < len(parts) and not re.match("[a-z]+ [a-z]", parts[index + 1][0])
        heading = followed and looks_like_heading(joined, 30 if index == 0 else 12)
        if heading or is_standard_heading(joined):
            blocks.append(Heading(joined))
        else:
            blocks.append(
                joined[bullet.end() :] if (bullet := _SENTENCE_BULLET.match(joined)) else joined
            )
    return blocks


def looks_like_heading(line: str, most_words: int = 12) -> bool:
    """Short, capitalised, and not punctuated as a sentence."""
    return (
        len(line.split()) <= most_words
        and (line[0].isupper() or bool(_NUMBERED.match(line)))
        and not _ENDS_SENTENCE.search(line)
        and not is_aside(line)
        and not line.endswith((",", ";", ":"))
        and not re.search(r"=|@|[a-z]{3}\. |^We |, [a-z]+ we ", line)
    )


def _part_byline(lines: list[str]) -> list[list[str]]:
    """The authors' names often stand right under the title."""
    byline = next((at for at, line in enumerate(lines[:4]) if at and _BYLINE.match(line)), None)
    return [lines[:byline], lines[byline:]] if byline else [lines]


def _sentence_lines(lines: list[str]) -> Iterator[Block]:
    for heading, group in groupby(lines, is_standard_heading):
        if heading:
            yield from map(Heading, group)
        else:
            yield tuple(group)


def _divide(lines: list[str]) -> Iterator[list[str]]:
    """Part lines that no blank line parts: headings, list items and unwrapped paragraphs."""
    unwrapped = max(map(len, lines)) > _WIDEST_WRAP
    part: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        at_rest = not part or bool(_ENDS_SENTENCE.search(part[-1]))
        if not following[:1].islower() and (
            (is_standard_heading(line) and (at_rest or not line.islower()) and line[-1] != ".")
            or (at_rest and _KEYWORD_LINE.match(line))
            or (at_rest and (unwrapped or _NUMBERED.match(line)) and looks_like_heading(line, 8))
        ):
            yield from filter(None, [part, [line]])
            part = []
        elif part and (_BULLET.match(line) or (at_rest and len(part[-1]) > _WIDEST_WRAP)):
            yield part
            part = [line]
        else:
            part.append(line)
    if part:
        yield part


def _unwrap(lines: list[str], vocabulary: set[str]) -> str:
    """Join lines. A hyphen at a line's end goes only if the word occurs elsewhere without it."""
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        ahead = _WORD.match(following)
        if ahead and line[-1] == "-" and line[-2:-1].isalpha() and ahead[0] not in ("and", "or"):
            whole = line.rsplit(" ", 1)[-1][:-1] + ahead[0]
            pieces.append(line[:-1] if whole.lower() in vocabulary else line)
        else:
            pieces.append(line + " ")
    return "".join(pieces).rstrip()
