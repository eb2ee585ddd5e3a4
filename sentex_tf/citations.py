"""Citation marks become `CITE`, the one form in which any citation reaches a model."""

import re
from dataclasses import dataclass

CITE = "CITE"

_NAME = r"(?:(?:van|von|de|der|den|le|la|di|da) ){0,2}[A-ZÀ-Þ][^\W\d_]{1,30}(?:[-'’][^\W\d_]{1,30})?"
_AUTHORS = rf"{_NAME}(?: et\.? al\.?|(?:, {_NAME}){{0,3}},? (?:and|&) {_NAME})?"
_YEARS = r"(?:19|20)\d\d[a-z]?(?:, ?(?:(?:19|20)\d\d[a-z]?|[a-z]\b)){0,5}"
_WORK = rf"{_AUTHORS},? {_YEARS}(?:, pp?\. ?\d+(?:[-–]\d+)?)?"
_NUMBERS = r"[1-9]\d{0,2}(?: ?[-–,;] ?[1-9]\d{0,2}){0,60}"
_MARK = "|".join(
    [
        rf"\[ ?(?:{_NUMBERS}|reference) ?\]",
        rf"[(\[] ?(?:(?:e\.g\.|see|see also|cf\.),? )?{_WORK}(?:[;,] {_WORK}){{0,30}} ?[)\]]",
        rf"\b{_NAME}(?: et\.? al\.?| (?:and|&) {_NAME}),? [(\[](?:{_YEARS}|{_NUMBERS})[)\]]",
        rf"\b{_NAME} \({_YEARS}\)",
    ]
)
# A superscript that lost its raise, as in "is common.4,5", counts only at the sentence's end.
_CITATION = re.compile(
    rf"(?:{_MARK})(?: ?[-–,;]? ?(?:{_MARK})){{0,60}}|(?<=[a-z)]{{2}}\.){_NUMBERS}$"
)


@dataclass(frozen=True, slots=True)
class MaskedText:
    """A sentence as the model sees it, and the way back to the original.

    Attributes:
        replacements: `(start, end, original_start, original_end)` of each `CITE`.
    """

    text: str
    replacements: tuple[tuple[int, int, int, int], ...] = ()

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Map a span of `text` to the original. Part of a `CITE` covers the whole citation."""
        return _map_span(start, end, self.replacements)

    def masked_span(self, start: int, end: int) -> tuple[int, int]:
        """Map a span of the original to `text`."""
        return _map_span(start, end, tuple((c, d, a, b) for a, b, c, d in self.replacements))


def _map_span(
    start: int, end: int, replacements: tuple[tuple[int, int, int, int], ...]
) -> tuple[int, int]:
    new_start, new_end = start, end
    for from_start, from_end, to_start, to_end in replacements:
        if start >= from_start:
            new_start = to_start if start < from_end else to_end + start - from_end
        if end > from_start:
            new_end = to_end + max(end - from_end, 0)
    return new_start, new_end


def mask_citations(text: str) -> MaskedText:
    """Replace each run of citation marks in a sentence with one `CITE`."""
    parts: list[str] = []
    replacements = []
    done = length = 0
    for match in _CITATION.finditer(text):
        start, end = match.span()
        # Spaces keep the mark from fusing with a word, as in "BERT[3]".
        before = " " if text[start - 1 : start].isalnum() else ""
        after = " " if text[end : end + 1].isalnum() else ""
        mark = before + CITE + after
        length += start - done
        replacements.append((length, length + len(mark), start, end))
        parts += [text[done:start], mark]
        length += len(mark)
        done = end
    return MaskedText("".join(parts) + text[done:], tuple(replacements))
