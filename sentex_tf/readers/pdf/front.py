"""The first pages: where the title and the abstract are, and where the body begins."""

import re
from dataclasses import dataclass

from sentex_tf.readers.pdf import names
from sentex_tf.readers.pdf.layout import Block, BodyStyle, Role, ends_sentence, letters, overlap
from sentex_tf.readers.pdf.roles import wordiness

_FRONT_PAGES = 3  # A repository's cover sheet or a manuscript's title page can come first.
_MAX_ABSTRACT_WORDS = 600
_NOT_A_TITLE = re.compile(
    r"(?:the )?(?:\w+ )?(?:journal|proceedings|transactions) o[fn]\b|arxiv:|contents lists"
    r"|(?:(?:original|research|review|regular|full|short|open) )*"
    r"(?:article|paper|research|review|report|communication|access|letters?)(?: open access)?$"
    r"|(?:hhs|nih) public access|(?:author|accepted) manuscript|journal pre-proof",
    re.I,
)
_PART = re.compile(names.ABSTRACT_PART, re.I)
_PART_OPENING = re.compile(rf"(?i:{names.ABSTRACT_PART})(?:[:.]| [A-Z])")
_AFFILIATION = re.compile(r"\b(?:Universi|Department|Institut|School of|Laborator|College)|@")
_CONCLUSION = ("conclusion", "interpretation", "trial", "funding")


@dataclass(frozen=True, slots=True)
class Parts:
    """A paper's blocks, each in at most one part. `byline` is what follows the title."""

    title: list[Block]
    byline: list[Block]
    abstract: list[Block]
    body: list[Block]


def split_front(blocks: list[Block], body: BodyStyle, stated_title: str) -> Parts:
    """Split blocks in reading order. `stated_title` is the one in the file's properties."""
    title = _find_title(blocks, body, stated_title)
    start = blocks.index(title[-1]) + 1 if title else 0
    rest = blocks[start:]
    found = _labelled_abstract(rest) or (title and _unlabelled_abstract(rest, body))
    if not found:
        first = next((i for i, block in enumerate(rest) if _opens_body(block)), 0) if title else 0
        return Parts(title, rest[: max(first, 1)], [], rest[first:])
    before, after = found
    abstract, remainder = _take_abstract(after, body)
    return Parts(title, before, abstract, remainder)


def _find_title(blocks: list[Block], body: BodyStyle, stated: str) -> list[Block]:
    wanted = letters(stated)
    early = [block for block in blocks[:300] if block.page <= blocks[0].page + 1]
    matches = []
    for index, block in enumerate(early):
        for count in (1, 2, 3, 4):
            run = early[index : index + count]
            whole = len(wanted) > 15 and letters("".join(b.text for b in run)) == wanted
            if whole and block.size >= body.size:
                matches.append(run)
                break
    if matches:
        return max(matches, key=lambda run: run[0].size)
    candidates = []
    for block, following in zip(early, [*early[1:], None], strict=False):
        if block.page != blocks[0].page or _opens_body(block, words=60):
            break
        banner = following and following.text.lower().startswith("journal homepage")
        if (
            block.word_count <= 45
            and wordiness(block.text) > 0.5
            and (block.size > 1.1 * body.size or block.font.bold)
            and block.role is not Role.CAPTION
            and not _has_author_marks(block)
            and not (banner or _NOT_A_TITLE.match(block.text) or _is_section(block, body))
        ):
            candidates.append(block)
    if not candidates:
        return []
    # A journal's name can be larger than the title, but is seldom as long.
    best = max(candidates, key=lambda block: block.size * (1 if block.word_count > 2 else 0.75))
    run = [best]
    for block in early[early.index(best) + 1 :]:
        close = 0 <= block.y0 - run[-1].y1 < 1.2 * best.size and overlap(block, best) > 0
        if not (close and block.size == best.size and block.font == best.font):
            break
        run.append(block)
    return [] if _is_section(run[-1], body) else run


def _has_author_marks(block: Block) -> bool:
    marks = sum(line.is_raised(span) for line in block.lines for span in line.spans)
    return marks >= 3 and block.text.count(",") >= 3


def _is_section(block: Block, body: BodyStyle) -> bool:
    number = names.NUMBERING.match(block.text)
    return bool(
        (number and number["arabic"] and block.size < 1.3 * body.size)
        or names.MAIN_SECTION.fullmatch(names.unnumbered(block.text))
        or names.ABSTRACT_LABEL.match(block.text)
        or names.REFERENCES.fullmatch(block.text)
    )


def _opens_body(block: Block, words: int = 1) -> bool:
    if block.role is Role.HEADING:
        return names.MAIN_SECTION.fullmatch(names.unnumbered(block.text)) is not None
    return block.role is Role.PROSE and block.word_count >= words and _reads_as_prose(block)


