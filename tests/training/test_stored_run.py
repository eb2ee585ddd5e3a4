"""A run of format 1, stopped after its first epoch, still resumes to the result that it had."""

import json
import shutil
from pathlib import Path

import pytest

from sentex_tf.commands import run_command
from sentex_tf.document import LABELS
from training import run
from training.metrics import pooled_metrics, read_outcomes

STORED = Path(__file__).parent / "data" / "run-v1"
MODEL = Path(__file__).parents[1] / "sentex_tf" / "models" / "data" / "model-v1"
FLAGS = "--dataset sentences.csv --init start --epochs 2 --head-rate 0.05 --output stopped"


def test_the_checkpoint_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "run"))
    shutil.copytree(MODEL, "start")

    assert run_command(lambda: run.main([*FLAGS.split(), "--resume"])) == 0

    assert "Resuming at step" in capsys.readouterr().err
    found = read_outcomes(Path("stopped/predictions.jsonl"))
    for outcome, wanted in zip(found, read_outcomes(STORED / "predictions.jsonl"), strict=True):
        assert outcome["scores"] == pytest.approx(wanted["scores"], abs=1e-3)


def test_the_predictions_give_the_metrics():
    found = pooled_metrics([read_outcomes(STORED / "predictions.jsonl")], LABELS)
    wanted = json.loads((STORED / "metrics.json").read_text())
    for name in ("accuracy", "macro_f1", "confusion_matrix", "labels"):
        assert found[name] == wanted[name]
