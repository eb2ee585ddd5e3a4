"""Between PDF coordinates and those of a page as it is seen: cropped, turned, from the top left."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pypdfium2 as pdfium

Rectangle = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Frame:
    """The visible part of a page, in PDF coordinates, turned clockwise by `rotation` degrees."""

    left: float
    bottom: float
    right: float
    top: float
    rotation: int

    @classmethod
    def of(cls, page: "pdfium.PdfPage") -> "Frame":
        """Return the frame in which a viewer shows `page`."""
        left, bottom, right, top = page.get_bbox()
        return cls(left, bottom, right, top, page.get_rotation())

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.right - self.left, self.top - self.bottom
        return (height, width) if self.rotation % 180 else (width, height)

    def from_pdf(self, x: float, y: float) -> tuple[float, float]:
        if self.rotation == 0:
            return x - self.left, self.top - y
        if self.rotation == 90:
            return y - self.bottom, x - self.left
        if self.rotation == 180:
            return self.right - x, y - self.bottom
        return self.top - y, self.right - x

    def to_pdf(self, x: float, y: float) -> tuple[float, float]:
        if self.rotation == 0:
            return self.left + x, self.top - y
        if self.rotation == 90:
            return self.left + y, self.bottom + x
        if self.rotation == 180:
            return self.right - x, self.bottom + y
        return self.right - y, self.top - x

    def convert(self, box: Rectangle, target: "Frame") -> Rectangle:
        """Return where a rectangle of this frame lies in `target`."""
        x0, y0 = target.from_pdf(*self.to_pdf(*box[:2]))
        x1, y1 = target.from_pdf(*self.to_pdf(*box[2:]))
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
