"""Scores from confusion counts, and whether two systems differ by more than noise."""

from dataclasses import dataclass

import numpy as np

_RESAMPLES = 10_000
_BLOCK = 500


def label_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Return each label's scores `(..., labels)` from counts `(..., labels, labels + 1)`."""
    right = np.diagonal(counts, axis1=-2, axis2=-1)
    support, predicted = counts.sum(-1), counts.sum(-2)[..., :-1]
    return {
        "precision": right / np.maximum(predicted, 1),
        "recall": right / np.maximum(support, 1),
        "f1": 2 * right / np.maximum(support + predicted, 1),
        "support": support,
    }


def score(counts: np.ndarray, metric: str) -> np.ndarray:
    """Return "accuracy" or "macro_f1" `(...)` from counts `(..., labels, labels + 1)`."""
    if metric == "accuracy":
        return np.trace(counts, axis1=-2, axis2=-1) / np.maximum(counts.sum((-2, -1)), 1)
    seen = counts.sum(-1) + counts.sum(-2)[..., :-1] > 0
    return label_scores(counts)["f1"].sum(-1) / np.maximum(seen.sum(-1), 1)


@dataclass(frozen=True)
class Difference:
    """A difference in score, its 95% interval, and the two-sided p-value of no difference."""

    value: float
    low: float
    high: float
    p: float


def paired_bootstrap(system: np.ndarray, baseline: np.ndarray, metric: str) -> Difference:
    """Compare two systems by resampling whole documents, the same ones for both.

    Each takes counts `(seeds, documents, labels, labels + 1)`; scores are averaged over seeds.
    The interval reflects the choice of test documents, not the luck of training.
    """
    random = np.random.default_rng(0)
    documents = system.shape[1]

    def difference(weights: np.ndarray) -> np.ndarray:
        first, second = (
            score(np.tensordot(weights, counts, (1, 1)), metric).mean(1)
            for counts in (system, baseline)
        )
        return first - second

    shares = np.full(documents, 1 / documents)
    draws = (random.multinomial(documents, shares, _BLOCK) for _ in range(_RESAMPLES // _BLOCK))
    samples = np.concatenate([difference(draw.astype(float)) for draw in draws])
    low, high = np.percentile(samples, [2.5, 97.5])
    tail = (min((samples <= 0).sum(), (samples >= 0).sum()) + 1) / (len(samples) + 1)
    value = difference(np.ones((1, documents)))[0]
    return Difference(float(value), float(low), float(high), float(min(2 * tail, 1)))
