"""What databases leave in their text: markup, ligatures, copyright notices and fillers."""

import html
import re
import unicodedata

from sentex_tf.segment import split_sentences

_GLYPHS: dict[int, str | None] = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0x2060, 0xFEFF]),
    # JSON can spell half a surrogate pair, which no output could be written with.
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
}
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[\w-]+))*\s*/?>"""
_ABSTRACT_TITLE = re.compile(r"<((?:jats:)?title|h[1-6])>([^<>]{1,60}?):?\s*</\1>", re.I)
_BLOCK_TAG = re.compile(rf"</?(?:jats:)?(?:p|br|div|sec|li|ul|ol|title|h\d){_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|i|b|u|a|em|strong|su[bp]|inf|sc|scp|span|italic|bold|tex-math"
    rf"|inline-formula|monospace){_ATTRIBUTES}",
    re.I,
)
_ENTITY = re.compile(r"&(?:#\d{1,6}|#x[0-9a-fA-F]{1,5}|[A-Za-z]{2,10});")
_FILLER = re.compile(
    r"\W*(?:no abstracts?(?: (?:is|was))?(?: (?:available|provided|found))?"
    r"(?: for this (?:article|item|paper))?|without abstract|this article has no abstract"
    r"|(?:an )?abstract(?: is)? (?:not available|unavailable|not provided|missing)\b.{0,200}"
    r"|abstract|not available|n/?a|nan|none|null|unknown|)\W*",
    re.I,
)
_NOTICE = re.compile(
    r"(?:(?:Crown )?(?i:copyright):? ?)?(?:©|ⓒ|Ⓒ|\([Cc]\)(?=,? ?(?:19|20)\d\d\b|\ The\ Author))"
    r"|(?:Crown )?(?i:copyright):? (?:\([Cc]\)|(?:19|20)\d\d\b|[Tt]he [Aa]uthor)"
    # Text taken from a PDF has lost the sign, or has another in its place.
    r"|(?<!\S)(?:[^\s.] )?(?:© )?(?:19|20)\d\d (?=Elsevier|[A-Z].{0,60}All rights reserved)"
    r"|\((?i:PsycINFO|APA PsycInfo) Database Record|This article is protected by copyright"
    r"|Published by (?:Elsevier|Oxford|Wiley|Springer|BMJ|John|Wolters)|All [Rr]ights [Rr]eserved"
)
_LONGEST_NOTICE = 700
# A notice can run into the abstract with no clear stop, as in "© 2018 Example Ltd Maps age".
_OWNER = re.compile(
    r"\b(?:Ltd|Inc|LLC|GmbH|B\.V|S\.A|SAS|Weinheim|IEEE|Authors?|Author\(s\)|Society|Press)\.? "
    r"(?=[A-Z]\S* (?:[A-Z]\S* )?(?!(?:of|for|and|on)\b)[a-z(])"
)
_DATABASE_NOTE = re.compile(r" ?[\[(]ABSTRACT (?:FROM [A-Z]+|TRUNCATED(?: AT \d+ WORDS)?)[\])]")
# A notice names owners and licences. A sentence like this after one is the abstract again.
_PROSE = re.compile(r"\b(?:[Ww]e|[Oo]ur)\b|\b[Tt]his (?:study|paper)\b")
_LEGAL = re.compile(r"(?i)licen[cs]|rights|publish|permi|copyright|open.access|public domain")


def tidy(text: str) -> str:
    """Put `text` on one line, with ligatures spelt out and invisible characters removed."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_GLYPHS))
    return " ".join(text.split())


def strip_markup(text: str) -> str:
    """Remove the HTML and JATS that exports leave in titles and abstracts; "p < 0.05" stays."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", _ABSTRACT_TITLE.sub(r" \2: ", text)))
    return tidy(text)


def is_filler(text: str) -> bool:
    """Whether `text` only stands in for an abstract, as "[No abstract available]" does."""
    return len(text) < 300 and bool(_FILLER.fullmatch(text))


def _end_of_leading_notice(text: str) -> int:
    for start, end in split_sentences(text):
        starts = [start]
        if not start or _LEGAL.search(text, start, end):
            owners = _OWNER.finditer(text, start, min(end, _LONGEST_NOTICE))
            starts = [owner.end() for owner in owners]
        for begin in starts:
            sentence = text[begin:end]
            wordy = sum(word.islower() for word in sentence.split()) > 2 or _PROSE.search(sentence)
            if wordy and not _LEGAL.search(sentence):
                return begin
    return 0


def drop_copyright(text: str) -> str:
    """Remove a publisher's notice from the end of an abstract, or from its start."""
    if _NOTICE.match(text):
        text = text[_end_of_leading_notice(text) :]
    text = _DATABASE_NOTE.sub("", text)
    for match in _NOTICE.finditer(text, max(0, len(text) - _LONGEST_NOTICE)):
        before, notice = text[: match.start()].rstrip(), text[match.start() :]
        # The sign also follows product names in mid-sentence.
        apart = not before or before[-1] in ".?!)]\"”'" or re.match(r".{1,14}\d{4}", notice)
        if apart and not _PROSE.search(notice):
            return before
    return text
