"""Temperature scaling of problem/method scores."""

from collections.abc import Sequence

import numpy as np

from sentex_tf.document import LABELS
from training.metrics import Outcome


def fit_temperature(outcomes: Sequence[Outcome]) -> float:
    """Return the temperature under which the gold labels are likeliest."""
    rows, gold = np.arange(len(outcomes)), [LABELS.index(o["gold"]) for o in outcomes]
    logits = _logits(outcomes)
    return min(
        (step / 20 for step in range(10, 101)),
        key=lambda temperature: -_log_softmax(logits / temperature)[rows, gold].mean(),
    )


def calibrate_folds(folds: Sequence[Sequence[Outcome]]) -> list[list[Outcome]]:
    """Rescale each fold by the temperature of the others, so that its own labels play no part."""
    calibrated = []
    for index, fold in enumerate(folds):
        others = [o for number, each in enumerate(folds) if number != index for o in each]
        chances = np.exp(_log_softmax(_logits(fold) / fit_temperature(others))).tolist()
        scores = (dict(zip(LABELS, row, strict=True)) for row in chances)
        calibrated.append([{**o, "scores": s} for o, s in zip(fold, scores, strict=True)])
    return calibrated


def _logits(outcomes: Sequence[Outcome]) -> np.ndarray:
    """Return `(outcomes, labels)`."""
    return np.log([[max(o["scores"][label], 1e-12) for label in LABELS] for o in outcomes])


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
