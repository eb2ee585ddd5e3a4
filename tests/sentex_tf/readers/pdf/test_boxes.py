import numpy as np
import pypdfium2 as pdfium
import pytest

from sentex_tf.document import Page
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf
from tests.sentex_tf.readers.pdf.typeset import FILLER, HEIGHT, LEFT, ROMAN, WIDTH, turned


def test_a_sentence_across_pages_has_a_box_for_each_line(paper):
    paper.write(FILLER + "\nIt rains. We extend prior work (Ito 2020;", y=652).new_page()
    document = paper.write("Roy 2021) to audio.").read()
    sentence = document.sentences[-1]
    first, second = sentence.boxes
    assert sentence.text == "We extend prior work (Ito 2020; Roy 2021) to audio."
    assert document.pages == (Page(WIDTH, HEIGHT),) * 2
    assert (first.page, second.page) == (1, 2)
    assert first.x0 == pytest.approx(
        LEFT + paper.canvas.stringWidth("It rains. ", ROMAN, 10), abs=1
    )
    assert first.y0 < 700 < first.y1 and second.y0 < 100 < second.y1


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_cover_the_ink_of_a_turned_and_cropped_page(paper, rotation):
    path = turned(paper.write(FILLER).save(), rotation)
    document = read_pdf(path, ReadOptions())
    with pdfium.PdfDocument(path) as pdf:
        ink = pdf[0].render(grayscale=True).to_numpy().squeeze() < 128
    covered = np.zeros_like(ink)
    for box in (box for sentence in document.sentences for box in sentence.boxes):
        covered[int(box.y0) : int(box.y1) + 1, int(box.x0) : int(box.x1) + 1] = True
    assert ink.shape == (document.pages[0].height, document.pages[0].width)
    assert (ink & covered).sum() > 0.99 * ink.sum()
    assert covered.sum() < 1.2 * 4 * 11 * 220


def test_text_outside_the_crop_box_is_left_out(paper):
    path = turned(paper.write(FILLER).write("Proof for the printer only.", y=15).save(), 0)
    assert "printer" not in read_pdf(path, ReadOptions()).text
