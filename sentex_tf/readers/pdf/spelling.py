"""Words that typesetting broke: ligatures, loose accents, and hyphens at the ends of lines."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

SOFT_HYPHEN = "\u00ad"
_GLYPH_NAME = re.compile(r"/uni([0-9A-F]{4})|/(f_f_i|f_f_l|f_f|f_i|f_l)")
_COMPATIBLE = re.compile("[\ufb00-\ufb06\U0001d400-\U0001d7ff]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]|\u00ad(?!$)")
# TeX's T1 encoding has its ligatures here, which shows when a font lacks a Unicode map.
_T1_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_T1_LIGATURE = re.compile("(?<=[a-zA-Z])[\x1b-\x1f]|[\x1b-\x1f](?=[a-z]{2})")
ACCENTS = dict(
    zip("¨´`ˆ˜ˇ˘¸˚˙", "\u0308\u0301\u0300\u0302\u0303\u030c\u0306\u0327\u030a\u0307", strict=True)
)
_LOOSE_ACCENT = re.compile(r"([¨ˆ˜ˇ˘¸˚˙]|´(?!s\b)|(?<=\w)`)([A-Za-zı])")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_SHORT_WORDS = re.compile(
    r"a|an|the|to|of|in|on|at|by|is|are|was|we|and|or|for|with|that|this|as|it|be|not|can|our"
)
_COMPOUND_HEAD = re.compile(r"self|well|cross|state|long|short|high|low|fine|half|large|real|open")
_COMPOUND_TAIL = re.compile(
    r"based|driven|specific|related|level|scale|dependent|induced|associated|aware|free|like"
    r"|oriented|grained|term|known|defined|tuned|tuning|shot|dimensional|mediated|wise|art"
)
# "automatically-detected", but not "analy-zed" or "poly-merized".
_ADVERB_AND_PARTICIPLE = re.compile(r"[a-z]{3,}(?<!po)ly-[a-z]{2,}(?:ed|ing|en|wn|lt)")
_AFFIX = re.compile(
    r"in|on|be|an|as|at|or|to|for|con|pro|per|pre|dis|sub|out|over|under|inter|with|there|where"
    r"|some|any|every|more|further|never|through"
    r"|how|not|can|able|less|ness|ment|ing|ally|ity|tion|sion|ance|age|ship|work|line|set|sets"
)


def clean(text: str) -> str:
    """Spell out ligatures, put accents on their letters, and drop what cannot be printed."""
    if text.isascii() and text.isprintable() and "/" not in text:
        return text
    text = _GLYPH_NAME.sub(_named_glyph, text)
    text = _T1_LIGATURE.sub(lambda match: _T1_LIGATURES[match[0]], text)
    text = _COMPATIBLE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _LOOSE_ACCENT.sub(lambda m: m[2].replace("ı", "i") + ACCENTS[m[1]], text)
    text = _UNPRINTABLE.sub("", text).replace("\u2010", "-").replace("\u2011", "-")
    return unicodedata.normalize("NFC", text)


def _named_glyph(match: re.Match[str]) -> str:
    if match[2]:
        return match[2].replace("_", "")
    character = chr(int(match[1], 16))
    return character if character.isprintable() else ""


class Vocabulary:
    """The words of one paper, as evidence of how it spells those that were broken."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._counts: Counter[str] = Counter()
        self._cased: Counter[str] = Counter()
        broken = []
        for above, line in pairwise(["", *map(clean, lines)]):
            words = _WORD.findall(line)
            if words and above.endswith("-") and (before := _WORD.findall(above)):
                broken.append((before[-1] + words.pop(0)).lower())
            if line.endswith("-"):
                words = words[:-1]
            if not line.isupper():
                self._cased.update(words)
            for word in map(str.lower, words):
                self._counts[word] += 1
                if "-" in word:
                    parts = word.split("-")
                    self._counts.update([*parts, *map("-".join, pairwise(parts))])
        # A word processor breaks lines only at hyphens that were typed.
        self._hyphenates = len(broken) < 8 or any(word in self._counts for word in broken)

    def is_acronym(self, word: str) -> bool:
        return self._cased[word] > self._cased[word.lower()]

    def join_lines(self, left: str, right: str) -> tuple[str, str]:
        """Return the last word of a line as it should stand, and what parts it from the next."""
        if left.endswith(SOFT_HYPHEN):
            return left[:-1], ""
        if left.endswith(("–", "—", "/")) and len(left) > 1:
            return left, ""
        if not left.endswith("-") or len(left) == 1:
            return left, "" if "://" in left and re.match(r"\w+[./]\w", right) else " "
        heads, tails = _WORD.findall(left), _WORD.findall(right)
        if not (heads and tails):
            return left, ""
        head, tail = heads[-1].rsplit("-", 1)[-1], tails[0].split("-", 1)[0]
        if right in ("and", "or", "to") and not self._counts[(head + tail).lower()]:
            return left, " "
        if "-" in heads[-1] and head in ("to", "of", "the", "and", "by", "a"):
            return left, ""
        return (left, "") if self._keeps_hyphen(head, tail) else (left[:-1], "")

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        fused, hyphenated = (self._counts[f"{head}{mark}{tail}".lower()] for mark in ("", "-"))
        if head[-1].isdigit() or tail[0].isdigit():
            return True
        if fused or hyphenated:
            return hyphenated > fused
        if tail[0].isupper() or (head.isupper() and len(head) > 1) or not self._hyphenates:
            return True
        head = head.lower()
        if _COMPOUND_TAIL.fullmatch(tail) and len(head) > 3:
            return True
        if _ADVERB_AND_PARTICIPLE.fullmatch(f"{head}-{tail}"):
            return True
        if _AFFIX.fullmatch(head) or _AFFIX.fullmatch(tail) or min(len(head), len(tail)) < 3:
            return False
        return bool(self._counts[tail] and (self._counts[head] or _COMPOUND_HEAD.fullmatch(head)))

    def ligature_gaps(self, before: str, piece: str, after: str) -> tuple[bool, bool]:
        """For a word that may be a ligature set loose, say which of its two spaces are false."""
        if piece not in _LIGATURES:
            return False, False
        head, tail = before.lower(), after.rstrip(".,;:)").lower()
        left, right = head.isalpha(), tail.isalpha() and after[0].islower()
        for joins in ((left, right), (False, right), (left, False)):
            if any(joins) and self._counts[head * joins[0] + piece + tail * joins[1]]:
                return joins
        if piece == "ff":  # No word begins with it, and many end in it.
            return left, right and not _SHORT_WORDS.fullmatch(tail)
        # A fragment is seen only beside its ligature; a word of its own recurs elsewhere.
        is_word = _SHORT_WORDS.fullmatch(head) or (len(head) > 3 and self._counts[head] > 1)
        return left and (len(piece) == 3 or not is_word), right
