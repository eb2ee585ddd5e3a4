"""What each block of a page is: prose, a heading, a formula, or something to leave out."""

import re
from itertools import pairwise

from sentex_tf.readers.pdf import names
from sentex_tf.readers.pdf.layout import Block, BodyStyle, Role, Sheet, ends_sentence, overlap

_WORD = re.compile(r"(?<![^\s(“\"‘/-])[^\W\d_]{2,}(?![^\s,.;:)”\"’?!/\[\d-])")
_RELATION = re.compile(r"[=≤≥≈≡∝∈∑∏∫→←⇒<>¼]")
_DOT_LEADER = re.compile(r"(?:\. ?){10}")
_REFERENCE_ENTRY = re.compile(
    r"(?:\[\d{1,3}\]|\d{1,3}\.) (?:(?:[A-Z]\.[ -]?){1,3}[A-Z]\w+,|[A-Z][\w-]+,? [A-Z]{1,2}[.,])"
    r".*\b(?:19|20)\d\d\b"
)
_ADDRESS = re.compile(r"@\w+\.|://|\bwww\.")
_TEXT = (Role.PROSE, Role.SMALL_PRINT)


def assign_roles(blocks: list[Block], sheet: Sheet, body: BodyStyle) -> None:
    """Set the role of a page's blocks, which are in reading order."""
    ruled = _ruled_cells(blocks, sheet, body)
    free = [b for b in blocks if b.role is Role.OTHER and b not in ruled and not _is_listing(b)]
    crowded = {block for block in free if _is_crowded(block, blocks, body)}
    for block in free:
        block.role = _text_role(block, block in crowded, body)
    for block in free:
        if block.role is Role.OTHER and block not in crowded and _is_short_prose(block, free, body):
            block.role = Role.PROSE
    # Backwards, because a heading is known by the text or the heading that follows it.
    candidates = set(free) - crowded
    for block, following in reversed(list(zip(blocks, [*blocks[1:], None], strict=False))):
        if block in candidates and _is_heading(block, following, body):
            block.role = Role.HEADING


def wordiness(text: str) -> float:
    """Return the share of the characters that stand in ordinary words."""
    return sum(map(len, _WORD.findall(text))) / max(1, len(text) - text.count(" "))


def _is_listing(block: Block) -> bool:
    """Whether it is a publisher's notice, a reference or an entry in a table of contents."""
    text = block.text
    return bool(
        names.IMPRINT.match(text) or _REFERENCE_ENTRY.match(text) or _DOT_LEADER.search(text)
    )


def _ruled_cells(blocks: list[Block], sheet: Sheet, body: BodyStyle) -> set[Block]:
    """Return the blocks between two rules of equal length, unless running text is among them."""
    cells: set[Block] = set()
    if not any(block.role is Role.CAPTION for block in blocks):
        return cells
    for index, (x0, top, x1, _) in enumerate(sheet.rules):
        twins = (r[1] for r in sheet.rules[index + 1 :] if abs(r[0] - x0) + abs(r[2] - x1) < 6)
        bottom = next(twins, top)
        inside = [b for b in blocks if top < (b.y0 + b.y1) / 2 < bottom and b.x0 < x1 and b.x1 > x0]
        if not any(
            names.ABSTRACT_LABEL.match(block.text)
            or (block.role is Role.CAPTION and body.has_size(block.size))
            or (
                len(block.lines) > 1
                and block.width > 0.9 * body.width
                and (body.has_size(block.size) or sheet.number == 1)
            )
            for block in inside
        ):
            cells.update(inside)
    return cells


def _is_crowded(block: Block, blocks: list[Block], body: BodyStyle) -> bool:
    """Whether it shares one column's width with a neighbour, as a table's cell does."""
    if block.width > 0.8 * body.width or (len(block.lines) > 3 and block.word_count > 40):
        return False
    return any(
        other.y0 < block.y1 - 3
        and other.y1 > block.y0 + 3
        and overlap(other, block) < 0
        and abs(other.size - block.size) < 0.6
        and not (other.x1 < block.x0 and names.LABEL.fullmatch(other.text))
        and max(other.x1, block.x1) - min(other.x0, block.x0) < 1.03 * body.width
        for other in blocks
    )


