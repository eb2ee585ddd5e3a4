"""What PDFium knows of a page: its characters, gathered into spans."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sentex_tf.readers.pdf.frame import Frame
from sentex_tf.readers.pdf.layout import Font, Span

_BOLD = re.compile(r"bold|black|heavy|demi|semib|-medi(?!um)|(cm|sf)s*bx|cmb\d|\.BI?$|-bd", re.I)
_BOLD_SUFFIX = re.compile(r"[a-z\d]T?BI?$|-S?BI?$")
_ITALIC = re.compile(r"(?i:ital|obli|(cm|sf)(bx)?(ti|sl))|It$|[.-]B?I$|[a-z]TB?I$")
_MATH = re.compile(r"math|symbol|^cm(mi|sy|ex|bsy)|^ms[ab]m|^r?[tp]x(mi|sy|ex)|^mt(mi|sy|ex)", re.I)
_RECOGNISED = Font("OCR", invisible=True)
_ITALIC_FLAG = 1 << 6
_LINE_END_HYPHENS = (0x02, 0xFFFE)
_SPACES = frozenset([0x09, 0x20, 0xA0, 0x202F, 0x3000, *range(0x2000, 0x200B)])
_INVISIBLE = frozenset([0x0A, 0x0D, 0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF])


def read_spans(page: pdfium.PdfPage, shown: Frame, hidden: set[bytes]) -> tuple[list[Span], Frame]:
    """Return the spans that run in the page's main direction, and the frame that has them upright.

    Text in other directions is a stamp, a watermark or the label of an axis.
    """
    textpage = page.get_textpage()
    handle = textpage.raw
    frames = {turn: replace(shown, rotation=turn) for turn in (0, 90, 180, 270)}
    spans: defaultdict[int, list[Span]] = defaultdict(list)
    weight: Counter[int] = Counter()
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    styled = b""
    for first, last, text, spaced, owner in _runs(handle, textpage.count_chars()):
        if owner in hidden:
            continue
        if owner != styled:
            styled = owner
            font, size, turn = _style(handle, first)
        if turn is None:
            continue
        frame = frames[turn]
        raw.FPDFText_GetCharOrigin(handle, first, x, y)
        if not (frame.left <= x.value <= frame.right and frame.bottom <= y.value <= frame.top):
            continue
        x0, baseline = frame.from_pdf(x.value, y.value)
        raw.FPDFText_GetLooseCharBox(handle, last, box)
        x1 = max(x0, frame.from_pdf(box.left, box.top)[0], frame.from_pdf(box.right, box.bottom)[0])
        actual = size
        if size < 2:  # Bitmap fonts give no usable size.
            actual = round(abs(box.top - box.bottom if turn % 180 == 0 else box.right - box.left))
        if actual >= 2 and math.isfinite(x1):
            spans[turn].append(Span(text, x0, x1, baseline, actual, font, spaced, first))
            weight[turn] += len(text)
    textpage.close()
    # A table on its side can outweigh the column of prose next to it.
    weight[shown.rotation] *= 3
    turn = max(weight, key=weight.__getitem__)
    return spans[turn], frames[turn]


def _runs(handle: object, count: int) -> list[tuple[int, int, str, bool, bytes]]:
    """Cut the characters at spaces and between text objects, which each have one style."""
    runs = []
    unicode_at, object_at = raw.FPDFText_GetUnicode, raw.FPDFText_GetTextObject
    characters: list[str] = []
    owner = b""
    spaced = False
    for index in range(count + 1):
        code = unicode_at(handle, index) if index < count else 0x20
        blank = code in _SPACES or code in _INVISIBLE
        current = owner if blank else bytes(object_at(handle, index))
        if characters and (blank or current != owner):
            runs.append((index - len(characters), index - 1, _clean(characters), spaced, owner))
            characters = []
            spaced = False
        owner = current
        if blank:
            spaced = spaced or code in _SPACES
        else:
            characters.append("-" if code in _LINE_END_HYPHENS else chr(min(code, 0x10FFFF)))
    return runs


def _clean(characters: list[str]) -> str:
    text = "".join(characters)
    if text.isascii():
        return text
    # PDFium hands over the letters of mathematical alphabets as two UTF-16 halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _style(handle: object, index: int) -> tuple[Font, float, int | None]:
    """Return font, size, and the page rotation that sets the text upright, if any does."""
    name, flags, matrix = ctypes.create_string_buffer(128), ctypes.c_int(), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    font = _font(name.value, flags.value, raw.FPDFText_GetFontWeight(handle, index))
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, index))
    if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        font = _RECOGNISED
    scale = math.hypot(matrix.a, matrix.b)
    size = raw.FPDFText_GetFontSize(handle, index)
    if not (scale and math.isfinite(scale * size * matrix.c * matrix.d)):
        return font, 0, None
    angle = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
    size = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / scale
    turn = round(angle / 90) * 90
    return font, round(size, 1), turn % 360 if abs(angle - turn) < 5 else None


@lru_cache(maxsize=1024)
def _font(raw_name: bytes, flags: int, weight: int) -> Font:
    # Subsets of one font differ in a prefix, and in some publishers' files in a suffix too.
    name = re.sub(r"^[A-Z]{6}\+|^[A-Z][a-z]{5}(?=Adv)|\+\w\w$", "", raw_name.decode("latin-1"))
    return Font(
        name,
        bold=bool(_BOLD.search(name) or _BOLD_SUFFIX.search(name)) or 600 <= weight <= 1000,
        italic=bool(flags & _ITALIC_FLAG or _ITALIC.search(name)),
        math=bool(_MATH.search(name)),
    )
