"""Lines to blocks: first stacks of lines that stand close together, then their paragraphs."""

from collections import Counter
from itertools import pairwise

from sentex_tf.readers.pdf import names
from sentex_tf.readers.pdf.layout import (
    Block,
    BodyStyle,
    Font,
    Line,
    Role,
    Sheet,
    ends_sentence,
    overlap,
)

_STYLE_PAGES = 8  # A supplement in other type can be longer than the paper.


def find_body_style(sheets: list[Sheet]) -> BodyStyle:
    """Measure the most common running text before the references, which can outweigh it."""
    lines = [
        line for sheet in [s for s in sheets if s.lines][:_STYLE_PAGES] for line in sheet.lines
    ]
    captions = Counter(line.size for line in lines if names.CAPTION.match(line.text))
    for index, line in enumerate(lines):
        if index > 60 and names.REFERENCES.fullmatch(names.unnumbered(line.text)):
            lines = lines[:index]
            break
    lines = [line for line in lines if line.text.count(" ") >= 4] or lines
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    # Where small print is about as common as larger text, the larger is the body.
    size = max(size for size in sizes if sizes[size] >= 0.6 * max(sizes.values()))
    lines = [line for line in lines if abs(line.size - size) < 0.25]
    fonts: Counter[Font] = Counter(line.font for line in lines)
    widths = Counter(round(line.width / 8) for line in lines)
    usual = max(widths, key=lambda width: (widths[width] + widths[width - 1]) * width**0.5)
    steps: Counter[float] = Counter()
    for index, line in enumerate(lines):
        for below in lines[index + 1 : index + 5]:
            if below.page == line.page and overlap(line, below) > 0:
                steps[round((below.baseline - line.baseline) / size, 1)] += 1
                break
    leading = max((step for step in steps if 0.9 < step < 3), key=steps.__getitem__, default=1.2)
    caption_size = min((s for s in captions if captions[s] >= captions.total() / 3), default=size)
    return BodyStyle(size, fonts.most_common(1)[0][0], max(usual, 1) * 8 + 4, leading, caption_size)


def page_style(sheet: Sheet, body: BodyStyle) -> BodyStyle:
    """Return the style of a page, which is its own in a supplement that was set in larger type."""
    sizes = [line.size for line in sheet.lines if line.text.count(" ") >= 8]
    larger = sum(size > body.size and not body.has_size(size) for size in sizes)
    if sheet.number > 2 and larger >= max(4, 0.8 * len(sizes)):
        return find_body_style([sheet])
    return body


def stack_lines(lines: list[Line], body: BodyStyle) -> list[Block]:
    """Put each line, from the top down, under the line of its size just above it."""
    stacks: list[list[Line]] = []
    active: list[list[Line]] = []
    for line in lines:
        reach = max(1.5, 1.15 * body.leading) * line.size
        active = [s for s in active[-60:] if line.baseline - s[-1].baseline < 4 * line.size]
        above = [
            stack
            for stack in active
            if 0.5 * line.size < line.baseline - stack[-1].baseline <= reach
            and overlap(stack[-1], line) > (-2 * line.size if len(stack) > 1 else 0)
            and overlap(max(stack[-3:], key=lambda other: other.width), line) > 0
            and abs(stack[-1].size - line.size) <= 0.04 * line.size
        ]
        if len(above) == 1 and not _starts_columns(above[0], line, lines):
            above[0].append(line)
        else:
            stacks.append([line])
            active.append(stacks[-1])
    return [Block(stack) for stack in stacks]


def _starts_columns(stack: list[Line], line: Line, lines: list[Line]) -> bool:
    """Whether `line` is one of several that stand side by side under the end of `stack`."""
    last = stack[-1]
    return line.width < 0.6 * last.width and any(
        abs(other.baseline - line.baseline) < 2
        and other is not line
        and overlap(other, last) > 0.25 * last.width
        for other in lines
    )


def split_paragraphs(stack: Block, body: BodyStyle) -> list[Block]:
    """Cut a stack into paragraphs and headings, and mark those that are a caption."""
    groups = [[stack.lines[0]]]
    for above, line in pairwise(stack.lines):
        if _starts_paragraph(groups[-1], above, line, stack, body):
            groups.append([])
        groups[-1].append(line)
    blocks = [Block(group) for group in groups]
    in_caption = False
    for block in blocks:
        if _opens_caption(block.lines[0], body):
            in_caption = True
        elif block.text[0].islower() or (body.leading > 1.6 and body.has_size(block.size)):
            in_caption = False  # Where all lines are far apart, none sets a caption off.
        if in_caption:
            block.role = Role.CAPTION
    return blocks


def _opens_caption(line: Line, body: BodyStyle) -> bool:
    label = names.CAPTION.match(line.text)
    if not label or label[0].endswith(":"):
        return bool(label)
    # A column can begin with the end of a sentence, as in "Table 4. On average".
    plain = body.has_size(line.size) and line.spans[0].font == body.font
    return not plain or body.has_size(body.caption_size)


def _starts_paragraph(
    group: list[Line], above: Line, line: Line, stack: Block, body: BodyStyle
) -> bool:
    room = stack.x1 - above.x1
    if len(group) == 1 and names.ABSTRACT_LABEL.fullmatch(above.text):
        return True
    if names.KEYWORDS.match(line.text) and line.text[0].isupper():
        return True
    if names.CAPTION.match(line.text) and ":" in line.text[:12]:
        return True
    if above.text.endswith("-") and above.text[-2:-1].isalnum():
        return False
    if names.EQUATION_NUMBER.fullmatch(above.text):
        return True
    number = names.NUMBERING.match(line.text)
    if number and number["arabic"] and body.font not in above.fonts | line.fonts:
        return "." in number["arabic"] or ends_sentence(above.text)
    if line.text[0].islower():
        is_caption = names.CAPTION.match(group[0].text) is not None
        return is_caption and ends_sentence(above.text) and room > 4 * line.size
    closed = ends_sentence(above.text) or above.text.endswith(":")
    if not above.fonts & line.fonts and (closed or body.font not in above.fonts):
        return True
    if above.text.isupper() != line.text.isupper() and len(group) == 1 and room > line.size:
        return True
    first_word = line.width * (len(line.text.split(" ", 1)[0]) + 1) / len(line.text)
    if room > first_word + 1.5 * line.size:
        centred = abs(above.x0 + above.x1 - line.x0 - line.x1) < 4
        return closed or not (centred or (line.font == above.font != body.font))
    if names.LIST_MARK.match(line.text):
        return closed or not (line.text[0].isalnum() or line.text[0] in "(–-")
    indented = line.x0 - above.x0 > 0.6 * line.size and not names.LIST_MARK.match(above.text)
    return closed and (indented or room > first_word)
