"""What a page's drawing says about its text: ruled lines, pictures, and what is clipped away."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sentex_tf.readers.pdf.frame import Frame, Rectangle

_MAX_OBJECTS = 20_000  # A plot can have a million.
_MAX_DEPTH = 8
_MAX_CLIP_POINTS = 16


@dataclass(slots=True)
class Drawing:
    """A page's objects, in PDF coordinates.

    Attributes:
        hidden: The addresses of text objects that cannot be seen. A figure that was cropped out
            of another PDF brings that whole page's text with it.
    """

    strokes: list[Rectangle] = field(default_factory=list)
    hidden: set[bytes] = field(default_factory=set)
    has_picture: bool = False

    def rules(self, frame: Frame) -> list[Rectangle]:
        """Return the horizontal lines from the top down, with touching pieces joined."""
        pieces = []
        for stroke in self.strokes:
            (x0, y0), (x1, y1) = frame.from_pdf(*stroke[:2]), frame.from_pdf(*stroke[2:])
            if abs(y1 - y0) < 4 < abs(x1 - x0) < math.inf:
                pieces.append((round((y0 + y1) / 2), min(x0, x1), max(x0, x1)))
        rules: list[Rectangle] = []
        for y, x0, x1 in sorted(pieces):
            if rules and rules[-1][1] == y and x0 <= rules[-1][2] + 3:
                rules[-1] = (rules[-1][0], y, max(x1, rules[-1][2]), y)
            else:
                rules.append((x0, y, x1, y))
        return [rule for rule in rules if rule[2] - rule[0] > 80]


def read_drawing(page: pdfium.PdfPage) -> Drawing:
    drawing = Drawing()
    count = raw.FPDFPage_CountObjects(page.raw)
    top = (raw.FPDFPage_GetObject(page.raw, index) for index in range(count))
    for item, matrix, clips in islice(_walk(top, None, [], 0), _MAX_OBJECTS):
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            if matrix and (clips := clips + _clips(item, matrix)):
                left, bottom, right, upper = _bounds(item, matrix)
                y = (bottom + upper) / 2
                if any(right < c[0] or left > c[2] or not c[1] <= y <= c[3] for c in clips):
                    drawing.hidden.add(bytes(item))
        else:
            drawing.has_picture |= kind == raw.FPDF_PAGEOBJ_IMAGE
            drawing.strokes.append(_bounds(item, matrix))
    return drawing


def _walk(
    items: Iterator[Any], matrix: pdfium.PdfMatrix | None, clips: list[Rectangle], depth: int
) -> Iterator[tuple[Any, pdfium.PdfMatrix | None, list[Rectangle]]]:
    """Yield each object with the matrix and the clips of the forms that it is nested in."""
    for item in items:
        if raw.FPDFPageObj_GetType(item) != raw.FPDF_PAGEOBJ_FORM:
            yield item, matrix, clips
        elif depth < _MAX_DEPTH:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(item, own)
            inner = pdfium.PdfMatrix.from_raw(own).multiply(matrix or pdfium.PdfMatrix())
            count = raw.FPDFFormObj_CountObjects(item)
            children = (raw.FPDFFormObj_GetObject(item, index) for index in range(count))
            yield from _walk(children, inner, clips + _clips(item, matrix), depth + 1)


def _bounds(item: Any, matrix: pdfium.PdfMatrix | None) -> Rectangle:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    box = (left.value, bottom.value, right.value, top.value)
    return matrix.on_rect(*box) if matrix else box


def _clips(item: Any, matrix: pdfium.PdfMatrix | None) -> list[Rectangle]:
    clip = raw.FPDFPageObj_GetClipPath(item)
    x, y = ctypes.c_float(), ctypes.c_float()
    boxes = []
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        if 0 < count <= _MAX_CLIP_POINTS:
            points = []
            for index in range(count):
                segment = raw.FPDFClipPath_GetPathSegment(clip, path, index)
                raw.FPDFPathSegment_GetPoint(segment, x, y)
                points.append((x.value, y.value))
            xs, ys = zip(*points, strict=True)
            box = (min(xs), min(ys), max(xs), max(ys))
            boxes.append(matrix.on_rect(*box) if matrix else box)
    return boxes
