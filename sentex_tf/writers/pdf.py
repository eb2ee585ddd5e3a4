"""The user's own PDF, with highlight annotations that Zotero and other viewers can list."""

import ctypes
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from sentex_tf.document import Box, Document, Sentence
from sentex_tf.errors import InputError, SentexError, UsageError
from sentex_tf.files import atomic_path
from sentex_tf.readers.pdf.frame import Frame

if TYPE_CHECKING:
    import pypdfium2 as pdfium

# Okabe and Ito's palette, whose colours stay apart in every common kind of colour blindness.
COLOURS = {"problem": "#E69F00", "method": "#56B4E9", "both": "#CC79A7", "neither": "#009E73"}
_DEFAULT_LABELS = ("problem", "method", "both")
_STRONG, _FAINT = 0.6, 0.18


def write_highlighted_pdf(
    document: Document,
    source: Path,
    target: Path,
    only: Collection[str] | None = None,
    strong: Collection[int] | None = None,
) -> None:
    """Copy `source` to `target` with a highlight on each labelled sentence of `document`.

    Args:
        only: The labels to mark. By default all but "neither", and every sentence in `strong`.
        strong: Indexes of the sentences to mark strongly; the others are then marked faintly.

    Raises:
        UsageError: `target` is the source.
        InputError: `document` was not read from this PDF, or the PDF cannot be opened.
    """
    import pypdfium2 as pdfium

    from sentex_tf.readers.pdf.opening import damaged, open_pdf

    if target.exists() and source.exists() and target.samefile(source):
        raise UsageError(f"{target}: this would overwrite the input. Choose another path with -o.")
    if target.is_dir():
        raise UsageError(f"{target}: this is a folder. Name a file in it.")
    if not document.pages:
        raise InputError(f"{source}: only a PDF can be highlighted. Use --format html instead.")
    marks = _marks_by_page(document, only, strong)
    with open_pdf(source, str(source)) as pdf:
        if len(pdf) != len(document.pages):
            raise InputError(f"{source}: the PDF has changed since it was read. Extract it again.")
        try:
            for number, on_page in marks.items():
                page = pdf[number - 1]
                for sentence, opacity in on_page:
                    boxes = [box for box in sentence.boxes if box.page == number]
                    _highlight(page, sentence, boxes, opacity)
                page.close()
            with atomic_path(target) as draft, draft.open("wb") as file:
                pdf.save(file)
        except pdfium.PdfiumError as error:
            raise damaged(str(source)) from error
        except OSError as error:
            raise SentexError(f"{target}: {error.strerror}. Choose another path.") from error


def _marks_by_page(
    document: Document, only: Collection[str] | None, strong: Collection[int] | None
) -> dict[int, list[tuple[Sentence, float]]]:
    labels = _DEFAULT_LABELS if only is None else only
    marks = defaultdict(list)
    for index, sentence in enumerate(document.sentences):
        is_key = strong is not None and index in strong
        if sentence.label in labels or (is_key and only is None):
            for page in sorted({box.page for box in sentence.boxes}):
                marks[page].append((sentence, _STRONG if is_key or strong is None else _FAINT))
    return marks


def _highlight(
    page: "pdfium.PdfPage", sentence: Sentence, boxes: list[Box], opacity: float
) -> None:
    import pypdfium2 as pdfium
    import pypdfium2.raw as raw

    frame = Frame.of(page)
    label = sentence.label or "neither"
    annotation = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_HIGHLIGHT)
    if not annotation:
        raise pdfium.PdfiumError("The page takes no annotation.")
    red, green, blue = bytes.fromhex(COLOURS[label][1:])
    raw.FPDFAnnot_SetColor(
        annotation, raw.FPDFANNOT_COLORTYPE_Color, red, green, blue, round(255 * opacity)
    )
    points = []
    for box in boxes:
        # Viewers expect the top corners first, whatever the PDF standard says.
        corners = [frame.to_pdf(x, y) for y in (box.y0, box.y1) for x in (box.x0, box.x1)]
        quad = raw.FS_QUADPOINTSF(*(value for corner in corners for value in corner))
        raw.FPDFAnnot_AppendAttachmentPoints(annotation, quad)
        points += corners
    xs, ys = zip(*points, strict=True)
    raw.FPDFAnnot_SetRect(annotation, raw.FS_RECTF(min(xs), max(ys), max(xs), min(ys)))
    raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_PRINT)
    for key, value in {b"Contents": f"{label}: {sentence.text}", b"T": "sentex"}.items():
        encoded = ctypes.create_string_buffer((value + "\0").encode("utf-16-le", "replace"))
        raw.FPDFAnnot_SetStringValue(annotation, key, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
    raw.FPDFPage_CloseAnnot(annotation)
