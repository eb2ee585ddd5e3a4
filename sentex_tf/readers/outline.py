"""Headings and paragraphs in reading order to a title and paragraphs with section paths."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from sentex_tf.assemble import Paragraph
from sentex_tf.document import ABSTRACT
from sentex_tf.readers.abstracts import abstract_paragraphs, is_label, section_name

_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4}|[A-Z](?:\.\d{1,2}){1,3})\.? +|[IVX]{1,4}\. +")
_ABSTRACT = re.compile(r"(?i)a ?b ?s ?t ?r ?a ?c ?t")
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT) ?[:.—–-]")
_NOT_PROSE = re.compile(
    r"(?i)(?:list of )?(?:references?(?: and notes| cited| list)?|abbreviations)|bibliography"
    r"|key ?words|(?:literature|works) cited|(?:table of )?contents|acknowledge?ments?|funding"
    r"|(?:declaration of )?(?:competing interests?|conflicts? of interests?)"
    r"|author(?:s['’]?|['’]s)? contributions?"
)
_KEYWORDS = re.compile(r"(?i)(?:key ?words?|index terms|ccs concepts) ?[:—–.-]")
_CAPTION = re.compile(r"(?i:fig\.?|figure|table) ?S?(?:\d{1,3}|[IVX]{1,4})(?:[.:|]| [|–—-]) ")
_TOP_LEVEL = re.compile(
    r"(?i)summary|introduction|background|related works?|methodology|experiments"
    r"|(?:(?:materials?|patients|subjects|data) (?:and|&) )?methods?|(?:general )?discussion"
    r"|results(?: and discussion)?|(?:discussion and )?conclusions?(?: and future work)?"
    r"|appendix(?: [A-Z0-9](?:[.:] [^.]{1,60})?)?|supplementary materials?"
)
_APPENDIX = re.compile(r"(?i)appendi(?:x|ces)\b")
_REFERENCES = re.compile(r"(?i)references|bibliography")
_LETTERED = re.compile(r"(?:Appendix )?A\b")
_METHODS = re.compile(r"(?i)(?:online |materials? (?:and|&) )?methods?")
_LONGEST_ABSTRACT = 4000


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


def is_prose_section(name: str) -> bool:
    """False for references, acknowledgements and the like."""
    return not _NOT_PROSE.fullmatch(name)


def is_aside(text: str) -> bool:
    """Whether this paragraph is a caption or a list of keywords."""
    return bool(_CAPTION.match(text) or _KEYWORDS.match(text))


def in_appendix(section: tuple[str, ...]) -> tuple[str, ...]:
    """The path of a section behind the paper, made to say so whatever its own heading is.

    Some journals print the paper's own methods there, and those stay as they are.
    """
    if section and (_APPENDIX.match(section[0]) or _METHODS.fullmatch(section[0])):
        return section
    return ("Appendix", *section)


def as_appendix(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    return [replace(p, section=in_appendix(p.section)) for p in paragraphs]


def body_paragraphs(blocks: Iterable[Block]) -> list[Paragraph]:
    """Give each paragraph its section path, and leave out what is not prose."""
    blocks = list(blocks)
    top = min((b.level for b in blocks if isinstance(b, Heading) and b.level), default=1)
    path: list[tuple[int, str]] = []
    paragraphs = []
    parent = 0  # The level under which a heading of unknown level goes.
    behind = False  # Whether a section "A" has followed the references.
    for previous, block in pairwise(["", *blocks]):
        if not isinstance(block, Heading):
            names = tuple(name for _, name in path)
            text = _text(block)
            if all(map(is_prose_section, names)) and not is_aside(text):
                paragraphs.append(Paragraph(block, in_appendix(names) if behind else names))
            continue
        name = section_name(heading_name(block.text))
        if _LETTERED.match(block.text) and path and _REFERENCES.fullmatch(path[-1][1]):
            behind = True
        if level := _known_level(block, top):
            parent = level if is_prose_section(name) else 0
        else:
            if isinstance(previous, Heading) and path and is_prose_section(path[-1][1]):
                parent = path[-1][0]
            level = parent + 1
        path = [entry for entry in path if entry[0] < level] + ([(level, name)] if name else [])
    return paragraphs


def _known_level(heading: Heading, top: int) -> int | None:
    level = heading.level - top + 1 if heading.level else None
    # Converters flatten headings to one level, so a number is the better evidence.
    if number := _NUMBER.match(heading.text):
        return max((number[1] or "").count(".") + 1, level or 1)
    return level or (1 if is_standard_heading(heading.text) else None)


def outline(blocks: list[Block]) -> list[Paragraph]:
    """As `body_paragraphs`, for formats that do not mark the abstract."""
    start = next((i for i, block in enumerate(blocks) if _opens_abstract(block)), None)
    if start is None:
        return _as_lone_abstract(body_paragraphs(blocks))
    before = [p for p in body_paragraphs(blocks[:start]) if not _is_front_matter(p)]
    abstract, length = _take_abstract(blocks[start:])
    return [*before, *abstract, *body_paragraphs(blocks[start + length :])]


def _text(block: Block) -> str:
    if isinstance(block, Heading):
        return block.text
    return block if isinstance(block, str) else " ".join(block)


def _opens_abstract(block: Block) -> bool:
    if isinstance(block, Heading):
        return bool(_ABSTRACT.fullmatch(heading_name(block.text)))
    return isinstance(block, str) and bool(_RUN_IN_ABSTRACT.match(block))


def _take_abstract(blocks: list[Block]) -> tuple[list[Paragraph], int]:
    """Return the abstract that `blocks` begin with, and how many blocks it takes."""
    paragraphs = abstract_paragraphs(blocks[0]) if isinstance(blocks[0], str) else []
    run_in = bool(paragraphs)
    labels: list[str] = []
    size = 0
    for index, block in enumerate(blocks[1:], 1):
        size += len(_text(block))
        if isinstance(block, Heading):
            if not _labels_abstract(block.text, labels, paragraphs):
                return paragraphs, index
            labels.append(section_name(block.text))
            continue
        if isinstance(block, tuple):
            found = [Paragraph(block, (ABSTRACT, *labels[-1:]))]
        else:
            found = abstract_paragraphs(block, labels[-1] if labels else None)
        # Without a heading to end it, an abstract would swallow the paper.
        if (
            _KEYWORDS.match(_text(block))
            or (paragraphs and size > _LONGEST_ABSTRACT)
            or (run_in and found and len(found[0].section) == 1)
        ):
            return paragraphs, index
        paragraphs += found
    return paragraphs, len(blocks)


def _labels_abstract(heading: str, labels: list[str], paragraphs: list[Paragraph]) -> bool:
    """Tell a structured abstract's next label from the paper's first heading."""
    if not is_label(heading.rstrip(":. ")):
        return False
    if not labels:
        return not paragraphs
    return section_name(heading) not in {"Introduction", "Background", *labels}


def _is_front_matter(paragraph: Paragraph) -> bool:
    """Before the abstract, what is not plainly prose is names and addresses."""
    text = _text(paragraph.text)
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
