"""Labelled sentences to a `Document` that looks like one from a reader."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sentex_tf.citations import MaskedText, mask_citations
from sentex_tf.document import ABSTRACT, Document, Phrase, Sentence

# Most sentences have none of these, and the search for citations is most of the loading time.
_MAY_CITE = re.compile(r"[\d\[\\¹²³⁴-⁹]")


def phrases_at(text: str, spans: Iterable[tuple[str, int, int]]) -> tuple[Phrase, ...]:
    """Return the phrases at `(kind, start, end)`, in order. Of two that overlap, the longer."""
    kept: list[Phrase] = []
    for kind, start, end in sorted(spans, key=lambda span: (span[1] - span[2], span)):
        if start < end and all(end <= other.start or other.end <= start for other in kept):
            kept.append(Phrase(kind, text[start:end], start, end))
    return tuple(sorted(kept, key=lambda phrase: phrase.start))


def abstract_sentence(
    text: str, discourse: str | None = None, roles: Mapping[str, float] | None = None
) -> Sentence:
    """Return a sentence of an abstract, for `build_document` to place."""
    return Sentence(" ".join(text.split()), 0, 0, (ABSTRACT,), discourse=discourse, roles=roles)


def build_document(id: str, sentences: Iterable[Sentence], **metadata: Any) -> Document:
    """Mask the sentences' citations, lay them end to end and set their offsets.

    Empty sentences are left out. `metadata` goes to `Document`.
    """
    parts: list[str] = []
    placed: list[Sentence] = []
    length = 0
    for sentence in sentences:
        if not sentence.text:
            continue
        text = sentence.text
        masked = mask_citations(text) if _MAY_CITE.search(text) else MaskedText(text)
        phrases = sentence.phrases
        if masked.replacements:
            phrases = phrases_at(
                masked.text, [(p.kind, *masked.masked_span(p.start, p.end)) for p in phrases]
            )
        if placed:
            parts.append(" " if sentence.paragraph == placed[-1].paragraph else "\n\n")
            length += len(parts[-1])
        end = length + len(masked.text)
        placed.append(replace(sentence, text=masked.text, start=length, end=end, phrases=phrases))
        parts.append(masked.text)
        length = end
    return Document(id, "".join(parts), tuple(placed), **metadata)
