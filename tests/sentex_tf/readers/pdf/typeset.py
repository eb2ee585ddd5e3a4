"""Small PDFs for tests, set line by line."""

import re
from pathlib import Path

import pypdfium2 as pdfium
from reportlab.pdfgen.canvas import Canvas

from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf

WIDTH, HEIGHT = 612, 792
ROMAN, BOLD, ITALIC = "Times-Roman", "Times-Bold", "Times-Italic"
LEFT, RIGHT = 72, 320
SAMPLE = Path(__file__).parents[4] / "data" / "sample-paper.pdf"

# A full paragraph, from which the reader learns what the body's text looks like.
FILLER = """Rivers carry sediment from the hills to the coast, and
the amount changes with the season and the weather.
Gauges measure it at a few places along each river,
but most of the small streams have no gauge at all."""
FILLER_SENTENCES = [
    "Rivers carry sediment from the hills to the coast, and the amount changes with the season "
    "and the weather.",
    "Gauges measure it at a few places along each river, but most of the small streams have no "
    "gauge at all.",
]


class Paper:
    """Text goes from the top down. `^{..}` raises, `_{..}` lowers and `*{..}` makes it bold."""

    def __init__(self, path, **options):
        self.path = path
        self.canvas = Canvas(str(path), pagesize=(WIDTH, HEIGHT), invariant=True, **options)
        self.y = 100

    def write(self, text, x=LEFT, y=None, size=10, font=ROMAN, leading=1.2, skip=0):
        self.y = self.y + skip if y is None else y
        for line in text.split("\n"):
            left = x
            for mark, inside, plain in re.findall(r"([_^*])\{(.*?)\}|((?:(?![_^*]\{).)+)", line):
                face = BOLD if mark == "*" else font
                scaled = size * (0.7 if mark in ("^", "_") else 1)
                rise = {"^": 0.35, "_": -0.2}.get(mark, 0) * size
                self.canvas.setFont(face, scaled)
                self.canvas.drawString(left, HEIGHT - self.y + rise, inside + plain)
                left += self.canvas.stringWidth(inside + plain, face, scaled)
            self.y += size * leading
        return self

    def heading(self, text, size=12, font=BOLD, **place):
        self.write(text, size=size, font=font, skip=10, **place)
        self.y += 3
        return self

    def rule(self, x0, x1):
        self.canvas.line(x0, HEIGHT - self.y + 6, x1, HEIGHT - self.y + 6)
        self.y += 6
        return self

    def new_page(self):
        self.canvas.showPage()
        self.y = 100
        return self

    def save(self):
        self.canvas.save()
        return self.path

    def read(self):
        return read_pdf(self.save(), ReadOptions())

    def sentences(self):
        """Return the text of the sentences, other than the filler's."""
        return [s.text for s in self.read().sentences if s.text not in FILLER_SENTENCES]


def turned(path, rotation):
    """Return a copy whose first page is cropped unevenly and turned."""
    copy = path.with_name(f"turned-{path.name}")
    with pdfium.PdfDocument(path) as pdf:
        page = pdf[0]
        page.set_cropbox(30, 200, 500, 750)
        page.set_rotation(rotation)
        pdf.save(copy)
    return copy
