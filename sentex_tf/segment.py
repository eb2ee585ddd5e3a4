"""Running text to sentences."""

import re

_SENTENCE = re.compile(r"\S.*?(?:[.?!](?=\s+[A-Z])|(?=\s*$))", re.DOTALL)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Return the `(start, end)` of each sentence of a paragraph."""
    return [match.span() for match in _SENTENCE.finditer(text)]
