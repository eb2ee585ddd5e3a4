"""Headings and paragraphs in reading order to a title and paragraphs with section paths."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sentex_tf.assemble import Paragraph
from sentex_tf.document import ABSTRACT
from sentex_tf.readers.abstracts import abstract_paragraphs, is_label

_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4}|[A-Z](?:\.\d{1,2}){1,3})\.? +|[IVX]{1,4}\. +")
_ABSTRACT = re.compile(r"(?i)a ?b ?s ?t ?r ?a ?c ?t")
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT) ?[:.—–-]")
_NOT_PROSE = re.compile(
    r"(?i)(?:list of )?references?(?: and notes| cited| list)?|bibliography|key ?words"
    r"|(?:literature|works) cited|(?:table of )?contents"
)
_KEYWORDS = re.compile(r"(?i)(?:key ?words?|index terms|ccs concepts) ?[:—–.-]")
_CAPTION = re.compile(r"(?i:fig\.?|figure|table) ?S?(?:\d{1,3}|[IVX]{1,4})(?:[.:|]| [|–—-]) ")
_TOP_LEVEL = re.compile(
    r"(?i)abstract|summary|introduction|background|related work|(?:materials? and )?methods?"
    r"|methodology|experiments?|results(?: and discussion)?|discussion|conclusions?"
    r"|references|bibliography|acknowledge?ments?|appendix(?: [A-Z])?"
)
_LONGEST_ABSTRACT = 5000


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading. Level 1 is outermost; None leaves the level to its number and its wording."""

    text: str
    level: int | None = None


Block = Heading | str | tuple[str, ...]


def is_standard_heading(text: str) -> bool:
    """Whether most papers have a heading of this name."""
    name = heading_name(text)
    return bool(
        _TOP_LEVEL.fullmatch(name) or _ABSTRACT.fullmatch(name) or _NOT_PROSE.fullmatch(name)
    )


def heading_name(text: str) -> str:
    """A heading without its number."""
    number = _NUMBER.match(text)
    return text[number.end() if number else 0 :].rstrip(":. ")


class SectionPath:
    """The headings in force, as one reads down a paper."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []
        self._sure = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for _, name in self._open)

    def enter(self, heading: Heading) -> None:
        name = heading_name(heading.text)
        # Converters flatten headings to one level, so a number is the better evidence.
        if number := _NUMBER.match(heading.text):
            level = self._sure = max((number[1] or "").count(".") + 1, heading.level or 1)
        elif heading.level is not None:
            level = self._sure = heading.level
        elif is_standard_heading(name):
            level = self._sure = 1
        else:
            level = self._sure + 1
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        if name:
            self._open.append((level, name))


def outline(blocks: Iterable[Block]) -> list[Paragraph]:
    """Give each paragraph its section, find the abstract, and leave out what is not prose."""
    blocks = list(blocks)
    path = SectionPath()
    paragraphs: list[Paragraph] = []
    in_abstract = had_abstract = False
    labels: list[str] = []
    for index, block in enumerate(blocks):
        if isinstance(block, Heading):
            name = heading_name(block.text)
            if _ABSTRACT.fullmatch(name) and not had_abstract:
                in_abstract = had_abstract = True
                paragraphs = [p for p in paragraphs if not _is_front_matter(p)]
                path = SectionPath()
            elif in_abstract and _labels_abstract(block.text, labels, paragraphs):
                labels.append(name)
            else:
                in_abstract = False
                path.enter(block)
            continue
        text = block if isinstance(block, str) else " ".join(block)
        if _KEYWORDS.match(text):
            in_abstract = False
        elif _CAPTION.match(text) or any(map(_NOT_PROSE.fullmatch, path.names[-2:])):
            continue
        elif not had_abstract and len(path.names) < 2 and _RUN_IN_ABSTRACT.match(text):
            had_abstract = True
            paragraphs = [p for p in paragraphs if not _is_front_matter(p)]
            paragraphs += abstract_paragraphs(text)
        elif in_abstract and isinstance(block, tuple):
            paragraphs.append(Paragraph(block, (ABSTRACT, *labels[-1:])))
        elif in_abstract:
            paragraphs += abstract_paragraphs(text, labels[-1] if labels else None)
            # Without a heading to end it, an abstract would swallow the paper.
            in_abstract = sum(len(p.text) for p in paragraphs[-20:]) < _LONGEST_ABSTRACT or (
                isinstance(blocks[min(index + 1, len(blocks) - 1)], Heading)
            )
        else:
            paragraphs.append(Paragraph(block, path.names))
    return paragraphs if had_abstract else _as_lone_abstract(paragraphs)


def _labels_abstract(heading: str, labels: list[str], paragraphs: list[Paragraph]) -> bool:
    """Tell a structured abstract's next label from the paper's first heading."""
    if not is_label(heading.rstrip(":. ")):
        return False
    if not labels:
        return not (paragraphs and paragraphs[-1].section[:1] == (ABSTRACT,))
    return heading_name(heading).lower() not in {"introduction", "background"} and (
        heading_name(heading) not in labels
    )


def _is_front_matter(paragraph: Paragraph) -> bool:
    """Before the abstract, what is not plainly prose is names and addresses."""
    text = paragraph.text if isinstance(paragraph.text, str) else " ".join(paragraph.text)
    words = text.split()
    return not text.endswith((".", "?")) or sum(map(str.islower, words)) < len(words) * 0.6


def _as_lone_abstract(paragraphs: list[Paragraph]) -> list[Paragraph]:
    if len(paragraphs) != 1 or paragraphs[0].section:
        return paragraphs
    text = paragraphs[0].text
    if isinstance(text, tuple):
        short = sum(map(len, text)) <= _LONGEST_ABSTRACT
        return [Paragraph(text, (ABSTRACT,))] if short else paragraphs
    return abstract_paragraphs(text) if len(text) <= _LONGEST_ABSTRACT else paragraphs


def split_title(blocks: list[Block]) -> tuple[str | None, list[Block]]:
    """Take a first heading as the title, unless it is plainly that of a section."""
    first = blocks[0] if blocks else None
    if not isinstance(first, Heading) or is_standard_heading(first.text):
        return None, blocks
    if _NUMBER.match(first.text) or is_label(first.text):
        return None, blocks
    return first.text, blocks[1:]
