"""Running text to sentences, by rules made for scientific prose.

Every decision looks at a bounded window around one full stop, so the time is linear, and the
text is never rewritten, so the offsets are exact.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from sentex_tf.abbreviations import (
    BEFORE_INITIALS,
    BEFORE_NUMBERS,
    LETTERED,
    MAY_END,
    NEVER_END,
    OPENERS,
)

_WINDOW = 60
_NUMBERS = r"\d{1,3}(?:[ ]?[-–,;][ ]?\d{1,3}){0,60}+"
_BRACKETED = rf"\[(?:{_NUMBERS}|@[^\[\]]{{1,300}})\]"
_STOP = re.compile(
    rf"""
    (?<![.?!…])(?P<stop>[.?!…]++)["'”’)\]]{{0,4}}+
    (?:
        (?:   # A citation after the stop belongs to the sentence that it follows.
            \ ?{_BRACKETED}(?:[-–,\ ]{{0,2}}{_BRACKETED}){{0,60}}+(?=\s++[^a-z]|\s*+$)
          | {_BRACKETED} | (?<!\d\.){_NUMBERS} | \({_NUMBERS}\) | [⁰¹²³⁴-⁹⁻˒,*†‡]{{1,30}}+(?<!,)
        )?(?=\s|$)
      | (?<=[a-z)]{{3}}\.)(?P<fused>)(?=[A-Z][a-z]{{1,14}},?\ )
    )
    | (?P<certain>[。？！]|\n[^\S\n]*+\n)
    """,
    re.VERBOSE,
)
_NEXT = re.compile(r"\s*+(?P<open>[\"'“‘(\[]{0,3})(?P<word>\S{0,40})")
# Such as a footnote's number, which is no sentence of its own.
_LEFTOVER = re.compile(r"[\W\d]{1,12}$")
_ASIDE = re.compile(r"\([^()]{1,200}+\)|\[[^\[\]]{1,200}+\]")
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.){1,5}[A-Za-z]")
_ITEM_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2}){0,3}|[ivx]{1,4}|[IVX]{1,4}|[A-Za-z]")
_ITEM = re.compile(r"(?:\d{1,2}|[a-h]|[ivx]{1,4})\)")
# Authors put a stop after these by analogy with "Fig.", as in "shown in Table. 1".
_UNABBREVIATED = re.compile(r"(?:Table|Figure|Section|Equation|Algorithm|Scheme|Chapter)s?")
_REFERENCE_NUMBER = re.compile(r"S?\d|[IVX]{1,4}[.,)]")
# These follow a value, so a capitalised word after them begins a sentence.
_AFTER_VALUE = re.compile(r"s\.(?:d|e|e\.m|c)|a\.u|i\.[vpm]|p\.o")
_YEAR = re.compile(r"(?:19|20)\d\d")
# Terms that keep their small first letter at the start of a sentence: mRNA, p53, t-SNE, β-actin.
_TERM = re.compile(r"[a-z]{1,4}-?[A-Z]|[a-z]{1,3}\d|[α-ω]|[a-z]-[a-z]{3}")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Return the `(start, end)` of each sentence, without the white space around it.

    A single line break is a space; a blank line always ends a sentence.
    """
    spans = []
    start = 0
    for end in (*_boundaries(text), len(text)):
        piece = text[start:end]
        if length := len(piece.strip()):
            first = end - len(piece.lstrip())
            spans.append((first, first + length))
        start = end
    return spans


def _boundaries(text: str) -> Iterator[int]:
    asides = [edge for match in _ASIDE.finditer(text) for edge in match.span()]
    uncased = text.islower()
    start = 0
    for match in _STOP.finditer(text):
        in_aside = bisect_right(asides, match.end()) % 2
        if match["certain"] or (not in_aside and _ends_sentence(match, start, uncased)):
            start = match.end()
            yield start


def _ends_sentence(match: re.Match[str], start: int, uncased: bool) -> bool:
    before = match.string[max(start, match.start() - _WINDOW) : match.start()].split()
    ahead = _NEXT.match(match.string, match.end())
    if not before or not ahead or not ahead["word"] or _LEFTOVER.match(match.string, match.end()):
        return False
    word, following = before[-1].lstrip("([\"'“‘"), ahead["word"]
    opener = following.rstrip(",:") in OPENERS
    if match["fused"] is not None:
        return opener and word.lower() not in NEVER_END
    if following[0] in ",;:.)]=<>%&":
        return False
    if match["stop"] != ".":
        return following[0].isupper() or (uncased and match["stop"] in ("?", "!"))
    if len(before) == 1 and _ITEM_NUMBER.fullmatch(word):
        return False
    if (verdict := _after_abbreviation(before, word, ahead, opener)) is not None:
        return verdict
    if ahead["open"] == "(" and _ITEM.match(following):
        return True
    if following[0].islower():
        return uncased or bool(_ITEM.match(following) or (len(word) > 2 and _TERM.match(following)))
    return not (ahead["open"] and _YEAR.match(following))


def _after_abbreviation(
    before: list[str], word: str, ahead: re.Match[str], opener: bool
) -> bool | None:
    """Whether the sentence ends after `word`, or None if that is no abbreviation."""
    following = ahead["word"]
    # "MS" and "CA" are acronyms, not "Ms." and "ca."
    key = word if word.isupper() and 1 < len(word) < 3 else word.lower()
    capitalised = following[0].isupper() and not ahead["open"]
    if key in NEVER_END:
        return False
    if key in ("suppl", "supp"):  # Before "Table" or "Methods", which would pass for openers.
        return False
    if key in BEFORE_NUMBERS and word != "P":
        return capitalised and (opener or following[1:3].islower()) and following != "A"
    if _UNABBREVIATED.fullmatch(word) and _REFERENCE_NUMBER.match(following):
        return len(before) > 1 and before[-2].lower() in ("the", "this", "next", "supplementary")
    if key == "al" or _AFTER_VALUE.fullmatch(word):
        return opener or (capitalised and following[1:].islower())
    if key == "etc":
        return capitalised
    if key in MAY_END or word == "v" or _DOTTED.fullmatch(word):
        return opener
    if len(word) == 1 and word.isupper() and capitalised:
        return opener or not _is_initial(before[-2] if len(before) > 1 else "", following)
    return None


def _is_initial(previous: str, following: str) -> bool:
    """Tell "by J. Smith" and "John F. Smith" from "vitamin D. Yield rose"."""
    if previous.lower() in LETTERED:
        return False
    return (
        following[1:2] == "."
        or previous in BEFORE_INITIALS
        or (previous[:1].isupper() and not previous.endswith(","))
    )
