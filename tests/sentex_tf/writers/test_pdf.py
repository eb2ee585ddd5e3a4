import ctypes
from dataclasses import replace

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
import pytest

from sentex_tf.errors import InputError, SentexError, UsageError
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf
from sentex_tf.writers.pdf import write_highlighted_pdf
from tests.sentex_tf.readers.pdf.typeset import FILLER, SAMPLE, Paper, turned

LABELS = ["problem", "method", "both", "neither"]


def labelled(path):
    document = read_pdf(path, ReadOptions())
    pairs = zip(document.sentences, LABELS, strict=True)
    return replace(document, sentences=tuple(replace(s, label=label) for s, label in pairs))


@pytest.fixture
def source(tmp_path):
    paper = Paper(tmp_path / "paper.pdf")
    paper.canvas.textAnnotation("My own note", Rect=(400, 300, 420, 320))
    paper.write(FILLER + "\nWe fit a naïve model. It runs on one page and").new_page()
    return paper.write("ends on the next.").save()


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out" / "marked.pdf"


def annotations(path, subtype=raw.FPDF_ANNOT_HIGHLIGHT):
    found = []
    with pdfium.PdfDocument(path) as pdf:
        for number, page in enumerate(pdf, 1):
            for index in range(raw.FPDFPage_GetAnnotCount(page)):
                item = raw.FPDFPage_GetAnnot(page, index)
                text = (ctypes.c_ushort * 1000)()
                size = raw.FPDFAnnot_GetStringValue(item, b"Contents", text, 2000)
                colour = [ctypes.c_uint() for _ in range(4)]
                raw.FPDFAnnot_GetColor(item, raw.FPDFANNOT_COLORTYPE_Color, *colour)
                if raw.FPDFAnnot_GetSubtype(item) == subtype:
                    found.append(
                        {
                            "page": number,
                            "text": bytes(text)[: size - 2].decode("utf-16-le"),
                            "colour": bytes(part.value for part in colour[:3]).hex(),
                            "alpha": colour[3].value,
                            "lines": raw.FPDFAnnot_CountAttachmentPoints(item),
                        }
                    )
                raw.FPDFPage_CloseAnnot(item)
    return found


def test_each_sentence_gets_an_annotation_with_its_label_and_text(source, target):
    document, original = labelled(source), source.read_bytes()
    write_highlighted_pdf(document, source, target)
    marks = annotations(target)
    assert [m["text"] for m in marks] == [f"{s.label}: {s.text}" for s in document.sentences[:3]]
    assert [m["colour"] for m in marks] == ["e69f00", "56b4e9", "cc79a7"]
    assert [m["lines"] for m in marks] == [2, 2, 1]
    assert [note["text"] for note in annotations(target, raw.FPDF_ANNOT_TEXT)] == ["My own note"]
    assert source.read_bytes() == original
    assert read_pdf(target, ReadOptions()).text == document.text


def test_strong_sentences_stand_out_on_every_page_that_they_are_on(source, target):
    write_highlighted_pdf(labelled(source), source, target, strong=[0, 3])
    problem, method, both, *neither = annotations(target)
    assert [(m["page"], m["colour"]) for m in neither] == [(1, "009e73"), (2, "009e73")]
    assert problem["alpha"] == neither[0]["alpha"] > method["alpha"] == both["alpha"] > 0


def test_only_filters_strong_sentences_too(source, target):
    write_highlighted_pdf(labelled(source), source, target, only=["method"], strong=[0, 3])
    assert [m["text"].split(":")[0] for m in annotations(target)] == ["method"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_colour_lands_on_the_text_of_a_turned_and_cropped_page(tmp_path, target, rotation):
    source = turned(Paper(tmp_path / "a.pdf").write(f"{FILLER}\n{FILLER}").save(), rotation)
    write_highlighted_pdf(labelled(source), source, target, only=LABELS)
    with pdfium.PdfDocument(target) as pdf:
        pixels = pdf[0].render().to_numpy()[..., :3].astype(int)
    ink, colour = np.argwhere(pixels.max(axis=2) < 100), np.argwhere(np.ptp(pixels, axis=2) > 30)
    assert np.allclose(ink.min(axis=0), colour.min(axis=0), atol=4)
    assert np.allclose(ink.max(axis=0), colour.max(axis=0), atol=4)


def test_the_source_is_never_overwritten_even_through_a_link(source, tmp_path):
    link = tmp_path / "link.pdf"
    link.symlink_to(source)
    for target in (source, link):
        with pytest.raises(UsageError, match="overwrite"):
            write_highlighted_pdf(labelled(source), source, target)


def test_a_failed_write_keeps_the_earlier_file(source, tmp_path, monkeypatch):
    def fail(self, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    target = tmp_path / "marked.pdf"
    target.write_bytes(b"earlier")
    monkeypatch.setattr(pdfium.PdfDocument, "save", fail)
    with pytest.raises(SentexError, match="No space"):
        write_highlighted_pdf(labelled(source), source, target)
    assert target.read_bytes() == b"earlier"
    assert sorted(tmp_path.iterdir()) == [target, source]


def test_a_document_from_another_file_is_refused(source, target):
    document = labelled(source)
    with pytest.raises(InputError, match="changed"):
        write_highlighted_pdf(replace(document, pages=document.pages[:1]), SAMPLE, target)
    with pytest.raises(InputError, match="only a PDF"):
        write_highlighted_pdf(replace(document, pages=()), source, target)
    assert not target.exists()
