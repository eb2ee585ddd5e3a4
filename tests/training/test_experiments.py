import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

from sentex_tf.commands import run_command
from training.experiments import __main__ as experiments
from training.experiments import zhang
from training.experiments.cells import Cell, Grid
from training.experiments.statistics import paired_bootstrap, score
from training.experiments.table import Row, run_rows, summarize

DATA = Path(__file__).parent / "data"


def command(*arguments):
    return run_command(lambda: experiments.main([str(argument) for argument in arguments]))


def counts(gold, found):
    """Return `(1, documents, 3, 4)` from labels `(documents, sentences)`."""
    return np.einsum("dsg,dsf->dgf", np.eye(3)[gold], np.eye(4)[found])[None]


def test_macro_f1_from_counts_equals_scikit_learns():
    gold, found = np.random.default_rng(0).integers(0, 3, (2, 10, 6))
    wanted = f1_score(gold.ravel(), found.ravel(), average="macro")
    assert score(counts(gold, found).sum((0, 1)), "macro_f1") == pytest.approx(wanted)


def test_the_bootstrap_resamples_documents_not_sentences():
    gold = np.zeros((20, 30), int)
    one_document, every_document = gold.copy(), gold.copy()
    one_document[0, :20] = 1
    every_document[:, 0] = 1

    lumped, spread = (
        paired_bootstrap(counts(gold, gold), counts(gold, errors), "accuracy")
        for errors in (one_document, every_document)
    )

    assert lumped.value == pytest.approx(20 / 600) == spread.value
    # A resample misses the one document with probability 0.95 ** 20.
    assert lumped.p == pytest.approx(2 * 0.95**20, abs=0.03)
    assert spread.p < 0.001


def test_a_grid_trains_reports_and_resumes_from_its_files(tiny_encoder, tmp_path, monkeypatch):
    flags = ["architectures", "--dataset", "sample", "--encoder", tiny_encoder, "--folds", 1]
    flags += ["--epochs", 1, "--tuning", "frozen", "--lstm-units", 4, "--output", tmp_path]
    only = ["--only", "TF-IDF", "--only", "bilstm-att"]
    assert command(*flags, *only) == 0
    table = (tmp_path / "architectures-sample.md").read_text()
    rows = json.loads((tmp_path / "architectures-sample.json").read_text())["rows"]
    assert [("macro_f1" in row) for row in rows] == [True, True, False, False, False, False]
    assert rows[0]["difference"]["value"] == pytest.approx(
        rows[0]["macro_f1"] - rows[1]["macro_f1"]
    )
    assert table.count("not run") == 4
    assert (tmp_path / "architectures-sample.png").stat().st_size > 0

    started = []
    monkeypatch.setattr(Grid, "run", lambda self, cell, *_, **__: started.append(cell))
    assert command(*flags, *only) == 0
    assert (started, (tmp_path / "architectures-sample.md").read_text()) == ([], table)
    command(*flags, *only, "--head-rate", 0.5)
    assert [cell.choices["architecture"] for cell in started] == ["bilstm-att"]


def test_a_row_that_cannot_run_is_reported_and_the_others_go_on(tmp_path, capsys):
    flags = ["--dataset", "sample", "--folds", 1, "--output", tmp_path]
    assert command("augmenters", *flags, "--only", "fe-llm, true", "--only", "TF-IDF") == 1
    assert "fe-llm, true was not run" in capsys.readouterr().err
    assert len(list((tmp_path / "cells").iterdir())) == 1


def test_pre_training_on_the_test_documents_is_refused(tiny_encoder, tmp_path, caplog):
    choices = {"encoder": str(tiny_encoder), "epochs": 1, "lstm_units": 4}
    grid = Grid(tmp_path, tmp_path / "models", choices=choices, folds=2)
    local = Cell("sample-discourse", {"architecture": "hsln", "without": ("sentence", "crf")})
    row = Row("as it is", Cell(local.dataset, local.choices, start=local, trains=False))
    assert run_rows(grid, [row], [row]) == 1
    assert "holds test documents" in caplog.text
    assert [grid.stored(row.cell, 0, fold) is None for fold in (0, 1)] == [False, True]


def test_a_cell_of_format_1_is_still_found_and_read(tmp_path):
    shutil.copytree(DATA / "cells-v1", tmp_path / "cells")
    row = Row("baseline", zhang.cell("sample", "tfidf"))
    (summary,) = summarize(Grid(tmp_path, tmp_path, folds=1), [row])
    (stored,) = (json.loads(path.read_text()) for path in (DATA / "cells-v1").iterdir())
    wanted = np.sum(list(stored["documents"].values()), axis=0)[:, :-1]
    assert summary["confusion_matrix"] == wanted.tolist()


def test_label_shares_follow_the_usual_order_of_an_abstract(tmp_path):
    assert command("label-positions", "--dataset", "sample-discourse", "--output", tmp_path) == 0
    rows = json.loads((tmp_path / "label-positions-sample-discourse.json").read_text())["rows"]
    assert [max(rows[i], key=rows[i].get) for i in (0, -1)] == ["background", "observation"]
