import random

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf
from sentex_tf.readers.pdf.parse import parse
from tests.sentex_tf.readers.pdf.typeset import (
    BOLD,
    FILLER,
    FILLER_SENTENCES,
    HEIGHT,
    ITALIC,
    ROMAN,
    SAMPLE,
    WIDTH,
    Paper,
)


def refusal(path, **options):
    with pytest.raises(InputError) as caught:
        read_pdf(path, ReadOptions(**options))
    message = str(caught.value)
    assert message.startswith(f"{path}: ") and "\n" not in message
    return message


def add_picture(paper):
    paper.canvas.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 0, 0, WIDTH, HEIGHT)
    return paper


@pytest.mark.parametrize("cover", [False, True])
def test_a_scan_is_sent_to_ocr_despite_a_stamp_or_a_typed_cover(paper, cover):
    if cover:
        paper.write(FILLER).new_page()
    for _ in range(3):
        add_picture(paper).write("Lent by the library.", y=770).new_page()
    message = refusal(paper.save())
    assert "scanned" in message and "OCR" in message


def test_a_scan_with_an_ocr_layer_of_uneven_sizes_is_read(paper):
    text = add_picture(paper).canvas.beginText()
    text.setTextRenderMode(3)
    for row, (line, size) in enumerate(zip(FILLER.split("\n"), (10, 11, 9, 10), strict=True)):
        text.setFont(ROMAN, size)
        text.setTextOrigin(72, 500 - 12 * row)
        text.textOut(line)
    paper.canvas.drawText(text)
    assert [s.text for s in paper.read().sentences] == FILLER_SENTENCES


def test_an_encrypted_file(tmp_path):
    path = Paper(tmp_path / "locked.pdf", encrypt="secret").write(FILLER).save()
    assert "encrypted" in refusal(path)


@pytest.mark.parametrize("shift", [1, 3, -64])
def test_garbled_fonts(paper, shift):
    text = "".join(chr(33 + (ord(c) + shift - 33) % 94) if c.isalpha() else c for c in FILLER)
    assert "garbled" in refusal(paper.write(text).write(text).save())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Sign in</html>", "not a PDF"),
        (b"%PDF-1.7\nnothing more", "damaged"),
        (SAMPLE.read_bytes()[:5000], "damaged"),
    ],
    ids=["empty", "web page", "header only", "cut short"],
)
def test_a_failed_download(tmp_path, content, cause):
    path = tmp_path / "paper.pdf"
    path.write_bytes(content)
    assert cause in refusal(path)


def test_a_missing_file(tmp_path):
    assert "no such file" in refusal(tmp_path / "absent.pdf")


def test_a_blank_file(paper):
    assert "no text" in refusal(paper.new_page().save())


def test_a_file_without_prose(paper):
    assert "no running text" in refusal(paper.write("12.5\n13.1\n9.8").save())


def test_limits_name_their_flags():
    assert "--max-pages" in refusal(SAMPLE, max_pages=1)
    assert "--max-file-mb" in refusal(SAMPLE, max_file_mb=0.001)


def check_error_or_document(path):
    """Parse in this process, where no net catches an unexpected exception."""
    try:
        document = parse(path, path.name, ReadOptions())
    except InputError:
        return
    assert document.sentences
    for sentence in document.sentences:
        assert sentence.boxes and document.text[sentence.start : sentence.end] == sentence.text
        for box in sentence.boxes:
            page = document.pages[box.page - 1]
            assert 0 <= box.x0 <= box.x1 <= page.width and 0 <= box.y0 <= box.y1 <= page.height


@pytest.mark.parametrize("seed", range(4))
def test_truncated_or_scrambled_files_give_an_error_or_a_document(tmp_path, seed):
    chance = random.Random(seed)
    plain = Paper(tmp_path / "plain.pdf", pageCompression=0).heading("Abstract").write(FILLER)
    originals = [SAMPLE.read_bytes(), plain.new_page().write(FILLER).save().read_bytes()]
    path = tmp_path / "broken.pdf"
    for _ in range(12):
        data = bytearray(chance.choice(originals))
        if chance.random() < 0.3:
            del data[chance.randrange(len(data)) :]
        else:
            for _ in range(chance.choice([1, 5, 50])):
                data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data)
        try:
            assert read_pdf(path, ReadOptions(pdf_timeout=20)).sentences
        except InputError as error:
            assert "layout" not in str(error) and "progress" not in str(error)


ODDMENTS = """Abstract|Abstract:|Methods:|References|Keywords:|1 Introduction|A|12|-|•|:|^{1}|fi|¨
|*{Data.} We|x = y (1)|Figure 1:|mea-|II. A|2.1 B|Summary|Funding"""
PIECES = [FILLER, *FILLER.split("\n"), *ODDMENTS.split("|")]


@pytest.mark.parametrize("seed", range(4))
def test_any_layout_gives_an_error_or_a_document(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(12):
        paper = Paper(tmp_path / "random.pdf")
        for _ in range(chance.randrange(1, 40)):
            paper.write(
                chance.choice([" ", "", "\n"]).join(
                    chance.choices(PIECES, k=chance.choice([1, 2]))
                ),
                x=chance.choice([72, 72, 82, 320, chance.uniform(-20, 620)]),
                y=chance.choice([None, None, None, chance.uniform(0, 800)]),
                size=chance.choice([10, 10, 10, 1, 7, 12, 30]),
                font=chance.choice([ROMAN, ROMAN, BOLD, ITALIC]),
            )
            if chance.random() < 0.05:
                paper.new_page()
        check_error_or_document(paper.save())
