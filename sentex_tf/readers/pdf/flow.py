"""Blocks to paragraphs: the prose is followed across columns, pages and whatever interrupts it."""

import re
from collections import defaultdict
from itertools import pairwise

from sentex_tf.document import ABSTRACT
from sentex_tf.readers.marks import FORMULA
from sentex_tf.readers.pdf import names
from sentex_tf.readers.pdf.layout import Block, BodyStyle, Role, ends_sentence, overlap, text_of
from sentex_tf.readers.pdf.outline import Outline, sentence_case
from sentex_tf.readers.pdf.prose import Passage, Word, words_of
from sentex_tf.readers.pdf.spelling import Vocabulary, clean

_PART_LABEL = re.compile(rf"({names.ABSTRACT_PART})[:.]?", re.I)
_BULLET = re.compile(r"[•◦▪■●‣∙·–*-]")
_RUN_IN_WORDS = 10

Footnotes = dict[int, set[str]]


def find_footnotes(blocks: list[Block], body: BodyStyle) -> Footnotes:
    """Return each page's footnote marks, which are the raised beginnings of small lines."""
    marks: Footnotes = defaultdict(set)
    for block in blocks:
        if block.role is not Role.PROSE and block.size < 0.95 * body.size:
            for line in block.lines:
                if line.is_raised(line.spans[0]):
                    marks[line.page].add(line.spans[0].text)
    return marks


def abstract_passages(blocks: list[Block], footnotes: Footnotes) -> list[Passage]:
    """Return the abstract's paragraphs, with a label such as "Methods:" moved into the path."""
    passages: list[Passage] = []
    section: tuple[str, ...] = (ABSTRACT,)
    for block in blocks:
        if block.role is Role.HEADING:
            section = (ABSTRACT, names.unnumbered(block.text).capitalize())
            continue
        words = _words(block, footnotes)
        index, fresh = 0, True
        while index < len(words):
            closed = not passages or ends_sentence(passages[-1].tail)
            if closed and names.IMPRINT.match(" ".join(w.text for w in words[index : index + 6])):
                break
            if closed and (count := _part_label(words[index : index + 6])):
                label = " ".join(word.text for word in words[index : index + count])
                section = (ABSTRACT, label.strip(":.").capitalize())
                index += count
                continue
            if not passages or passages[-1].section != section or (fresh and closed):
                passages.append(Passage(section))
            passages[-1].words.append(words[index])
            index, fresh = index + 1, False
    return passages


def _part_label(words: list[Word]) -> int:
    """Return how many of the words are a label, which a colon or a font of its own shows."""
    for count in range(len(words) - 1, 0, -1):
        text = " ".join(word.text for word in words[:count])
        if text[0].isupper() and _PART_LABEL.fullmatch(text):
            fonts = [
                next((s.font for s in word.line.spans if s.x0 >= word.x0), None)
                for word in (words[0], words[count])
            ]
            if text[-1] in ":." or (fonts[0] != fonts[1] and not words[count].text[0].islower()):
                return count
    return 0