def _text_role(block: Block, crowded: bool, body: BodyStyle) -> Role:
    text = block.text
    words = wordiness(text)
    numbered = names.EQUATION_NUMBER.search(text) is not None
    if len(block.lines) <= 3 and _RELATION.search(text):
        wide = block.width > 0.9 * body.width and not numbered
        if words < (0.15 if wide else 0.4) or crowded or block.word_count < 6:
            return Role.FORMULA
    if crowded or words < 0.2 or _is_tabular(block):
        return Role.OTHER
    paragraph = len(block.lines) >= 3 and block.word_count >= 4 * len(block.lines) and words > 0.6
    if not paragraph and block.width < 0.7 * body.width:
        return Role.OTHER
    return Role.PROSE if body.has_size(block.size) else Role.SMALL_PRINT


def _is_tabular(block: Block) -> bool:
    gaps = sum(b.x0 - a.x1 > 1.4 * b.size for line in block.lines for a, b in pairwise(line.spans))
    return gaps >= 2 * len(block.lines) and wordiness(block.text) < 0.8


def _is_short_prose(block: Block, blocks: list[Block], body: BodyStyle) -> bool:
    """Whether a narrow block is a short sentence, a list item or the end of a paragraph."""
    if not body.has_size(block.size) or not _WORD.search(block.text):
        return False
    if all(body.font not in line.fonts for line in block.lines) and not ends_sentence(block.text):
        return False
    prose = [other for other in blocks if other.role is Role.PROSE and overlap(other, block) > 0]
    indent = min((abs(block.x0 - other.x0) for other in prose), default=0)
    if ends_sentence(block.text) or block.text.endswith((":", ";", ",")):
        return indent < 5 * body.size
    return indent < 3.7 * body.size and (
        block.word_count >= 2 or block.text[0].islower() or block.text in ("Let", "Then", "Here")
    )


def _is_heading(block: Block, following: Block | None, body: BodyStyle) -> bool:
    name = names.unnumbered(block.text)
    if len(block.lines) > 3 or block.word_count > 22 or sum(map(str.isalpha, name)) < 3:
        return False
    if name[0].islower() and name.split()[0].islower():
        return False
    if block.role is Role.FORMULA or block.text.endswith((",", ";")) or _ADDRESS.search(name):
        return False
    if block.lines[0].is_raised(block.lines[0].spans[0]):
        return False
    number = names.NUMBERING.match(block.text)
    fonts = frozenset().union(*(line.fonts for line in block.lines))
    larger = block.size > 1.06 * body.size
    bold = all(font.bold for font in fonts) and not body.font.bold
    styled = larger or bold or body.font not in fonts or name.isupper()
    if names.is_back_matter(block.text):
        if block.page <= 2 and block.size < 0.9 * body.size:
            return names.REFERENCES.fullmatch(name) is not None  # Else a note beside the text.
        return styled or not block.text.endswith(".")
    if block.size < 0.78 * body.size:
        return False
    if ends_sentence(block.text) and not (bold or (styled and number)):
        return False
    if block.text.endswith(".") and block.word_count > 8 and not number:
        return False
    outline = bool(number and number["arabic"] and "." in number["arabic"])
    outline |= bool(number and number["roman"] and name.isupper())
    if number and number["arabic"] and block.font.invisible and block.width < 0.9 * body.width:
        return len(block.lines) == 1  # OCR does not tell bold from plain.
    known = names.MAIN_SECTION.fullmatch(name) is not None
    if block.size > 0.9 * body.size and (
        ((known or outline) and styled) or (number and (larger or bold) and wordiness(name) > 0.6)
    ):
        return True
    if not (styled or known or (outline and len(block.lines) == 1)) or following is None:
        return False
    if following.role not in (*_TEXT, Role.HEADING) or following.text[0].islower():
        return False
    if following.role is Role.SMALL_PRINT and following.size < 0.85 * block.size and not known:
        return False
    gap = following.y0 - block.y1
    centred = abs(block.x0 + block.x1 - following.x0 - following.x1) < 2 * body.size
    aligned = abs(block.x0 - following.x0) < 3.7 * body.size or centred
    return aligned and -2 < gap < (1 + body.leading) * body.size and wordiness(name) > 0.4
