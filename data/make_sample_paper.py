"""Typeset the invented paper that `make demo` reads: python data/make_sample_paper.py"""

from pathlib import Path

from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    FrameBreak,
    KeepTogether,
    NextPageTemplate,
    PageTemplate,
    Paragraph,
    Table,
)

TITLE = "Layout-Aware Tagging of Named Entities in Noisy Historical Newspapers"
NOTICE = "An invented paper, written as sample input for sentex. Its data and results are not real."
ABSTRACT = """Named entity recognition makes large newspaper archives searchable by person and
place. However, existing taggers perform poorly on historical text, because optical character
recognition corrupts the very words that they need to identify. We propose a layout-aware tagger
that combines a character-level encoder with a graph attention network over neighbouring text
regions. The model is trained with a consistency loss on pairs of clean and synthetically
corrupted sentences. On a corpus of 4,200 newspaper pages, it raises F1 from 71.4 to 79.8."""

# A heading starts with "#", and a blank line ends a paragraph.
BODY = """
# 1 Introduction

Libraries have digitised millions of newspaper pages over the last two decades. Historians use
these collections to follow people, firms and places through time, and most of their queries
contain a name [1]. Named entity recognition (NER) is therefore a central step in making an
archive useful.

Pretrained language models have brought NER on modern news close to human accuracy. Unfortunately,
their performance drops sharply on text produced by optical character recognition (OCR). A single
misread letter splits a familiar name into rare word pieces, and the tagger then fails to recognise
it. Correcting the text first is expensive and often replaces unusual names with common words [2].

A second difficulty is that current systems treat each sentence in isolation and ignore the layout
of the page. A name that is illegible in one column is often printed clearly in the headline above
it. Little is known about how such evidence can be exploited without costly manual annotation.

In this paper, we aim to recognise entities reliably in noisy newspapers without correcting the
text. To this end, we introduce a tagger that shares information between neighbouring regions of a
page through graph attention. We also present a simple training scheme that needs no labelled
historical data.

# 2 Method

## 2.1 Encoding noisy words

We encode each word with a character-level convolutional network and add the result to its word
piece embeddings. A pretrained transformer with six layers then reads the sentence. Finally, a
conditional random field predicts the sequence of entity tags.

## 2.2 Attention over the page

We represent a page as a graph whose nodes are headlines, paragraphs and captions. Two nodes are
linked if they are adjacent on the page or share a word within an edit distance of two. We apply
two layers of graph attention to this structure, so that a damaged mention can borrow evidence
from a legible one. A learned gate decides for each word how much of this context to use.

## 2.3 Consistency training

To avoid the need for labelled historical text, we generate noisy copies of modern sentences with
a character confusion model. The confusion probabilities are estimated by aligning the output of
two OCR engines on unlabelled pages. We then minimise the Kullback-Leibler divergence between the
predictions for each clean sentence and its corrupted copy, together with the usual tagging loss.

# 3 Experiments

## 3.1 Data and settings

The test corpus holds 4,200 pages printed between 1850 and 1920. It contains 61,000 mentions of
people, places and organisations. The character error rate ranges from 2% on the cleanest pages to
19% on the worst.

We compare our model with a fine-tuned transformer and with a pipeline that corrects the text
before tagging it. All models are trained for ten epochs with the Adam optimiser and a batch size
of 32. We report the mean F1 of five runs.

## 3.2 Results

Table 1 shows the main results. The full model reaches an F1 of 79.8, which is 8.4 points above
the fine-tuned transformer. The gain is largest on the noisiest pages, where it amounts to 13.1
points. Correcting the text first helps much less and doubles the running time.

TABLE

Both components contribute to the result. Without graph attention, F1 falls by 3.5 points, and
without consistency training it falls by 4.2. On clean modern news, all systems score within half
a point of each other.

## 3.3 Remaining errors

Advertisements remain a challenge, since their decorative type defeats both OCR engines. The model
also confuses firms with the people after whom they are named. These two cases account for almost
half of the errors in a sample of 300.

# 4 Related Work

Earlier studies measured the effect of OCR quality on retrieval and tagging [1]. Others trained
sequence-to-sequence models to repair the text [2]. Layout has mostly been used for forms and
receipts, whose structure is far more regular than that of a newspaper [3].

# 5 Conclusion

We presented a layout-aware tagger that addresses the problem of OCR noise in historical
newspapers by combining graph attention with consistency training. It outperforms text correction
at half the cost. One limitation is that the approach depends on accurate page segmentation, which
is not available for every archive. In future work, we plan to extend it to handwritten letters.

# References
"""
RESULTS = [
    ["System", "All", "Noisiest"],
    ["Fine-tuned transformer", "71.4", "58.2"],
    ["Correction, then tagging", "73.9", "62.0"],
    ["Ours, no graph attention", "76.3", "66.1"],
    ["Ours, no consistency loss", "75.6", "64.4"],
    ["Ours", "79.8", "71.3"],
]
REFERENCES = [
    "[1] How readers search a newspaper archive, and what OCR errors hide. An invented reference.",
    "[2] Repairing scanned text with sequence-to-sequence models. An invented reference.",
    "[3] Reading forms and receipts with two-dimensional attention. An invented reference.",
]

