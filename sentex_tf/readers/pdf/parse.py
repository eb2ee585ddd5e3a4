"""The steps from a PDF to a `Document`, in order. This is what the worker process runs."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pypdfium2 as pdfium

from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.document import Box, Document, Page, Sentence
from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import flow, legibility, metadata
from sentex_tf.readers.pdf.blocks import find_body_style, page_style, split_paragraphs, stack_lines
from sentex_tf.readers.pdf.drawing import read_drawing
from sentex_tf.readers.pdf.frame import Frame
from sentex_tf.readers.pdf.front import split_front
from sentex_tf.readers.pdf.glyphs import read_spans
from sentex_tf.readers.pdf.layout import Block, BodyStyle, Sheet
from sentex_tf.readers.pdf.lines import build_lines
from sentex_tf.readers.pdf.margins import remove_margins
from sentex_tf.readers.pdf.ocr_layer import even_out_sizes
from sentex_tf.readers.pdf.opening import damaged, open_pdf
from sentex_tf.readers.pdf.order import reading_order
from sentex_tf.readers.pdf.prose import RunningText, heading_text
from sentex_tf.readers.pdf.roles import assign_roles
from sentex_tf.readers.pdf.spelling import Vocabulary

Progress = Callable[[], None]


def parse(
    path: Path, name: str, options: ReadOptions, progress: Progress = lambda: None
) -> Document:
    """Read `path`, which the result and messages call `name`. `progress` is called every page."""
    sheets, pictured, properties = _load(path, name, options, progress)
    first_page = sheets[0].lines  # DOI and year often stand in the margins.
    even_out_sizes(sheets)
    remove_margins(sheets)
    legibility.check_legible(name, sheets, pictured)

    body = find_body_style(sheets)
    blocks: list[Block] = []
    for sheet in sheets:
        blocks += _page_blocks(sheet, page_style(sheet, body))
        progress()
    vocabulary = Vocabulary(line.text for block in blocks for line in block.lines)
    footnotes = flow.find_footnotes(blocks, body)
    parts = split_front(blocks, body, properties.get("Title", ""))
    body_flow = flow.BodyFlow(body, vocabulary, footnotes)
    for block in parts.body:
        body_flow.add(block)
    passages = flow.abstract_passages(parts.abstract, footnotes) + body_flow.passages
    progress()

    texts = [RunningText(passage.words, vocabulary) for passage in passages]
    document = assemble(
        path.stem,
        [Paragraph(t.text, passage.section) for t, passage in zip(texts, passages, strict=True)],
        source=name,
        title=heading_text(parts.title, vocabulary) or None,
        doi=metadata.find_doi(first_page, properties),
        year=metadata.find_year(first_page),
        authors=metadata.find_authors(parts.title, parts.byline, properties),
        pages=tuple(Page(*(round(side, 2) for side in sheet.shown.size)) for sheet in sheets),
    )
    if not document.sentences:
        raise InputError(
            f"{name}: no running text was found, only tables, figures or references. "
            f"If it is a scan: {legibility.OCR_ADVICE}."
        )
    return replace(document, sentences=_with_boxes(document, texts, sheets))


def _load(
    path: Path, name: str, options: ReadOptions, progress: Progress
) -> tuple[list[Sheet], set[int], dict[str, str]]:
    """Return the pages, the numbers of those with a picture, and the file's properties."""
    sheets, pictured = [], set()
    with open_pdf(path, name) as pdf:
        if len(pdf) > options.max_pages:
            raise InputError(
                f"{name}: the PDF has {len(pdf):,} pages, over the limit of "
                f"{options.max_pages:,}. Raise it with --max-pages."
            )
        try:
            for number, page in enumerate(pdf, 1):
                shown = Frame.of(page)
                drawing = read_drawing(page)
                spans, upright = read_spans(page, shown, drawing.hidden)
                rules = drawing.rules(upright)
                sheets.append(Sheet(number, upright, shown, build_lines(number, spans), rules))
                if drawing.has_picture:
                    pictured.add(number)
                page.close()
                progress()
        except pdfium.PdfiumError as error:
            raise damaged(name) from error
        try:
            return sheets, pictured, pdf.get_metadata_dict(skip_empty=True)
        except UnicodeError:
            return sheets, pictured, {}


def _page_blocks(sheet: Sheet, body: BodyStyle) -> list[Block]:
    stacks = reading_order(stack_lines(sheet.lines, body))
    blocks = [block for stack in stacks for block in split_paragraphs(stack, body)]
    assign_roles(blocks, sheet, body)
    return blocks


def _with_boxes(
    document: Document, texts: list[RunningText], sheets: list[Sheet]
) -> tuple[Sentence, ...]:
    sentences = []
    remaining = iter(texts)
    offset = end = 0
    for sentence in document.sentences:
        while sentence.start >= end:
            text = next(remaining)
            if (found := document.text.find(text.text, end, end + len(text.text) + 2)) >= 0:
                offset, end = found, found + len(text.text)
        boxes = []
        for line, x0, x1 in text.places(sentence.start - offset, sentence.end - offset):
            sheet = sheets[line.page - 1]
            corners = sheet.upright.convert((x0, line.y0, x1, line.y1), sheet.shown)
            limits = sheet.shown.size * 2
            inside = (min(max(c, 0.0), limit) for c, limit in zip(corners, limits, strict=True))
            boxes.append(Box(line.page, *(round(value, 2) for value in inside)))
        sentences.append(replace(sentence, boxes=tuple(boxes)))
    return tuple(sentences)
