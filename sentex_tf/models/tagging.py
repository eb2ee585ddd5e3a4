"""Phrases as one tag for each word piece, and back."""

from collections.abc import Iterable

import numpy as np

from sentex_tf.models.config import TAGS

Span = tuple[str, int, int]


def spans_to_tags(spans: Iterable[Span], offsets: np.ndarray) -> np.ndarray:
    """Return indexes into `TAGS`, `(length,)`, for `offsets` `(length, 2)`; -1 at the markers."""
    starts, ends = offsets.T
    tags = np.zeros(len(offsets), np.int32)
    for kind, start, end in spans:
        inside = np.flatnonzero((starts < end) & (ends > start))
        tags[inside] = TAGS.index(f"I-{kind}")
        tags[inside[:1]] = TAGS.index(f"B-{kind}")
    tags[[0, -1]] = -1
    return tags


def tags_to_spans(text: str, tags: np.ndarray, offsets: np.ndarray) -> tuple[Span, ...]:
    """Return whole-word `(kind, start, end)` spans. A word goes by its first piece's tag."""
    spans: list[Span] = []
    is_open = False
    last_end = -1
    for tag, (start, end) in zip(tags.tolist(), offsets.tolist(), strict=True):
        if start >= end:
            continue
        mark, _, kind = TAGS[tag].partition("-")
        in_word = start < last_end or (start == last_end and text[start - 1 : start + 1].isalnum())
        # A hyphen binds, so "graph-based" never begins a second phrase at "based".
        bound = start == last_end and "-" in text[start - 1 : start + 1]
        if is_open and (in_word or (kind == spans[-1][0] and (mark == "I" or bound))):
            spans[-1] = (spans[-1][0], spans[-1][1], end)
        elif not in_word:
            is_open = bool(kind)
            if is_open:
                spans.append((kind, start, end))
        last_end = end
    return tuple(filter(None, (_trimmed(text, span) for span in spans)))


def _trimmed(text: str, span: Span) -> Span | None:
    kind, start, end = span
    while start < end and not text[start].isalnum():
        start += 1
    while start < end and text[end - 1] in " -–,.;:([/":
        end -= 1
    return (kind, start, end) if start < end else None
