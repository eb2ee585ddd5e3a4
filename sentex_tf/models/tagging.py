"""Phrases as one tag for each word piece, and back."""

import re
from collections.abc import Iterable

import numpy as np

from sentex_tf.citations import CITE
from sentex_tf.models.config import TAGS

Span = tuple[str, int, int]

_PART = re.compile(r"[\w\u0300-\u036f]+|[^\w\s]")
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:[-‐][\w\u0300-\u036f]+)*[+*#]*|[^\w\s]")
_DANGLING = frozenset(
    {CITE, "a", "an", "the", "and", "or", "as", "by", "for", "from", "in", "of", "on", "to", "with"}
)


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
    """Return `(kind, start, end)` spans of whole words; "graph-based" is one word.

    Each part of a word goes by its first piece's tag, and the word by its first tagged part.
    """
    pieces = zip(offsets.tolist(), tags.tolist(), strict=True)
    tag_at = {start: TAGS[tag] for (start, end), tag in reversed(list(pieces)) if start < end}
    spans: list[Span] = []
    open_kind = ""
    for word in _WORD.finditer(text, 0, int(offsets.max())):
        parts = (tag_at.get(part.start(), "O") for part in _PART.finditer(text, *word.span()))
        mark, _, kind = next((tag for tag in parts if tag != "O"), "O").partition("-")
        if mark == "I" and kind == open_kind:
            spans[-1] = (kind, spans[-1][1], word.end())
        elif kind:
            spans.append((kind, *word.span()))
        open_kind = kind
    return tuple(filter(None, (_trimmed(text, span) for span in spans)))


def _trimmed(text: str, span: Span) -> Span | None:
    """Drop the punctuation, citations and function words that dangle at a phrase's ends."""
    kind, start, end = span
    words = list(_WORD.finditer(text, start, end))
    kept = [word for word in words if word[0][0].isalnum() and word[0] not in _DANGLING]
    if not kept:
        return None
    start, end = kept[0].start(), kept[-1].end()
    is_open = text.count("(", start, end) > text.count(")", start, end)
    return kind, start, end + (is_open and text[end : end + 1] == ")")
