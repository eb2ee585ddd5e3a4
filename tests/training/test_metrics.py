from dataclasses import replace

import pytest

from sentex_tf.document import LABELS
from sentex_tf.engines import Prediction
from training.calibration import calibrate_folds, fit_temperature
from training.datasets import PROBLEM_METHOD, load_dataset
from training.metrics import compute_metrics, format_metrics, pooled_metrics, predict_outcomes


def outcomes(*pairs, **extra):
    return [{"gold": gold, "predicted": found, **extra} for gold, found in pairs]


def test_scores_equal_those_worked_out_by_hand():
    pairs = [
        ("problem", "problem"),
        ("problem", "method"),
        ("method", "method"),
        ("both", "method"),
    ]
    metrics = compute_metrics(outcomes(*pairs), LABELS)
    assert metrics["accuracy"] == 0.5
    assert metrics["labels"]["method"] == pytest.approx(
        {"precision": 1 / 3, "recall": 1, "f1": 0.5, "support": 1}
    )
    assert metrics["macro_f1"] == pytest.approx((2 / 3 + 0.5 + 0) / 3)
    assert metrics["confusion_matrix"] == [[1, 1, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert "macro F1 0.389" in format_metrics(metrics)


def test_a_phrase_counts_only_with_its_kind_and_both_ends():
    gold = [["method", 0, 4], ["problem", 6, 9]]
    found = [["method", 0, 4], ["method", 6, 9], ["problem", 6, 8]]
    rows = outcomes(("both", "both"), gold_phrases=gold, phrases=found)
    assert compute_metrics(rows, LABELS)["phrases"] == pytest.approx(
        {"precision": 1 / 3, "recall": 0.5, "f1": 0.4}
    )


def test_folds_are_pooled_by_sentence_not_averaged():
    right, wrong = ("both", "both"), ("both", "method")
    metrics = pooled_metrics([outcomes(right, right, right), outcomes(wrong)], LABELS)
    assert metrics["accuracy"] == 0.75
    assert [fold["accuracy"] for fold in metrics["folds"]] == [1, 0]


def test_overconfidence_is_measured_and_a_temperature_undoes_it():
    scores = {"problem": 0.9, "method": 0.1, "both": 0.0, "neither": 0.0}
    rows = outcomes(*[("problem", "problem")] * 3, ("method", "problem"), scores=scores)
    assert compute_metrics(rows, LABELS)["calibration_error"] == pytest.approx(0.15)
    # Odds of 9 to 1 should be 3 to 1.
    assert fit_temperature(rows) == 2


def test_a_fold_is_calibrated_by_the_other_folds_labels_alone():
    scores = {"problem": 0.9, "method": 0.1, "both": 0.0, "neither": 0.0}
    right, wrong = ("problem", "problem"), ("method", "problem")
    folds = [outcomes(*[right] * count, wrong, scores=scores) for count in (3, 9)]
    first, second = calibrate_folds(folds)
    assert [o["scores"]["problem"] for o in first] == pytest.approx([0.9] * 4, abs=1e-4)
    assert [o["scores"]["problem"] for o in second] == pytest.approx([0.75] * 10, abs=1e-4)


def test_only_reviewed_sentences_are_scored_where_there_are_any():
    class Constant:
        model_name = "constant"

        def predict(self, rows, attention=False):
            return [Prediction({"method": 1.0}) for _ in rows]

    document = load_dataset("sample").documents[0]
    first, *rest = (replace(s, label_source="model") for s in document.sentences)
    reviewed = replace(document, sentences=(replace(first, label_source="user"), *rest))
    assert len(predict_outcomes(Constant(), [document], PROBLEM_METHOD)) == len(rest) + 1
    assert [o["text"] for o in predict_outcomes(Constant(), [reviewed], PROBLEM_METHOD)] == [
        first.text
    ]
