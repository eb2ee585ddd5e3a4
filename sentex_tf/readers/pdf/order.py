"""The reading order of a page's blocks: columns left to right, between what spans them."""

from sentex_tf.readers.pdf.layout import Block

_MAX_DEPTH = 40


def reading_order(blocks: list[Block], depth: int = 0) -> list[Block]:
    if len(blocks) < 2 or depth > _MAX_DEPTH:
        return sorted(blocks, key=lambda block: (block.y0, block.x0))
    parts = _regions(_bands(blocks))
    if len(parts) == 1:
        parts = _columns(blocks)
    if len(parts) == 1:
        # Nothing parts them cleanly, so the order in which they were drawn is the best guide.
        return sorted(blocks, key=_drawn)
    return [block for part in parts for block in reading_order(part, depth + 1)]


def _columns(blocks: list[Block]) -> list[list[Block]]:
    columns: list[list[Block]] = []
    right = float("-inf")
    for block in sorted(blocks, key=lambda block: block.x0):
        if block.x0 > right:
            columns.append([])
        columns[-1].append(block)
        right = max(right, block.x1)
    return columns


def _bands(blocks: list[Block]) -> list[list[Block]]:
    bands: list[list[Block]] = []
    bottom = float("-inf")
    for block in sorted(blocks, key=lambda block: block.y0):
        if block.y0 > bottom:
            bands.append([])
        bands[-1].append(block)
        bottom = max(bottom, block.y1)
    return bands


def _regions(bands: list[list[Block]]) -> list[list[Block]]:
    """Grow the tallest band with columns up and down, for as long as its gutter stays open.

    Paragraphs often end at the same height in both columns, which must not cut the page in two.
    """
    split = [index for index, band in enumerate(bands) if len(_columns(band)) > 1]
    if not split:
        return bands
    first = last = max(split, key=lambda index: sum(len(block.text) for block in bands[index]))
    region = bands[first]
    while first > 0 and _share_columns(bands[first - 1], region):
        first -= 1
        region = bands[first] + region
    while last + 1 < len(bands) and _share_columns(region, bands[last + 1]):
        last += 1
        region = region + bands[last]
    above = [block for band in bands[:first] for block in band]
    below = [block for band in bands[last + 1 :] for block in band]
    return [part for part in (above, region, below) if part]


def _share_columns(upper: list[Block], lower: list[Block]) -> bool:
    columns = _columns(upper + lower)
    if len(columns) < 2:
        return False
    if any(len(_columns(column)) < _main_columns(column, upper, lower) for column in columns):
        return False
    # Columns that end level, with a wide gap before what is drawn next, are a part of their own.
    gap = min(block.y0 for block in lower) - max(block.y1 for block in upper)
    finished = len(_columns(upper)) > 1 and max(map(_drawn, upper)) < min(map(_drawn, lower))
    return not (finished and gap > 2 * lower[0].size)


def _main_columns(column: list[Block], upper: list[Block], lower: list[Block]) -> int:
    """Count the columns of running text that either part has within `column`."""
    members = set(column)
    return max(
        len(_columns([block for block in part if block in members and block.word_count > 30]))
        for part in (upper, lower)
    )


def _drawn(block: Block) -> int:
    return block.lines[0].spans[0].index
