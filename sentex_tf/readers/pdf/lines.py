"""A page's spans to lines, without line numbers and never across a gutter."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, pairwise

from sentex_tf.readers.pdf.layout import Line, Span, text_of
from sentex_tf.readers.pdf.names import LABEL
from sentex_tf.readers.pdf.spelling import ACCENTS

# Distances are in ems.
_SPACE = 0.17
_TIGHT_SPACE = 0.11
_GUTTER = 0.85
_WIDE_SPACE = 3.0
_WIDEST_SPACE = 8.0


def build_lines(page: int, spans: list[Span]) -> list[Line]:
    rows = _join_pieces(_rows(_without_line_numbers(spans)))
    lines = [Line(page, part) for part in _cut_at_gutters(rows)]
    return _join_drop_capitals(sorted(lines, key=lambda line: (line.baseline, line.x0)))


def _without_line_numbers(spans: list[Span]) -> list[Span]:
    """Drop columns of rising numbers that have no text on their outer side."""
    columns: defaultdict[tuple[bool, int], list[Span]] = defaultdict(list)
    words = []
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        glued = following and not following.spaced and 0 <= following.x0 - span.x1 < 1
        if span.text.isdecimal() and len(span.text) < 6 and not glued:
            for edge, x in enumerate((span.x0, span.x1)):
                for cell in (int(x / 2), int(x / 2) + 1):
                    columns[bool(edge), cell].append(span)
        elif len(span.text) > 1:
            words.append(span)
    dropped: set[int] = set()
    for column in columns.values():
        fives = all(int(span.text) % 5 == 0 for span in column)
        if len(column) < (2 if fives else 3):
            continue
        column.sort(key=lambda span: span.baseline)
        steps = [int(b.text) - int(a.text) for a, b in pairwise(column)]
        usual = max(set(steps), key=steps.count)
        if not (0 < usual <= 10 and steps.count(usual) >= 0.7 * len(steps)):
            continue
        left, right = min(span.x0 for span in column), max(span.x1 for span in column)
        beside = [w for w in words if column[0].baseline - 2 < w.baseline < column[-1].baseline + 2]
        crossing = sum(w.x0 < right and w.x1 > left for w in beside)
        before = sum(w.x1 <= left for w in beside)
        in_margin = min(before, len(beside) - before - crossing) <= 0.02 * len(beside)
        if crossing <= len(column) // 10 and (in_margin or len(column) >= 15 or fives):
            dropped.update(map(id, column))
    return [span for span in spans if id(span) not in dropped]


def _rows(spans: list[Span]) -> list[list[Span]]:
    """Follow the order of drawing, which keeps scripts and fractions with their line."""
    rows: list[list[Span]] = []
    anchor, right = None, 0.0
    for span in spans:
        if anchor:
            last = rows[-1][-1]
            if span.text == last.text and abs(span.x0 - last.x0) < min(1, (span.x1 - span.x0) / 2):
                continue  # Printed twice to look bold.
            if span.text in ACCENTS and _place_accent(span, rows[-1]):
                continue
            em = max(anchor.size, span.size)
            gap, shift = span.x0 - right, abs(span.baseline - anchor.baseline)
            level = shift < 0.3 * em and -2 * em < gap < _WIDEST_SPACE * em
            script = shift < (0.88 if gap > -0.5 * em else 0.6) * em and -4 * em < gap < 0.7 * em
            initial = len(rows[-1]) == len(last.text) == 1 and last.size > 1.9 * span.size
            if (level or script) and not initial:
                stated = span.spaced and gap > -0.1 * em and span.text[0] not in ACCENTS
                alike = (span.font, span.size) == (last.font, last.size) and len(last.text) > 1
                span.spaced = stated or gap > (_TIGHT_SPACE if alike else _SPACE) * em
                rows[-1].append(span)
                right = max(right, span.x1)
                wordy = span.text[:2].isalpha() and not span.font.math
                if span.size > 1.1 * anchor.size or (wordy and span.size >= anchor.size):
                    anchor = span
                continue
        rows.append([span])
        anchor, right = span, span.x1
    return rows


def _place_accent(accent: Span, row: list[Span]) -> bool:
    """Put an accent that was drawn after its word in front of the letter that it stands over."""
    middle = (accent.x0 + accent.x1) / 2
    for span in row[:-12:-1]:
        if span.x0 < middle < span.x1 and abs(span.baseline - accent.baseline) < span.size:
            place = (middle - span.x0) / (span.x1 - span.x0) * len(span.text) - 0.5
            takers = "cszrneg" if accent.text in "ˇ¸˘˙" else "aeiıouyn"
            index = min(
                range(len(span.text)),
                key=lambda i: abs(i - place) + (span.text[i].lower() not in takers),
            )
            span.text = span.text[:index] + accent.text + span.text[index:]
            return True
    return False


def _join_pieces(rows: list[list[Span]]) -> list[list[Span]]:
    """Join the pieces of a line that were drawn at different times, such as one font at a time."""
    joined: list[list[Span]] = []
    by_height: defaultdict[int, list[list[Span]]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row[0].x0):
        first = row[0]
        height = round(first.baseline)
        near = (
            other for step in (0, -1, 1, 2, 3, 4, -2) for other in by_height[height + step][-1:]
        )
        for other in near:
            gap = first.x0 - other[-1].x1
            if -0.3 * first.size < gap < 0.7 * first.size and other[-1].size < 1.9 * first.size:
                first.spaced = gap > _SPACE * first.size
                other.extend(row)
                break
        else:
            joined.append(row)
            by_height[height].append(row)
    return joined


def _cut_at_gutters(rows: list[list[Span]]) -> list[list[Span]]:
    """Cut at a wide gap where text starts at the same place on the line above or below."""
    starts: defaultdict[int, list[float]] = defaultdict(list)
    gaps = []
    for row in rows:
        ends = list(accumulate((span.x1 for span in row), max))
        wide = [i for i in range(1, len(row)) if row[i].x0 - ends[i - 1] > _GUTTER * row[i].size]
        gaps.append([i for i in wide if not _follows_label(row, i)])
        for index in (0, *gaps[-1]):
            starts[round(row[index].x0)].append(row[index].baseline)

    def aligned(span: Span) -> bool:
        heights = (y for step in (-1, 0, 1) for y in starts[round(span.x0) + step])
        return any(1 < abs(y - span.baseline) < 2.6 * span.size for y in heights)

    def bridges(left: Span, right: Span) -> int:
        """Count the lines just above and below that run on where this one resumes after its gap."""
        return sum(
            any(span.x0 < right.x0 - 2 and span.x1 > right.x0 - 0.7 * right.size for span in row)
            for row in rows
            if 0.7 < abs(row[0].baseline - right.baseline) / right.size < 1.5
            and row[0].x0 < left.x1
            and row[-1].x1 > right.x0
        )

    parts = []
    for row, wide in zip(rows, gaps, strict=True):
        cuts = [
            i
            for i in wide
            if (aligned(row[i]) and bridges(row[i - 1], row[i]) < 2)
            or (_lone_gap(row, i, wide) and not bridges(row[i - 1], row[i]))
        ]
        parts += [row[start:end] for start, end in pairwise([0, *cuts, len(row)])]
    return parts


def _follows_label(row: list[Span], index: int) -> bool:
    near = row[index].x0 - row[index - 1].x1 < _WIDE_SPACE * row[index].size
    return near and index <= 3 and LABEL.fullmatch(text_of(row[:index])) is not None


def _lone_gap(row: list[Span], index: int, wide: list[int]) -> bool:
    """Justification widens all of a line's spaces; one very wide gap parts two texts."""
    gap = (row[index].x0 - row[index - 1].x1) / row[index].size
    return gap > (1.8 if len(wide) == 1 else _WIDE_SPACE)


def _join_drop_capitals(lines: list[Line]) -> list[Line]:
    for capital in [line for line in lines if len(line.text) == 1 and line.text.isupper()][:20]:
        for index, line in enumerate(lines):
            if (
                capital.size > 1.9 * line.size
                and len(line.text) > 15
                and -3 < line.x0 - capital.x1 < line.size
                and capital.y0 < line.baseline <= capital.baseline + 1
            ):
                letter = replace(capital.spans[0], size=line.size, baseline=line.baseline)
                line.spans[0].spaced = False
                lines[index] = Line(line.page, [letter, *line.spans])
                lines.remove(capital)
                break
    return lines
