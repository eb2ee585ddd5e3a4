"""Paragraphs, as a reader found them, to a `Document` with sentences and offsets."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sentex_tf.document import Document, Sentence
from sentex_tf.segment import split_sentences

_PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Running text under a section path. A tuple of sentences is taken as already split."""

    text: str | tuple[str, ...]
    section: tuple[str, ...] = ()


def assemble(id: str, paragraphs: Iterable[Paragraph], **metadata: Any) -> Document:
    """Join `paragraphs`, unchanged and a blank line apart, and split them into sentences.

    Paragraphs without a sentence are left out. `metadata` goes to `Document`.
    """
    texts: list[str] = []
    sentences: list[Sentence] = []
    offset = 0
    for paragraph in paragraphs:
        text, spans = _text_and_spans(paragraph)
        if not spans:
            continue
        sentences += [
            Sentence(text[start:end], offset + start, offset + end, paragraph.section, len(texts))
            for start, end in spans
        ]
        texts.append(text)
        offset += len(text) + len(_PARAGRAPH_BREAK)
    return Document(id, _PARAGRAPH_BREAK.join(texts), tuple(sentences), **metadata)


def _text_and_spans(paragraph: Paragraph) -> tuple[str, list[tuple[int, int]]]:
    if isinstance(paragraph.text, str):
        return paragraph.text, split_sentences(paragraph.text)
    kept = [sentence for sentence in paragraph.text if sentence.strip()]
    spans = []
    start = 0
    for sentence in kept:
        spans.append((start, start + len(sentence)))
        start += len(sentence) + 1
    return " ".join(kept), spans
