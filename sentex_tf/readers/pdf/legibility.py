"""Refusing a file whose text is missing or rubbish, before it passes for an empty paper."""

import re
import unicodedata

from sentex_tf.errors import InputError
from sentex_tf.readers.pdf.layout import Sheet

OCR_ADVICE = "Add a text layer with OCR, for example with ocrmypdf"
_LATIN_WORD = re.compile(r"[A-Za-z]{4,}")
_VOWEL = re.compile(r"[aeiouy]", re.I)


def is_bare(sheet: Sheet) -> bool:
    """Whether a page has no more text than a library's stamp on a scan."""
    return sum(len(line.text) for line in sheet.lines) < 200


def check_legible(name: str, sheets: list[Sheet], pictured: set[int]) -> None:
    """Raise if the paper is a scan or its fonts are garbled. `pictured` pages hold an image."""
    scans = sum(sheet.number in pictured and is_bare(sheet) for sheet in sheets)
    # A scan can have a typed cover sheet, and a manuscript many pages of figures.
    if scans > len(sheets) / 2 and len(sheets) - scans <= max(1, len(sheets) // 5):
        raise InputError(f"{name}: the pages are scanned pictures without text. {OCR_ADVICE}.")
    texts = [" ".join(line.text for line in sheet.lines) for sheet in sheets]
    if not any(texts):
        raise InputError(
            f"{name}: the pages hold no text; they are blank, damaged or drawn as shapes. "
            f"{OCR_ADVICE}."
        )
    if sum(len(text) for text in texts if _is_garbled(text)) > sum(map(len, texts)) / 2:
        raise InputError(
            f"{name}: the text is garbled, as its fonts do not say which letters they draw. "
            f"{OCR_ADVICE} --force-ocr."
        )


def _is_garbled(text: str) -> bool:
    text = text[:3000]
    visible = text.replace(" ", "")
    unmapped = sum(c == "\ufffd" or unicodedata.category(c)[0] == "C" for c in visible)
    if unmapped > 0.2 * len(visible):
        return True
    if len(visible) < 100:
        return False
    symbols = sum(not c.isalnum() and c not in ".,()-–±%" for c in visible)
    words = _LATIN_WORD.findall(text)
    # Letters in the wrong places leave many words without a vowel.
    unspeakable = sum(not _VOWEL.search(word) for word in words)
    return symbols > 0.35 * len(visible) or (len(words) > 15 and unspeakable > 0.2 * len(words))