class BodyFlow:
    """Takes the body's blocks in reading order, and collects its paragraphs in `passages`."""

    def __init__(self, body: BodyStyle, vocabulary: Vocabulary, footnotes: Footnotes) -> None:
        self.passages: list[Passage] = []
        self._body = body
        self._vocabulary = vocabulary
        self._footnotes = footnotes
        self._outline = Outline(vocabulary)
        self._run_in: tuple[str, ...] = ()
        self._heading: Block | None = None
        self._last: Block | None = None  # The latest text under that heading.
        self._keywords: Block | None = None
        self._small_size: float | None = None
        self._in_declaration = False

    def add(self, block: Block) -> None:
        if self._is_keywords(block):
            return
        if block.role is Role.HEADING and self._is_real_heading(block):
            self._outline.enter(block, after_heading=self._last is None)
            self._heading, self._last, self._run_in = block, None, ()
            self._in_declaration = False
        elif self._in_declaration or any(map(names.is_back_matter, self._outline.path)):
            return
        elif self._is_text(block):
            self._add_text(block)
        elif block.role is Role.FORMULA:
            self._add_formula(block)

    def _is_keywords(self, block: Block) -> bool:
        label, self._keywords = self._keywords, None
        if block.page <= 3 and names.KEYWORDS.match(block.text) and not block.text[0].islower():
            if names.KEYWORDS.fullmatch(block.text) or block.text.endswith((",", ";")):
                self._keywords = block
            return True
        near = label is not None and 0 <= block.y0 - label.y1 < 1.5 * block.size
        return near and block.role is not Role.HEADING

    def _is_real_heading(self, block: Block) -> bool:
        path, heading = self._outline.path, self._heading
        name = names.unnumbered(block.text)
        if names.STATEMENT.match(block.text):
            return False
        known = names.MAIN_SECTION.fullmatch(name) or names.is_back_matter(name)
        plain = not (known or names.NUMBERING.match(block.text))
        if plain and self._last and self._is_open() and self._is_full(self._last, self._last):
            return False  # A label in a figure, or a line in italics, in the middle of a sentence.
        if not (heading and path and names.REFERENCES.fullmatch(path[-1])):
            return True
        # Only a heading as prominent as their own ends the references.
        named = names.MAIN_SECTION.match(name) is not None
        as_large = block.size > heading.size - 0.6 and block.font == heading.font
        return as_large or block.size > heading.size + 0.6 or (named and block.word_count < 4)

    def _is_text(self, block: Block) -> bool:
        if block.role is Role.PROSE:
            self._small_size = None
            return True
        anchor = self._last or self._heading
        if anchor is None or block.role is Role.CAPTION or names.IMPRINT.match(block.text):
            return False
        if block.role is Role.SMALL_PRINT and not block.lines[0].is_raised(block.lines[0].spans[0]):
            # Some journals set whole sections, often the methods, in smaller type.
            opens = self._last is None and _is_under(anchor, block, 2) and len(block.lines) > 1
            if opens and block.size > 0.75 * self._body.size:
                self._small_size = block.size
            if block.size == self._small_size:
                return True
        # The last words of a sentence can be too few, or too full of numbers, to look like prose.
        return (
            self._is_open()
            and not names.EQUATION_NUMBER.search(block.text)
            and abs(block.size - anchor.size) < 0.3
            and abs(block.x0 - anchor.lines[-1].x0) < 1.6 * block.size
            and self._is_full(anchor, anchor)
            and _is_under(anchor, block, self._body.leading - 0.7)
        )

    def _is_open(self) -> bool:
        return self._last is not None and not ends_sentence(self.passages[-1].tail)

    def _add_formula(self, block: Block) -> None:
        if not (self._last and self._is_open()):
            return
        words = self.passages[-1].words
        if not words[-1].text.startswith(FORMULA):
            if not _is_under(self._last, block, 4) and words[-1].text[-1] != ":":
                return
            line = max(block.lines, key=lambda line: line.width)
            words.append(Word(FORMULA, line, line.x0, line.x1))
        if stop := re.search(r"([.,])(?: ?\([\w.]{1,6}\))?$", block.text):
            words[-1].text = FORMULA + stop[1]

    def _add_text(self, block: Block) -> None:
        joins = self._continues(block)
        if not joins and (lead := _run_in_heading(block, self._body)):
            if names.is_back_matter(lead):
                self._in_declaration = block.page > 2  # Earlier, it is a note beside the text.
                return
            if not names.STATEMENT.match(lead):
                self._run_in = (sentence_case(names.unnumbered(clean(lead)), self._vocabulary),)
            block = block.after(len(lead)) or block
        words = _words(block, self._footnotes)
        if words and not joins and (_BULLET.fullmatch(words[0].text) or words[0].text == ":"):
            del words[0]
        if not words:
            return
        if not joins:
            self.passages.append(Passage(self._outline.section + self._run_in))
        self.passages[-1].words += words
        self._last = block

    def _continues(self, block: Block) -> bool:
        last = self._last
        if last is None:
            return False
        if mark := names.LIST_MARK.match(block.text):
            # Numbered clauses are parts of one sentence.
            clause = block.text[mark.end() :][:1].islower() and not _BULLET.match(block.text)
            return clause and self._is_open()
        if block.text[0].islower():
            return self._is_open() or not _is_under(last, block, 3)
        if not self._is_open():
            return False
        if FORMULA in self.passages[-1].words[-1].text:
            goes_on = self.passages[-1].tail.endswith(",") or block.text.startswith("Where ")
            return goes_on or not block.text[0].isupper()
        if _run_in_heading(block, self._body) or self.passages[-1].tail.endswith(":"):
            return False
        interrupted = not _is_under(last, block, 3) and last.lines[-1].text.count(" ") >= 4
        return interrupted or self._is_full(last, block)

    def _is_full(self, block: Block, like: Block) -> bool:
        """Whether the last line is as long as those of a paragraph that goes on."""
        column = like.width if len(like.lines) > 1 else self._body.width
        tail = self.passages[-1].tail
        filled = block.lines[-1].x1 - block.x0 > 0.8 * min(self._body.width, column)
        return filled and FORMULA not in tail and not tail.endswith(":")


def _words(block: Block, footnotes: Footnotes) -> list[Word]:
    return [word for line in block.lines for word in words_of(line, footnotes.get(line.page, ()))]


def _is_under(upper: Block, lower: Block, ems: float) -> bool:
    close = -upper.size < lower.y0 - upper.y1 < ems * upper.size
    return upper.page == lower.page and close and overlap(upper, lower) > 0


def _run_in_heading(block: Block, body: BodyStyle) -> str | None:
    """Return the bold or italic words that head a paragraph on its first line."""
    spans = block.lines[0].spans
    font = spans[0].font
    if font == body.font or font.math or not spans[0].text[0].isalnum():
        return None
    for count, (span, following) in enumerate(pairwise(spans), 1):
        if following.font == block.font != font and following.spaced:
            lead = text_of(spans[:count])
            apart = following.x0 - span.x1 > 0.8 * span.size
            restarts = following.text in ("The", "We", "In", "This", "To", "Our")
            marked = lead.endswith((".", ":")) or (font.bold and (apart or restarts))
            short = len(lead) > 2 and lead.count(" ") < _RUN_IN_WORDS
            opens = not following.text[0].islower() or names.is_back_matter(lead)
            return lead if marked and short and opens and len(names.unnumbered(lead)) > 2 else None
    return None
