"""Citation marks become `CITE`, the one form in which any citation reaches a model."""

import re
from dataclasses import dataclass

CITE = "CITE"

_MONTH = (
    "January|February|March|April|May|June|July|August|September|October|November|December"
    "|Jan|Feb|Apr|Aug|Sept?|Oct|Nov|Dec|Spring|Summer|Autumn|Fall|Winter|Since|From|In|Version"
)
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x250))))
_WORD = rf"(?:[dDO]['’])?[{_CAPITALS}][^\W\d_]{{1,30}}+(?:[-'’][^\W\d_]{{1,30}}+)?"
_NAME = rf"(?:(?i:van|von|de|der|den|del|le|la|di|da|dos|el) ){{0,2}}(?!(?:{_MONTH})\b,? \d){_WORD}"
_ET_AL = r" et\.? al\.?"
_AUTHORS = rf"{_NAME}(?:{_ET_AL}|(?:, {_NAME}){{0,5}},? (?:and|&) {_NAME})"
_YEARS = r"(?:1[89]|20)\d\d[a-z]?\b(?:[,;] ?(?:(?:19|20)\d\d[a-z]?|[a-h])\b){0,5}"
_PLACE = r"(?:[,:] ?(?:pp?\.|(?:Ch|Sec|Th|Lem|Prop|Fig|Eq|Tab)[a-z]{0,8}\.?)? ?\d[\d.–-]{0,9})"
# Without a comma, "(Ito 2020)" is a citation, but "(SemEval 2010)" and "(ACL 2020)" are names.
_AUTHOR = rf"(?:{_NAME}(?: (?:of |for )?{_WORD}){{0,4}},|(?![A-Z][a-z]{{0,30}}[A-Z]){_NAME})"
_WORK = rf"(?:(?:{_WORD} )?{_AUTHORS},?|{_AUTHOR}) {_YEARS}{_PLACE}?"
_NUMBERS = r"[1-9]\d{0,2}(?: ?[-–,;] ?[1-9]\d{0,2}){0,60}+"
_RAISED = r"[¹²³⁴-⁹][⁰¹²³⁴-⁹]{0,2}(?:[,˒⁻–-][⁰¹²³⁴-⁹]{1,3}){0,60}+"
_KEY = r"(?:[A-Z][A-Za-z]{2,3}\+?|[A-Z]{2})\d\d[a-z]?"
# "[@key]" is Pandoc's form, which the LaTeX reader writes too. GROBID writes "[1,[3][4]".
_BRACKETED = (
    rf"\[ ?(?:{_NUMBERS}(?:,\[{_NUMBERS}|, (?=[A-Za-z])[\w. –-]{{1,20}}\d)?|reference"
    r"|(?:see )?-?@[^\[\]]{1,2000}+) ?\]"
)
_MARK = "|".join(
    [
        _BRACKETED,
        r"\\cite[a-z]{0,5}\{[^{}]{1,300}+\}",
        rf"\[{_KEY}(?:, ?{_KEY}){{0,30}}\]",
        rf"[(\[] ?(?:(?:e\.g\.|see also|see|cf\.),? )?(?>{_WORK})"
        rf"(?:(?: ?[;,]| and) (?>{_WORK})){{0,30}}+ ?[)\]]",
        rf"\b{_NAME}(?:{_ET_AL}| (?:and|&) {_NAME}),? [(\[]{_YEARS}{_PLACE}?[)\]]",
        rf"\b{_NAME}{_ET_AL},? ?(?:{_BRACKETED}|\({_NUMBERS}\)|{_RAISED})",
        rf"\b{_NAME} (?:and|&) {_NAME} {_BRACKETED}",
        rf"\b{_NAME}{_ET_AL}(?:,? {_YEARS}|(?<=\.){_NUMBERS}\b)",
        rf"\b{_NAME} \({_YEARS}{_PLACE}?\)",
        # Among other words in brackets: "(reviewed in Ito and Roy, 2020; Figure 2)".
        rf"\b(?:{_AUTHORS}|(?:(?<=[;(])|(?<=; )|(?<=e\.g\., )){_NAME}), {_YEARS}(?=[;)])",
    ]
)
_CITATION = re.compile(
    rf"(?>{_MARK})(?: ?[-–,;]? ?(?>{_MARK})){{0,60}}+"
    # A raised number is a power after a digit, a unit or a variable.
    rf"|(?:(?<=[a-z]{{4}})|(?<=[^\d\s][.,;:])){_RAISED}"
    # One that lost its raise, as in "is common.4,5", counts only after punctuation.
    rf"|(?<=[a-z)]{{2}}\.)(?<![Ff]ig\.)(?<!Eq\.){_NUMBERS}$|(?<=[a-z]{{3}}[,;]){_NUMBERS}(?= [a-z])"
)
_PAIR = re.compile(r"\[ ?(\d+) ?[-–,;] ?(\d+) ?\]")
_BEFORE_INTERVAL = re.compile(
    r"(?:[∈=⊂⊆×→~∼]|\b(?:range|ranges|interval|IQR|CI|shape)(?: of| is|:)?|\b(?:between|within))"
    r" ?$|(?<![\w.-])(?P<value>\d+(?:\.\d+)?)(?: ?(?:%|years|days|months))? $"
)
_BEFORE_INDEX = re.compile(r"(?<![\w'’/-])[a-z]$")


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
        if _is_mathematics(match[0], text[max(0, start - 20) : start]):
            continue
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


def _is_mathematics(mark: str, before: str) -> bool:
    """Tell "x[1]", "in the range [1, 5]" and a median's "45 [32–60]" from citations."""
    if mark[0] == "[" and mark[1].isdigit() and _BEFORE_INDEX.search(before):
        return True
    pair = _PAIR.fullmatch(mark)
    cue = pair and _BEFORE_INTERVAL.search(before)
    if not pair or not cue:
        return False
    return cue["value"] is None or int(pair[1]) <= float(cue["value"]) <= int(pair[2])
