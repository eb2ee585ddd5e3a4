"""Picks a paper's few key sentences and phrases. Every weight is at the top of this file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sentex_tf.cues import cues
from sentex_tf.document import (
    CODE,
    DIGEST_PARTS,
    PHRASE_KINDS,
    Digest,
    Document,
    KeyPhrases,
)

DEFAULT_TOP = 3

# A sentence is a candidate for a part when one of these cues reaches its threshold.
THRESHOLDS: dict[str, dict[str, float]] = {
    "problem": {"gap": 0.5, "problem": 0.5},
    "aim": {"aim": 0.5},
    "method": {"method": 0.5, "technique": 1.0},
    "finding": {"observation": 1.0},
}
# Its score is the weighted sum of its cues (see cues.py). "chosen" is 1 once an earlier part
# holds the sentence, so that a part prefers to say something new.
# fmt: off
WEIGHTS: dict[str, tuple[float, float, float, float]] = {
    #                   problem  aim   method finding
    "problem":         (  0.5,   0.1,   0.0,   0.0),
    "method":          (  0.0,   0.1,   0.8,   0.0),
    "gap":             (  1.2,  -0.3,  -0.6,   0.0),
    "aim":             ( -0.4,   1.2,   0.2,   0.0),
    "background":      (  0.1,  -0.1,  -0.6,   0.0),
    "technique":       ( -0.2,   0.0,   0.5,   0.0),
    "observation":     ( -0.6,  -0.5,  -0.6,   1.0),
    "own_work":        ( -0.2,   0.3,   0.4,   0.1),
    "cites_others":    ( -0.1,  -0.6,  -0.5,   0.0),
    "points_back":     ( -0.15, -0.15, -0.15, -0.1),
    "signpost":        ( -0.4,  -0.5,  -0.4,  -0.2),
    "hard_to_read":    ( -0.4,  -0.4,  -0.4,  -0.1),
    "early":           (  0.2,   0.2,   0.1,   0.1),
    "chosen":          (  0.0,  -0.2,  -0.6,  -0.2),
    "in_abstract":     (  0.5,   0.5,   0.4,   0.0),
    "in_introduction": (  0.3,   0.3,   0.1,   0.0),
    "in_methods":      ( -0.3,  -0.3,   0.2,   0.0),
    "in_results":      ( -0.4,  -0.3,  -0.2,   0.0),
    "in_conclusion":   ( -0.2,   0.1,   0.0,   0.0),
    "in_related":      ( -0.4,  -0.6,  -0.8,   0.0),
    "in_other":        ( -0.3,  -0.2,   0.0,   0.0),
    "looks_ahead":     ( -0.8,  -0.8,  -0.8,  -0.2),
    "in_outlook":      ( -0.8,  -0.8,  -0.8,   0.0),
    "in_back_matter":  ( -2.0,  -2.0,  -2.0,   0.0),
}
# fmt: on
# Rather a short list than a poor sentence: one must reach this score, and this share of the best.
LEAST_SCORE = 0.3
LEAST_SHARE_OF_BEST = 0.4
# Two sentences say the same when this share of their content words is common (Dice).
NEAR_DUPLICATE = 0.65

# Each mention of a phrase counts 1, plus these weights times its sentence's cues.
PHRASE_WEIGHTS = {
    "chosen": 3.0,
    "in_abstract": 2.0,
    "own_work": 1.0,
    "cites_others": -0.5,
    "in_related": -0.5,
    "in_back_matter": -1.0,
}
PHRASE_IN_TITLE = 5.0
MOST_PHRASES = 5

_WORD = re.compile(r"[^\W_]+")
_FUNCTION_WORDS = re.compile(
    r"an?|the|of|in|on|at|to|for|with|by|from|as|and|or|that|which|this|these|those|it|its|"
    r"their|such|we|our|here|is|are|was|were|be|been|has|have"
)
# A phrase of only these names nothing: "our proposed approach", "the task".
_GENERIC_WORDS = re.compile(
    r"method|model|approach|approache|system|technique|algorithm|framework|task|problem|issue|"
    r"baseline|proposed|new|novel|existing|previous|paper|work|study|analysi|cite"
)
_ORDINARY_WORD = re.compile(r"[a-z]+(?<!tion)(?: it| them)?")
_ARTICLE = re.compile(r"^(?:an?|An|[Tt]he|[Oo]ur) (?=\S)")

_Cues = Mapping[str, float]


def with_digest(document: Document, top: int = DEFAULT_TOP) -> Document:
    """Return a labelled document with its key phrases, and up to `top` sentences for each part."""
    count = len(document.sentences)
    all_cues = [cues(sentence, index / count) for index, sentence in enumerate(document.sentences)]
    chosen: dict[int, frozenset[str]] = {}
    parts = {}
    for part in DIGEST_PARTS:
        best: list[int] = []
        for index in _ranked(part, all_cues):
            words = frozenset(_content_words(document.sentences[index].text))
            if index in chosen or not any(_same(words, other) for other in chosen.values()):
                chosen[index] = words
                all_cues[index]["chosen"] = 1.0
                best.append(index)
            if len(best) == top:
                break
        parts[part] = tuple(best)
    phrases = (_leading_phrases(document, kind, all_cues) for kind in PHRASE_KINDS)
    return replace(document, digest=Digest(**parts), key_phrases=KeyPhrases(*phrases))


def _ranked(part: str, all_cues: Sequence[_Cues]) -> list[int]:
    column = DIGEST_PARTS.index(part)
    scores = {
        index: sum(WEIGHTS[cue][column] * value for cue, value in found.items() if cue in WEIGHTS)
        for index, found in enumerate(all_cues)
        if CODE not in found
        and any(found.get(cue, 0.0) >= least for cue, least in THRESHOLDS[part].items())
    }
    least = max(LEAST_SCORE, LEAST_SHARE_OF_BEST * max(scores.values(), default=0.0))
    return sorted((i for i in scores if scores[i] >= least), key=lambda i: -scores[i])


def _content_words(text: str) -> tuple[str, ...]:
    """Lower-case words, without function words and plural endings."""
    words = _WORD.findall(text.casefold())
    return tuple(word.removesuffix("s") for word in words if not _FUNCTION_WORDS.fullmatch(word))


def _same(one: frozenset[str], other: frozenset[str]) -> bool:
    return 2 * len(one & other) >= NEAR_DUPLICATE * (len(one) + len(other))


def _leading_phrases(document: Document, kind: str, all_cues: Sequence[_Cues]) -> tuple[str, ...]:
    scores: dict[tuple[str, ...], float] = {}
    wordings: dict[tuple[str, ...], Counter[str]] = {}
    for sentence, found in zip(document.sentences, all_cues, strict=True):
        for phrase in sentence.phrases:
            if phrase.kind != kind:
                continue
            words = _content_words(phrase.text)
            if all(_GENERIC_WORDS.fullmatch(word) or len(word) < 2 for word in words):
                continue
            # A lone ordinary word, such as "level" or "reduce", does not tell a reader much.
            if _ORDINARY_WORD.fullmatch(phrase.text):
                continue
            bonus = sum(weight * found.get(cue, 0.0) for cue, weight in PHRASE_WEIGHTS.items())
            scores[words] = scores.get(words, 0.0) + 1.0 + bonus
            wording = _ARTICLE.sub("", " ".join(phrase.text.split()))
            wordings.setdefault(words, Counter())[wording] += 1
    title = set(_content_words(document.title or ""))
    for words in scores:
        scores[words] += PHRASE_IN_TITLE * title.issuperset(words)
    leading: list[tuple[str, ...]] = []
    for words in sorted(scores, key=lambda words: -scores[words]):
        if len(leading) == MOST_PHRASES or scores[words] <= 0:
            break
        if not any(set(words) <= set(other) or set(other) <= set(words) for other in leading):
            leading.append(words)
    return tuple(wordings[words].most_common(1)[0][0] for words in leading)
