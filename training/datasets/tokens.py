"""Tokenised corpora back to text as it is printed, which is what a model meets in use."""

import re
import unicodedata
from collections.abc import Sequence

_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_BRACKET = re.compile(r"- ?([lr][rsc]b) ?-", re.IGNORECASE)
_CLITICS = [f"{mark}{end}" for mark in "'’" for end in ("s", "re", "ve", "ll", "d", "m")]
_NO_SPACE_BEFORE = {*",.;:!?%)]}”’", "''", "),", ").", "][", ")(", "n't", "n’t", *_CLITICS}
_NO_SPACE_AFTER = {*"([{“‘$`", "``", "][", ")("}
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_NOT_ALPHANUMERIC = re.compile(r"[^a-z0-9]+")


def restore_brackets(text: str) -> str:
    """Turn the Penn Treebank's `-LRB-` and its kin back into brackets."""
    return _BRACKET.sub(lambda match: _BRACKETS[match[1].lower()], text)


def join_word_pieces(text: str) -> str:
    """Undo WordPiece's `##`, and restore the brackets that it cut up."""
    return restore_brackets(text.replace(" ##", ""))


def squeeze(text: str) -> str:
    """Reduce text to lower-case letters and digits, which survive any tokeniser."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text).lower())


def detokenize(
    tokens: Sequence[str], split_hyphens: bool = False
) -> tuple[str, list[tuple[int, int]]]:
    """Return the text of a sentence's tokens, and where each token stands in it.

    Args:
        tokens: The sentence.
        split_hyphens: Whether the tokeniser cut words at hyphens and slashes. If it did not, a
            lone hyphen is a dash and keeps its spaces.
    """
    parts: list[str] = []
    spans = []
    length = 0
    glued = True
    open_quotes: set[str] = set()
    for token in tokens:
        before = after = False
        if not token.isalnum():
            before, after = token in _NO_SPACE_BEFORE, token in _NO_SPACE_AFTER
            if token == '"':
                before = token in open_quotes
                after = not before
                open_quotes ^= {token}
            elif token == "'":
                # Closes a quotation, or ends a plural possessive.
                before = token in open_quotes or "".join(parts[-1:]).endswith("s")
                after = not before
                open_quotes = open_quotes - {token} if before else open_quotes | {token}
            elif token == "`":
                open_quotes.add("'")
            elif split_hyphens and token in ("-", "/"):
                before = after = True
            token = _QUOTES.get(token, token)
        if not (glued or before):
            parts.append(" ")
            length += 1
        parts.append(token)
        spans.append((length, length + len(token)))
        length += len(token)
        glued = after
    return "".join(parts), spans
