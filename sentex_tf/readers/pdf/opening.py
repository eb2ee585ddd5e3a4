"""Opening a PDF, with one clear error for each way in which that fails."""

import os
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sentex_tf.errors import InputError


def open_pdf(path: Path, name: str) -> pdfium.PdfDocument:
    """Open `path`, which messages call `name`. The caller closes it."""
    try:
        with path.open("rb") as file:
            head = file.read(1024)
            file.seek(max(0, file.seek(0, os.SEEK_END) - 1024))
            complete = b"%%EOF" in file.read()
        if not head:
            raise InputError(f"{name}: the file is empty. Download it again.")
        if b"%PDF" not in head:
            raise InputError(f"{name}: not a PDF, perhaps a saved web page. Download it again.")
        pdf = pdfium.PdfDocument(path)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check the path.") from error
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                f"{name}: the PDF is encrypted. Open it with its password and save a copy without."
            ) from error
        raise damaged(name) from error
    # PDFium opens what it can of an interrupted download, which would pass for a short paper.
    if not (complete or raw.FPDF_DocumentHasValidCrossReferenceTable(pdf.raw)):
        pdf.close()
        raise damaged(name)
    return pdf


def damaged(name: str) -> InputError:
    return InputError(f"{name}: the PDF is damaged or cut short. Download it again.")
