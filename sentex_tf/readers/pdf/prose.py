"""Lines to running text that remembers where each of its words stands."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from sentex_tf.readers.pdf.layout import Block, Line, Span, text_of
from sentex_tf.readers.pdf.spelling import SOFT_HYPHEN, Vocabulary, clean

_NUMBERS = re.compile(r"[1-9]\d{0,2}(?:[,–−-][1-9]\d{0,2})*")
_FOOTNOTE_SIGNS = re.compile(r"[*∗⋆†‡§¶,]+")
# What takes an exponent: a variable, a unit, a power of ten, or a bracket with a formula in it.
_BASE = re.compile(r"(?:(?<![\w-])(?:[^\W_]|10|\d*[kcmnµμ]?m|sin|cos|log)|[+=−].{0,8}\)|[|‖∥])$")


@dataclass(slots=True)
class Word:
    """A word, the text that parts it from the one before, and its place on `line`."""

    text: str
    line: Line
    x0: float
    x1: float
    before: str = " "


@dataclass(slots=True)
class Passage:
    """A paragraph under a section path, which may run across columns and pages."""

    section: tuple[str, ...]
    words: list[Word] = field(default_factory=list)

    @property
    def tail(self) -> str:
        return " ".join(word.text for word in self.words[-2:])


def words_of(line: Line, footnotes: Collection[str] = ()) -> list[Word]:
    """Return a line's words. Raised citations get brackets, and marks of `footnotes` go."""
    words: list[Word] = []
    for raised, group in groupby(line.spans, line.is_raised):
        spans = list(group)
        if raised and words and (mark := _raised_text(words, spans, footnotes)) is not None:
            words[-1].text += mark
            words[-1].x1 = spans[-1].x1
            continue
        for span in spans:
            if span.spaced or not words:
                words.append(Word("", line, span.x0, span.x1))
            words[-1].text += span.text
            words[-1].x1 = max(words[-1].x1, span.x1)
    for word in words:
        word.text = clean(word.text)
    return [word for word in words if word.text.strip(SOFT_HYPHEN)]


def _raised_text(words: list[Word], spans: list[Span], footnotes: Collection[str]) -> str | None:
    mark = text_of(spans).replace(" ", "")
    base = words[-1].text
    if base[-1] in "=+−×<>(":
        return None
    if _BASE.search(base) and not spans[0].spaced:
        return "^" + mark if base[-1].isdigit() and mark[-1].isdigit() else None
    if mark in footnotes or (_FOOTNOTE_SIGNS.fullmatch(mark) and len(base) > 3):
        return ""
    following = next((s for s in words[-1].line.spans if s.x0 >= spans[-1].x1 - 1), None)
    isotope = spans[0].spaced and following and not following.spaced and following.text[0].isalpha()
    if _NUMBERS.fullmatch(mark.strip(",()")) and not isotope:
        return f"[{mark.strip(',()').replace('−', '–')}]"
    return None


class RunningText:
    """Words joined into text, with broken ones made whole."""

    def __init__(self, words: list[Word], vocabulary: Vocabulary) -> None:
        self._words = words
        for index, word in enumerate(words):
            after = words[index + 1] if index + 1 < len(words) else None
            if after and after.line is not word.line:
                word.text, after.before = vocabulary.join_lines(word.text, after.text)
            elif len(word.text) <= 3:
                left, right = vocabulary.ligature_gaps(
                    words[index - 1].text if index else "", word.text, after.text if after else ""
                )
                if left:
                    word.before = ""
                if right and after:
                    after.before = ""
        self._starts: list[int] = []
        parts = []
        length = 0
        for index, word in enumerate(words):
            before = word.before if index else ""
            self._starts.append(length + len(before))
            parts.append(before + word.text.replace(SOFT_HYPHEN, "-"))
            length += len(parts[-1])
        self.text = "".join(parts)

    def places(self, start: int, end: int) -> Iterator[tuple[Line, float, float]]:
        """Yield each line that `text[start:end]` is on, with its left and right end there."""
        first = max(bisect_right(self._starts, start) - 1, 0)
        words = self._words[first : bisect_right(self._starts, end - 1)]
        for line, group in groupby(words, lambda word: word.line):
            on_line = list(group)
            yield line, min(word.x0 for word in on_line), max(word.x1 for word in on_line)


def heading_text(blocks: list[Block], vocabulary: Vocabulary) -> str:
    """Return the text of a title or a heading, without a footnote mark at its end."""
    lines = [line for block in blocks for line in block.lines]
    if lines:
        last = lines.pop()
        spans = list(last.spans)
        while len(spans) > 1 and last.is_raised(spans[-1]):
            spans.pop()
        is_exponent = _BASE.search(text_of(spans)) is not None
        lines.append(last if is_exponent else Line(last.page, spans))
    return RunningText([word for line in lines for word in words_of(line)], vocabulary).text
