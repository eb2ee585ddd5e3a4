"""`training.run` and `training.evaluate`, end to end on the starter corpus."""

import json
import shutil
import sys

import numpy as np
import pytest

from sentex_tf import Extractor
from sentex_tf.commands import run_command
from sentex_tf.models.folder import read_info, read_trained_weights
from training import evaluate, run
from training.metrics import read_outcomes

SMALL = ["--lstm-units", "8", "--adapter-rank", "2"]


def command(module, *arguments):
    return run_command(lambda: module.main([str(argument) for argument in arguments]))


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.fixture(scope="module")
def flags(tiny_encoder):
    rates = ["--head-rate", 0.01, "--encoder-rate", 0.02, "--batch-size", 4, "--dropout", 0]
    return ["--dataset", "sample", "--encoder", tiny_encoder, *SMALL, *rates, "--epochs", 8]


@pytest.fixture(scope="module")
def trained(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert command(run, *flags, "--folds", 2, "--output", folder) == 0
    return folder


def test_cross_validation_predicts_every_sentence_once(trained):
    outcomes = read_outcomes(trained / "predictions.jsonl")
    assert len({(o["document"], o["sentence"]) for o in outcomes}) == len(outcomes) == 205
    assert len({(o["document"], o["fold"]) for o in outcomes}) == 40
    right = np.mean([o["gold"] == o["predicted"] for o in outcomes])
    assert metrics(trained)["accuracy"] == pytest.approx(right)
    assert list((trained / "tensorboard").rglob("events.*"))


def test_it_learns_and_evaluate_warns_of_the_data_that_it_learned(trained, tmp_path, capsys):
    arguments = ["--model", trained, "--dataset", "sample", "--folds", 2, "--output", tmp_path]
    assert command(evaluate, *arguments, "--fold", 1) == 0
    assert metrics(tmp_path)["accuracy"] > 0.65
    assert "was trained on" in capsys.readouterr().err

    assert command(evaluate, *arguments) == 0
    assert metrics(tmp_path)["macro_f1"] == metrics(trained)["folds"][0]["macro_f1"]
    assert "was trained on" not in capsys.readouterr().err


def test_resuming_repeats_only_the_missing_fold_to_the_same_result(flags, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "run")
    shutil.rmtree(folder / "folds" / "1")
    written = (folder / "model" / "config.json").stat().st_mtime_ns
    assert command(run, *flags, "--folds", 2, "--output", folder, "--resume") == 0
    assert (folder / "model" / "config.json").stat().st_mtime_ns == written
    assert metrics(folder) == metrics(trained)


def test_a_run_starts_from_an_earlier_model_and_keeps_its_other_heads(tiny_model, tmp_path):
    still = ["--head-rate", 0, "--encoder-rate", 0, "--epochs", 1, "--max-documents", 10]
    assert (
        command(run, "--dataset", "sample", "--init", tiny_model, *still, "--output", tmp_path) == 0
    )
    assert metrics(tmp_path)["before"]["confusion_matrix"] == metrics(tmp_path)["confusion_matrix"]
    found, wanted = read_trained_weights(tmp_path / "model"), read_trained_weights(tiny_model)
    assert found.keys() == wanted.keys()
    assert all(np.array_equal(found[name], wanted[name]) for name in wanted)


def test_discourse_trains_through_the_same_command_with_self_training(
    tiny_encoder, tiny_model, tmp_path
):
    unlabelled = tmp_path / "more.txt"
    unlabelled.write_text("Glaciers retreat faster than every model we know predicts.\n")
    folder = tmp_path / "run"
    arguments = [
        "--dataset",
        "sample-discourse",
        "--architecture",
        "hsln",
        "--encoder",
        tiny_encoder,
    ]
    arguments += ["--self-train", unlabelled, "--teacher", tiny_model, "--head-rate", 0.02]
    assert command(run, *arguments, *SMALL, "--output", folder) == 0

    assert metrics(folder)["accuracy"] > 0.6
    (added,) = read_outcomes(folder / "model-labelled.jsonl")
    assert [s["label_source"] for s in added["sentences"]] == ["model"]
    assert read_info(folder / "model").card["trained_on"][0]["documents"] == 28 + 1
    document = Extractor(folder, engine="tensorflow").extract_text("Soil erodes. We map it.")
    assert [(s.label, bool(s.discourse)) for s in document.sentences] == [(None, True)] * 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--architecture", "hsln"], 2, "Choose --architecture context-enhanced"),
        (["--without", "crf"], 2, "--without is for the hsln"),
        (["--encoder", "./no/such/folder"], 1, "no such folder"),
        (["--init", "no-such-model"], 1, "not a model"),
        (["--self-train", "no-such-file.csv"], 2, "no such file or dataset"),
        (["--self-train", "sample", "--teacher", "no-such-model"], 1, "not a model"),
        (["--dataset", "sample-discourse", "--without", "token"], 2, "--architecture hsln"),
    ],
)
def test_what_is_missing_is_found_before_any_work(arguments, status, message, tmp_path, capsys):
    assert command(run, "--dataset", "sample", *arguments, "--output", tmp_path / "run") == status
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_paper_preset_names_the_way_out_when_its_encoder_cannot_be_had(
    monkeypatch, tmp_path, capsys
):
    def refuse(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    monkeypatch.setattr("sentex_tf.models.encoder_files._cached", lambda *_: None)
    arguments = ["--dataset", "sample", "--preset", "paper", "--augmenter", "none"]
    assert command(run, *arguments, "--output", tmp_path) == 1
    assert "--preset cpu" in capsys.readouterr().err


def test_a_loss_that_is_not_a_number_stops_the_run(tiny_encoder, tmp_path, capsys):
    arguments = ["--dataset", "sample-discourse", "--architecture", "hsln", "--head-rate", 1e38]
    arguments += ["--without", "sentence", "--without", "abstract", "--without", "crf"]
    assert command(run, *arguments, "--encoder", tiny_encoder, "--output", tmp_path) == 1
    assert "lower --encoder-rate and --head-rate" in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_evaluate_leaves_a_runs_own_results_alone(trained):
    assert command(evaluate, "--model", trained, "--dataset", "sample", "--output", trained) == 2


def test_a_missing_extra_gives_its_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert command(run, "--dataset", "sample") == 1
    assert 'pip install ".[train]"' in capsys.readouterr().err


def test_a_finished_run_is_neither_overwritten_nor_resumed_with_other_flags(flags, trained, capsys):
    assert command(run, *flags, "--folds", 2, "--output", trained) == 2
    assert command(run, *flags, "--folds", 2, "--output", trained, "--resume", "--seed", 1) == 2
    assert "started with seed 0, not 1" in capsys.readouterr().err
