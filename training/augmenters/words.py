"""A sentence's words, and replacing some of them while its phrases stay in place."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sentex_tf.citations import CITE
from sentex_tf.document import Phrase, Sentence
from training.augmenters.base import Augmented, Original

MASK = "_"
_WORD = re.compile(r"[^\W_]+(?:(?:[-'’]|(?<=\d)[.,](?=\d))[^\W_]+)*")


class Word(NamedTuple):
    text: str
    start: int
    end: int


def find_words(text: str) -> list[Word]:
    """Return the words that may change: neither punctuation nor citations."""
    return [Word(m[0], *m.span()) for m in _WORD.finditer(text) if m[0] != CITE]


def budget(text: str, share: float) -> int:
    """Return how many words may change, whether "and/or" is counted as one word or two."""
    return int(share * min(len(find_words(text)), len(text.split())) + 1e-9)


def sample(words: Sequence[Word], count: int, draw: random.Random) -> list[Word]:
    """Return `count` of the words, or all if there are fewer, in the sentence's order."""
    return sorted(draw.sample(words, min(count, len(words))), key=lambda word: word.start)


def cased_like(new: str, word: Word) -> str:
    return new[:1].upper() + new[1:] if word.text.istitle() else new


def with_replacements(original: Original, replacements: Mapping[Word, str]) -> Augmented:
    """Return the sentence with new words. A phrase that held part of one holds all of it."""
    text = original.text
    spans = [(phrase.start, phrase.end) for phrase in original.sentence.phrases]
    # From the right, so that the words still to come keep their offsets.
    for word in sorted(replacements, key=lambda word: -word.start):
        new = replacements[word]
        text = text[: word.start] + new + text[word.end :]
        shift = len(new) - len(word.text)
        spans = [
            (
                start + shift if start >= word.end else min(start, word.start),
                max(end, word.end) + shift if end > word.start else end,
            )
            for start, end in spans
        ]
    phrases: list[Phrase] = []
    for phrase, (start, end) in zip(original.sentence.phrases, spans, strict=True):
        # Two phrases can have shared a word, as in "parser-tagger".
        if not any(start < other.end and other.start < end for other in phrases):
            phrases.append(Phrase(phrase.kind, text[start:end], start, end))
    return Augmented(reworded(original.sentence, text, phrases), original)


def reworded(sentence: Sentence, text: str, phrases: Sequence[Phrase]) -> Sentence:
    return replace(sentence, text=text, start=0, end=len(text), phrases=tuple(phrases))


def find_phrases(text: str, wanted: Sequence[tuple[str, str]]) -> list[Phrase] | None:
    """Return each `(kind, wording)` as a phrase of `text`, or None if one is not there."""
    found: list[Phrase] = []
    for kind, wording in sorted(wanted, key=lambda pair: -len(pair[1])):
        for match in re.finditer(rf"(?<!\w){re.escape(wording)}(?!\w)", text, re.IGNORECASE):
            if all(match.end() <= other.start or other.end <= match.start() for other in found):
                found.append(Phrase(kind, match[0], *match.span()))
                break
        else:
            return None
    return sorted(found, key=lambda phrase: phrase.start)
