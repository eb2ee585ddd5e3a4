"""Text as it stands on a page: spans make lines, and lines make blocks.

Coordinates are points from the top left, with the page turned so that its text is upright.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sentex_tf.readers.pdf.frame import Frame, Rectangle

_SENTENCE_END = re.compile(r"(?<!\bal)(?<!\bFig)(?<!e\.g)(?<!i\.e)[.?!][\"'”’)\]]*[\d,–\-\[\]]*$")


class Font(NamedTuple):
    name: str
    bold: bool = False
    italic: bool = False
    math: bool = False
    invisible: bool = False


@dataclass(slots=True)
class Span:
    """Characters of one font and size with no space among them: a word or a part of one."""

    text: str
    x0: float
    x1: float
    baseline: float
    size: float
    font: Font
    spaced: bool
    index: int = 0


class Line:
    """Spans side by side. Its size, baseline and font are those of most of its characters."""

    def __init__(self, page: int, spans: list[Span]) -> None:
        self.page = page
        self.spans = spans
        self.text = text_of(spans)
        self.x0 = min(span.x0 for span in spans)
        self.x1 = max(span.x1 for span in spans)
        sizes: Counter[float] = Counter()
        fonts: Counter[Font] = Counter()
        for span in spans:
            sizes[span.size] += len(span.text)
            fonts[span.font] += len(span.text)
        # Small capitals and subscripts can outnumber the characters that set the size.
        least = sizes.total() * (0.05 if self.text.isupper() else 0.3)
        self.size = max((size for size in sizes if sizes[size] >= least), default=max(sizes))
        self.font = max(fonts, key=fonts.__getitem__)
        full = sorted(span.baseline for span in spans if span.size == self.size)
        self.baseline = full[len(full) // 2]
        self.y0 = self.baseline - 0.8 * self.size
        self.y1 = self.baseline + 0.22 * self.size

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @cached_property
    def fonts(self) -> frozenset[Font]:
        """The fonts of its words, leaving out those of symbols and formulas."""
        words = (s for s in self.spans if len(s.text) > 1 and s.text[:2].isalpha())
        return frozenset(s.font for s in words if not s.font.math) or frozenset([self.font])

    def is_raised(self, span: Span) -> bool:
        return span.size < 0.88 * self.size and self.baseline - span.baseline > 0.18 * self.size


class Role(Enum):
    OTHER = auto()
    PROSE = auto()
    SMALL_PRINT = auto()  # Running text in another size: an abstract, a footnote, a reference.
    HEADING = auto()
    CAPTION = auto()
    FORMULA = auto()


class Block:
    """Lines of one size, one below the other: a paragraph, a heading, a table's cell."""

    def __init__(self, lines: list[Line], role: Role = Role.OTHER) -> None:
        self.lines = lines
        self.role = role
        self.page = lines[0].page
        self.size = lines[0].size
        self.font = max(lines, key=lambda line: len(line.text)).font
        self.text = " ".join(line.text for line in lines)
        self.x0 = min(line.x0 for line in lines)
        self.x1 = max(line.x1 for line in lines)
        self.y0 = min(line.y0 for line in lines)
        self.y1 = max(line.y1 for line in lines)

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def word_count(self) -> int:
        return self.text.count(" ") + 1

    def after(self, count: int) -> "Block | None":
        """Return the block without its first `count` characters."""
        for row, line in enumerate(self.lines):
            for column, span in enumerate(line.spans):
                count -= column > 0 and span.spaced
                if count < len(span.text):
                    cut = max(count, 0)
                    x0 = span.x0 + (span.x1 - span.x0) * cut / len(span.text)
                    spans = [replace(span, text=span.text[cut:], x0=x0), *line.spans[column + 1 :]]
                    return Block([Line(line.page, spans), *self.lines[row + 1 :]], self.role)
                count -= len(span.text)
            count -= 1
        return None


@dataclass(slots=True)
class Sheet:
    """A page. `upright` is the frame of its lines, `shown` the one in which a viewer shows it."""

    number: int
    upright: Frame
    shown: Frame
    lines: list[Line]
    rules: list[Rectangle] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class BodyStyle:
    """How the paper's running text is set. `leading` is the line distance over the size."""

    size: float
    font: Font
    width: float
    leading: float
    caption_size: float

    def has_size(self, size: float) -> bool:
        return abs(size - self.size) <= 0.045 * self.size


def text_of(spans: Iterable[Span]) -> str:
    return "".join(" " + span.text if span.spaced else span.text for span in spans).strip(" ")


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-30:]) is not None


def overlap(a: Line | Block, b: Line | Block) -> float:
    """Return the width that the two share, or the gap between them as a negative number."""
    return min(a.x1, b.x1) - max(a.x0, b.x0)


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
