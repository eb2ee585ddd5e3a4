"""Headings to section paths: by their numbers where they have any, and else by their type."""

import re
from dataclasses import dataclass

from sentex_tf.readers.outline import in_appendix
from sentex_tf.readers.pdf import names
from sentex_tf.readers.pdf.layout import Block
from sentex_tf.readers.pdf.prose import heading_text
from sentex_tf.readers.pdf.spelling import Vocabulary

_APPENDIX = re.compile(r"(?i)appendi(?:x|ces)\b")
_LETTERED = re.compile(r"[A-Z](?:\.\d{1,2})*\.? |Supplementa|SUPPLEMENTA")


@dataclass(frozen=True, slots=True)
class _Heading:
    name: str
    depth: int | None
    prominence: tuple[float, bool, bool, bool]
    is_main: bool


class Outline:
    """The headings that are open at one point of a paper."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._open: list[_Heading] = []
        self._roman = False
        self._one_style = False
        self._past_references = False
        self._in_appendix = False

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(heading.name for heading in self._open)

    @property
    def section(self) -> tuple[str, ...]:
        """The path as sentences carry it."""
        return in_appendix(self.path) if self._in_appendix else self.path

    def enter(self, block: Block, after_heading: bool) -> None:
        """Open a heading. `after_heading` says that no text came since the one before."""
        text = heading_text([block], self._vocabulary)
        depth = self._depth(text)
        name = names.unnumbered(text) if depth else text.strip(" .:■")
        font = block.font
        size = max(span.size for span in block.lines[0].spans)  # Small capitals have two.
        heading = _Heading(
            sentence_case(name, self._vocabulary),
            depth,
            (round(size * 2) / 2, name.isupper(), font.bold, not font.italic),
            names.MAIN_SECTION.fullmatch(name) is not None or names.is_back_matter(name),
        )
        if after_heading and self._open and self._open[-1].prominence == heading.prominence:
            self._one_style |= self._open[-1].is_main and not heading.is_main
        while self._open and not _contains(self._open[-1], heading, self._one_style):
            self._open.pop()
        self._open.append(heading)
        self._follow_appendix(text, heading)

    def _follow_appendix(self, text: str, heading: _Heading) -> None:
        if _APPENDIX.match(text) or (self._past_references and _LETTERED.match(text)):
            self._in_appendix = True
        elif heading.name.lower() == "introduction" and len(self._open) == 1:
            self._in_appendix = self._past_references = False  # The next chapter of a thesis.
        elif names.REFERENCES.fullmatch(heading.name):
            self._past_references = True

    def _depth(self, text: str) -> int | None:
        number = names.NUMBERING.match(text)
        if not number:
            return None
        if number["arabic"]:
            return (
                3 if self._roman and number["arabic"].isdigit() else number["arabic"].count(".") + 1
            )
        if number["roman"]:
            self._roman = True
            return 1
        if number["letter"] and self._roman:
            return 2 if "." in number[0] else None
        # "A Simple Baseline" begins with an article, but "A Proofs" after the references does not.
        in_back_matter = bool(self._open) and self._open[0].is_main and self._open[0].depth is None
        return None if number[0] == "A " and not in_back_matter else 1


def _contains(parent: _Heading, child: _Heading, one_style: bool) -> bool:
    """`one_style` says that sections and subsections look alike, so only their names tell."""
    if names.is_back_matter(parent.name) and (
        child.depth or names.REFERENCES.match(parent.name) or names.MAIN_SECTION.match(child.name)
    ):
        return False
    if child.depth and parent.depth is None:
        return child.depth > 1 and parent.is_main
    if child.depth and parent.depth:
        return parent.depth < child.depth
    if parent.prominence[0] == child.prominence[0] and child.is_main and parent.is_main:
        return False
    if one_style and parent.prominence == child.prominence:
        return parent.is_main and not parent.depth
    return parent.prominence > child.prominence


def sentence_case(name: str, vocabulary: Vocabulary) -> str:
    """Turn "METHODS" into "Methods", and leave acronyms and mixed case as they are."""
    if not name.isupper():
        return name
    text = " ".join(word if vocabulary.is_acronym(word) else word.lower() for word in name.split())
    return text[0].upper() + text[1:]
