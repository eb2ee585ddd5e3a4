"""Predictions beside their gold, and the scores that follow from them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sentex_tf.annotate import annotate
from sentex_tf.document import Document, Sentence
from sentex_tf.engines import Engine
from sentex_tf.errors import require
from sentex_tf.files import write_text
from training.datasets import DISCOURSE

FORMAT_VERSION = 1
_CALIBRATION_BINS = 10

Outcome = dict[str, Any]
"""A line of `predictions.jsonl`: `document`, `sentence`, `text`, `gold`, `predicted`, and more."""


def predict_outcomes(
    engine: Engine, documents: Sequence[Document], task: str, has_phrases: bool = False
) -> list[Outcome]:
    """Run `engine` on labelled documents; return an outcome for each sentence that is scored.

    Where a user has reviewed some sentences, only those count: the rest are a model's guesses.
    """
    reviewed = any(s.label_source == "user" for d in documents for s in d.sentences)
    outcomes = []
    for document, result in zip(documents, annotate(documents, engine), strict=True):
        for index, (gold, found) in enumerate(
            zip(document.sentences, result.sentences, strict=True)
        ):
            if reviewed and gold.label_source != "user":
                continue
            outcome = _outcome(gold, found, task, has_phrases and not reviewed)
            if outcome["gold"] is not None:
                place = {
                    "format_version": FORMAT_VERSION,
                    "document": document.id,
                    "sentence": index,
                }
                outcomes.append(place | outcome)
    return outcomes


def _outcome(gold: Sentence, found: Sentence, task: str, has_phrases: bool) -> Outcome:
    if task == DISCOURSE:
        outcome: Outcome = {"text": gold.text, "gold": gold.discourse, "predicted": found.discourse}
        if gold.roles and found.roles:
            outcome |= {"gold_roles": dict(gold.roles), "roles": found.roles}
        return outcome
    outcome = {"text": gold.text, "gold": gold.label, "predicted": found.label}
    outcome["scores"] = found.scores
    if has_phrases:
        for name, sentence in (("gold_phrases", gold), ("phrases", found)):
            outcome[name] = [[p.kind, p.start, p.end] for p in sentence.phrases]
    return outcome


def compute_metrics(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, Any]:
    """Return all scores, from 0 to 1. The confusion matrix has a row for each gold label.

    Macro averages run over the labels that occur in the gold or in the predictions.
    """
    sklearn = require("sklearn.metrics", "train")
    gold, found = ([str(o[key]) for o in outcomes] for key in ("gold", "predicted"))
    rows = sklearn.precision_recall_fscore_support(gold, found, labels=labels, zero_division=0)
    seen = np.isin(labels, [*gold, *found])
    names = ("precision", "recall", "f1")
    metrics: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "sentences": len(outcomes),
        "accuracy": float(sklearn.accuracy_score(gold, found)),
        **{f"macro_{n}": float(row[seen].mean()) for n, row in zip(names, rows, strict=False)},
        "labels": {
            label: {
                name: row[i].item() for name, row in zip((*names, "support"), rows, strict=True)
            }
            for i, label in enumerate(labels)
        },
        "confusion_matrix": sklearn.confusion_matrix(gold, found, labels=labels).tolist(),
    }
    if any("phrases" in outcome for outcome in outcomes):
        metrics["phrases"] = _span_scores(outcomes)
    if all(outcome.get("scores") for outcome in outcomes):
        confidence = [max(outcome["scores"].values()) for outcome in outcomes]
        metrics["calibration_error"] = _calibration_error(confidence, np.equal(gold, found))
    for role in sorted({role for outcome in outcomes for role in outcome.get("gold_roles", ())}):
        known = [outcome for outcome in outcomes if role in outcome.get("gold_roles", ())]
        truth = np.array([outcome["gold_roles"][role] for outcome in known]) > 0.5
        chances = np.array([outcome["roles"][role] for outcome in known])
        metrics.setdefault("roles", {})[role] = {
            "f1": float(sklearn.f1_score(truth, chances > 0.5, zero_division=0)),
            "calibration_error": _calibration_error(chances, truth),
        }
    return metrics


def _span_scores(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """A phrase is right when its kind and both of its ends are."""
    gold, found = (
        {(i, *span) for i, outcome in enumerate(outcomes) for span in outcome.get(key, ())}
        for key in ("gold_phrases", "phrases")
    )
    right = len(gold & found)
    return {
        "precision": right / max(len(found), 1),
        "recall": right / max(len(gold), 1),
        "f1": 2 * right / max(len(gold) + len(found), 1),
    }


def _calibration_error(confidence: Any, right: np.ndarray) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    confidence = np.asarray(confidence)
    bins = np.minimum((confidence * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(confidence))


def format_metrics(metrics: dict[str, Any]) -> str:
    """Return the scores as a plain table, with the confusion matrix on its right."""
    labels = metrics["labels"]
    width = max(map(len, labels)) + 2
    lines = [
        f"{'':{width}}precision  recall      F1  count | predicted as",
        f"{'':{width + 32}} |" + "".join(f"{label:>{width}}" for label in labels),
    ]
    for (label, s), row in zip(labels.items(), metrics["confusion_matrix"], strict=True):
        lines.append(
            f"{label:{width}}{s['precision']:9.3f}{s['recall']:8.3f}{s['f1']:8.3f}"
            f"{int(s['support']):7d} |" + "".join(f"{count:{width}d}" for count in row)
        )
    lines.append(
        f"{'macro':{width}}{metrics['macro_precision']:9.3f}{metrics['macro_recall']:8.3f}"
        f"{metrics['macro_f1']:8.3f}{metrics['sentences']:7d}"
    )
    lines.append(f"\nAccuracy {metrics['accuracy']:.3f}, macro F1 {metrics['macro_f1']:.3f}")
    if "phrases" in metrics:
        lines.append(f"Phrase span F1 {metrics['phrases']['f1']:.3f}")
    lines += [f"{r.capitalize()} F1 {s['f1']:.3f}" for r, s in metrics.get("roles", {}).items()]
    if len(metrics.get("folds", ())) > 1:
        each = ", ".join(f"{fold['macro_f1']:.3f}" for fold in metrics["folds"])
        lines.append(f"Macro F1 by fold: {each} (standard deviation {metrics['macro_f1_std']:.3f})")
    if "before" in metrics:
        before = metrics["before"]
        lines.append(
            f"Before training: accuracy {before['accuracy']:.3f}, macro F1 {before['macro_f1']:.3f}"
        )
    return "\n".join(lines)


def pooled_metrics(folds: Sequence[Sequence[Outcome]], labels: Sequence[str]) -> dict[str, Any]:
    """Return the scores over all folds' outcomes together, with the spread across folds."""
    metrics = compute_metrics([outcome for fold in folds for outcome in fold], labels)
    each = [compute_metrics(fold, labels) for fold in folds if fold]
    metrics["folds"] = [{k: m[k] for k in ("sentences", "accuracy", "macro_f1")} for m in each]
    if len(each) > 1:
        metrics["macro_f1_std"] = float(np.std([m["macro_f1"] for m in each], ddof=1))
    return metrics


def write_outcomes(path: Path, outcomes: Sequence[Outcome]) -> None:
    write_text(path, "".join(json.dumps(outcome) + "\n" for outcome in outcomes))


def read_outcomes(path: Path) -> list[Outcome]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