MARGIN, GUTTER, HEAD = 70, 18, 95
TEXT = ParagraphStyle("text", fontName="Times-Roman", fontSize=11, leading=13.6)
PROSE = ParagraphStyle("prose", TEXT, alignment=TA_JUSTIFY)
INDENTED = ParagraphStyle("indented", PROSE, firstLineIndent=11)
SMALL = ParagraphStyle("small", PROSE, fontSize=10, leading=12, spaceAfter=6)
SUBHEADING = ParagraphStyle(
    "subheading", TEXT, fontName="Times-Bold", spaceBefore=9, spaceAfter=5, keepWithNext=True
)
HEADING = ParagraphStyle("heading", SUBHEADING, fontSize=12, spaceBefore=13, spaceAfter=7)


def story() -> list[Flowable]:
    title = ParagraphStyle("title", HEADING, fontSize=16, leading=20, alignment=TA_CENTER)
    notice = ParagraphStyle("notice", SMALL, fontName="Times-Italic", alignment=TA_CENTER)
    parts = [
        NextPageTemplate("later"),
        Paragraph(TITLE, title),
        Paragraph(NOTICE, notice),
        FrameBreak(),
        Paragraph("Abstract", ParagraphStyle("label", HEADING, alignment=TA_CENTER)),
        Paragraph(ABSTRACT, ParagraphStyle("abstract", SMALL, leftIndent=15, rightIndent=15)),
    ]
    style = PROSE
    for text in BODY.strip().split("\n\n"):
        if text.startswith("#"):
            parts.append(Paragraph(text.lstrip("# "), SUBHEADING if "##" in text else HEADING))
        else:
            parts.append(results_table() if text == "TABLE" else Paragraph(text, style))
        style = PROSE if text.startswith("#") else INDENTED
    return parts + [Paragraph(reference, SMALL) for reference in REFERENCES]


def results_table() -> Flowable:
    look = [
        ("FONT", (0, 0), (-1, -1), "Times-Roman", 10),
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("LINEABOVE", (0, 0), (-1, 1), 0.6, "black"),
        ("LINEBELOW", (0, -1), (-1, -1), 0.6, "black"),
    ]
    caption = Paragraph("Table 1: F1 on all pages and on the noisiest fifth of them.", SMALL)
    return KeepTogether([Table(RESULTS, style=look, spaceBefore=12, spaceAfter=8), caption])


def footer(canvas: Canvas, document: BaseDocTemplate) -> None:
    canvas.setFont("Times-Roman", 9)
    canvas.drawString(MARGIN, 40, "Invented sample paper")
    canvas.drawRightString(A4[0] - MARGIN, 40, str(document.page))


def columns(height: float) -> list[Frame]:
    width = (A4[0] - 2 * MARGIN - GUTTER) / 2
    return [Frame(x, MARGIN, width, height, 0, 0, 0, 0) for x in (MARGIN, MARGIN + width + GUTTER)]


def main() -> None:
    height = A4[1] - 2 * MARGIN
    head = Frame(MARGIN, MARGIN + height - HEAD, A4[0] - 2 * MARGIN, HEAD)
    templates = [
        PageTemplate("first", [head, *columns(height - HEAD)], onPage=footer),
        PageTemplate("later", columns(height), onPage=footer),
    ]
    target = Path(__file__).with_name("sample-paper.pdf")
    # `invariant` leaves out the date, so that every run writes the same bytes.
    BaseDocTemplate(
        str(target), pagesize=A4, pageTemplates=templates, title=TITLE, author="", invariant=True
    ).build(story())


if __name__ == "__main__":
    main()