def _reads_as_prose(block: Block) -> bool:
    """Tell sentences from lists of names and addresses, whose words are mostly capitalised."""
    words = block.text.split() or ["-"]
    lower = sum(word[0].islower() and "@" not in word for word in words) / len(words)
    return lower > (0.65 if _AFFILIATION.search(block.text) else 0.45)


def _labelled_abstract(blocks: list[Block]) -> tuple[list[Block], list[Block]] | None:
    prose = 0
    for index, block in enumerate(blocks):
        if block.page >= blocks[0].page + _FRONT_PAGES or prose > 600:
            break
        label = names.ABSTRACT_LABEL.match(block.text)
        if label and not (label["summary"] and prose > 60):
            text = block.after(label.end())
            return blocks[:index], ([text] if text else []) + blocks[index + 1 :]
        if block.role is Role.PROSE:
            prose += block.word_count
    return None


def _unlabelled_abstract(
    blocks: list[Block], body: BodyStyle
) -> tuple[list[Block], list[Block]] | None:
    """Find a first paragraph that is set apart by its type, its width or the heading after it."""
    for index, block in enumerate(blocks):
        if block.page > blocks[0].page or (block.role is Role.HEADING and _opens_body(block)):
            break
        if block.role not in (Role.PROSE, Role.SMALL_PRINT) or not _reads_as_prose(block):
            continue
        if block.word_count < (15 if ends_sentence(block.text) else 30):
            continue
        if block.size < 0.8 * body.size or block.lines[0].is_raised(block.lines[0].spans[0]):
            continue
        headings = (b for b in blocks[index + 1 : index + 12] if b.role is Role.HEADING)
        introduced = any("introduction" in b.text.lower() for b in headings)
        wider = abs(block.width - body.width) > 0.12 * body.width
        if introduced or wider or block.font != body.font or not body.has_size(block.size):
            return blocks[:index], blocks[index:]
        break
    return None


def _take_abstract(blocks: list[Block], body: BodyStyle) -> tuple[list[Block], list[Block]]:
    """Take blocks up to the keywords, the first section, or a change of type."""
    taken: list[Block] = []
    last: Block | None = None
    headed: list[str] = []
    for index, block in enumerate(blocks):
        name = names.unnumbered(block.text).lower()
        if names.KEYWORDS.match(block.text):
            if last:
                return taken, blocks[index:]
        elif _PART.fullmatch(name) and not names.NUMBERING.match(block.text):
            concluded = bool(headed) and headed[-1].startswith(_CONCLUSION)
            if name in headed or (last and not headed) or (concluded and name[:5] != "trial"):
                return taken, blocks[index:]
            headed.append(name)
            taken.append(Block(block.lines, Role.HEADING))
        elif block.role is Role.HEADING and (last or _is_section(block, body)):
            return taken, blocks[index:]
        elif block.role is Role.CAPTION or names.IMPRINT.match(block.text):
            continue
        elif last is None:
            whole = block.word_count > 8 or ends_sentence(block.text)
            if _PART_OPENING.match(block.text) or (whole and _reads_as_prose(block)):
                last = block
                taken.append(Block(block.lines, Role.PROSE))
        elif sum(part.word_count for part in taken) > _MAX_ABSTRACT_WORDS:
            break
        elif _continues_abstract(last, block, taken[-1].role is Role.HEADING, body) or (
            _is_like(last, block) and _ends_soon(blocks[index + 1 : index + 4])
        ):
            last = block
            taken.append(Block(block.lines, Role.PROSE))
        elif block.role is Role.PROSE and ends_sentence(last.text):
            return taken, blocks[index:]
        elif block.page > last.page + 1:
            break
    return taken, blocks[blocks.index(last) + 1 :] if last else blocks


def _is_like(last: Block, block: Block) -> bool:
    same_type = (block.size, block.font) == (last.size, last.font)
    return same_type and block.role is not Role.OTHER and block.page == last.page + 1


def _ends_soon(blocks: list[Block]) -> bool:
    """Whether the keywords or the introduction's heading are among the blocks."""
    return any(
        names.KEYWORDS.match(block.text) or names.unnumbered(block.text).lower() == "introduction"
        for block in blocks
    )


def _continues_abstract(last: Block, block: Block, after_label: bool, body: BodyStyle) -> bool:
    if abs(block.size - last.size) > 0.25:
        return False
    gap = block.y0 - last.y1
    below = block.page == last.page and overlap(block, last) > 0 and gap > -2
    if below and gap < body.leading * block.size:
        return block.width < last.width + 2 * block.size or len(last.lines) == 1
    if block.role is Role.OTHER and not block.text[0].islower():
        return False
    labelled = _PART_OPENING.match(block.text) is not None
    return after_label or labelled or not ends_sentence(last.text)
