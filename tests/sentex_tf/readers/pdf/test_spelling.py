import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from sentex_tf.readers.pdf.spelling import Vocabulary, clean
from tests.sentex_tf.readers.pdf.typeset import FILLER


def test_hyphens_at_line_ends(paper):
    paper.write("We mea-\nsure IL-\n6 with a graph-\nbased model on pre- and post-test data.")
    assert paper.sentences() == [
        "We measure IL-6 with a graph-based model on pre- and post-test data."
    ]


@pytest.mark.parametrize(
    ("left", "right", "elsewhere", "expected"),
    [
        ("pre-", "training", "the pre-training step", "pre-training"),
        ("pre-", "training", "the pretraining step", "pretraining"),
        ("pre-", "and", "", "pre- and"),
        ("thous-", "and", "a thousand", "thousand"),
        ("with-", "out", "with it and out", "without"),
        ("image-", "text", "an image and a text", "image-text"),
        ("state-of-", "the-art", "", "state-of-the-art"),
        ("automatically-", "detected", "", "automatically-detected"),
        ("widely-", "used", "", "widely-used"),
        ("analy-", "zing", "", "analyzing"),
        ("copoly-", "merized", "", "copolymerized"),
        ("non-", "English", "", "non-English"),
        ("Sci-", "BERT", "we use SciBERT", "SciBERT"),
        ("mea\u00ad", "sure", "", "measure"),
        ("10–", "20", "", "10–20"),
    ],
)
def test_the_rest_of_the_paper_decides_a_hyphen(left, right, elsewhere, expected):
    assert "".join(Vocabulary([elsewhere]).join_lines(left, right)) + right == expected


def test_ligatures_are_mended_but_words_stay_apart(paper):
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    paper.write(
        FILLER + "\nIt is di ffi cult to ﬁt the /uniFB02ow; the proof is short.", font="Vera"
    )
    paper.write("We fi nd an e ff ect of the cuto ff in the fl ow.", font="Vera")
    assert paper.sentences() == [
        "It is difficult to fit the flow; the proof is short.",
        "We find an effect of the cutoff in the flow.",
    ]


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [("na¨ıve", "naïve"), ("caf´e", "café"), ("e\x1bect", "effect"), ("𝑥", "x"), ("m²", "m²")],
)
def test_glyphs_become_ordinary_letters(drawn, expected):
    assert clean(drawn) == expected
