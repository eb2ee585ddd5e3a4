"""What a model attends to in a sentence, under readable words and word pieces."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from sentex_tf.engines.base import Prediction, Row
from sentex_tf.engines.local import LocalEngine
from sentex_tf.models.config import END, START
from sentex_tf.models.tokens import Tokens
from training.plots import head_maps, pooling_heat_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Past these a picture can no longer be read.
MAX_WORDS, MAX_PIECES = 200, 64
_FIRST, _LAST, _REST = "[CLS]", "[SEP]", "…"
_WORD = re.compile(r"\w+(?:[-'’]\w+)*|\S")


@dataclass(frozen=True)
class Attention:
    """One model's attention in one sentence.

    Attributes:
        label: What the model calls the sentence.
        words: Between the encoder's two markers, and the same for every tokenizer.
        pooling: `(words,)`, each word's pieces added up. It sums to one.
        context: `(heads, queries, keys)`; None unless the model is context-enhanced.
        queries: The previous and the next sentence's piece at each of the target's positions.
        keys: The target's pieces.
    """

    label: str
    words: Sequence[str]
    pooling: np.ndarray
    context: np.ndarray | None = None
    queries: Sequence[str] = ()
    keys: Sequence[str] = ()


def passage_rows(sentences: Sequence[str]) -> list[Row]:
    """Return consecutive sentences, whose citations are already masked, as one abstract."""
    texts = ["", *sentences, ""]
    return [Row(text, texts[i], texts[i + 2], i) for i, text in enumerate(sentences)]


def read_attention(engine: LocalEngine, rows: Sequence[Row]) -> list[Attention]:
    """Run `engine` on `rows`, and return its attention in each."""
    neighbours = [(row.previous or START, row.next or END) for row in rows]
    encoded = engine.encode(sorted({text for pair in neighbours for text in pair}))
    results = zip(engine.outputs(rows, context_attention=True), engine.predict(rows), strict=True)
    views = []
    for row, pair, ((tokens, outputs), prediction) in zip(rows, neighbours, results, strict=True):
        keys = _pieces(row.text, tokens)
        sides = (_pieces(text, encoded[text][0]) for text in pair)
        queries = [f"{a} | {b}" for a, b, _ in zip_longest(*sides, keys, fillvalue="·")]
        words, pooling = _word_weights(row.text, tokens, outputs["pooling"])
        context = outputs.get("context_attention")
        views.append(
            Attention(_label(prediction), words, pooling, context, queries[: len(keys)], keys)
        )
    return views


def pooling_figure(views: Mapping[str, Attention]) -> "Figure":
    """Draw one sentence as each named model pools it. An empty name shows only the label."""
    weights = {f"{name}: {v.label}" if name else v.label: v.pooling for name, v in views.items()}
    return pooling_heat_map(next(iter(views.values())).words, weights, "Pooling weights (%)")


def context_figure(view: Attention) -> "Figure | None":
    """Draw each head's map from the context to the target, if the model has such heads."""
    if view.context is None:
        return None
    title = "Context (rows: previous | next) to target (columns)"
    if len(view.keys) > MAX_PIECES:
        title += f", first {MAX_PIECES} of {len(view.keys)} pieces"
    shown = slice(MAX_PIECES)
    return head_maps(view.context[:, shown, shown], view.queries[shown], view.keys[shown], title)


def _label(prediction: Prediction) -> str:
    scores = prediction.scores
    return max(scores, key=scores.__getitem__) if scores else prediction.discourse or ""


def _pieces(text: str, tokens: Tokens) -> list[str]:
    """Spell each piece as the text does; "##" marks one that continues a word."""
    names = [
        ("##" if start and text[start - 1 : start + 1].isalnum() else "") + text[start:end].strip()
        for start, end in tokens.offsets[1:-1].tolist()
    ]
    return [_FIRST, *names, _LAST]


def _word_weights(text: str, tokens: Tokens, pooling: np.ndarray) -> tuple[list[str], np.ndarray]:
    found = list(_WORD.finditer(text))
    words = [word[0] for word in found[:MAX_WORDS]] + [_REST] * (len(found) > MAX_WORDS)
    inner = np.searchsorted([word.end() for word in found], tokens.offsets[1:-1, 0], "right")
    columns = [0, *np.minimum(inner + 1, len(words)), len(words) + 1]
    return [_FIRST, *words, _LAST], np.bincount(columns, pooling)
