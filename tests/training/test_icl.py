import csv
import json
from types import SimpleNamespace

import pytest

from sentex_tf.errors import UsageError
from tests.training.chat_server import serve
from training import icl
from training.baseline import outcome_at, scored_places
from training.datasets import load_dataset, split_dataset
from training.prompting import parse_label, parse_paragraph

DATASET = load_dataset("sample")
SPLIT = split_dataset(DATASET)
GOLD = {s.text: s.label for document in DATASET.documents for s in document.sentences}


@pytest.fixture
def server(monkeypatch, tmp_path):
    yield from serve(monkeypatch, tmp_path)


def run(server, folder, *flags):
    icl.main(["--dataset=sample", "--compare=0", f"--output={folder}", *server.flags, *flags])
    with (folder / "errors.csv").open(encoding="utf-8-sig") as file:
        return json.loads((folder / "metrics.json").read_text()), list(csv.DictReader(file))


def unnumbered(paragraph):
    return [line.split(". ", 1)[1] for line in paragraph.splitlines()]


def paragraph_oracle(messages):
    labels = [GOLD[text] for text in unnumbered(messages[-1])]
    return "\n".join(
        f"{name}: " + (", ".join(str(n) for n, x in enumerate(labels, 1) if x == name) or "none")
        for name in ("problem", "method", "both")
    )


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Method.", "method"),
        ("**Category:** both\nIt names a task and a model.", "both"),
        ("not a problem", None),
        ("problem or method", None),
        ("The method is new.", None),
        ("", None),
    ],
)
def test_only_a_plain_answer_is_a_label(reply, label):
    assert parse_label(reply) == label


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        ("Sure!\nProblem: 1\n**Method:** none\nBoth: [3].", ["problem", "neither", "both"]),
        ("problem: 1 and 2\nmethod: 2, 3\nboth: none", ["problem", "both", "method"]),
        ("problem: 1\nmethod: 2", None),
        ("problem: 4\nmethod: none\nboth: none", None),
        ("problem: all but 1\nmethod: none\nboth: none", None),
        ("problem: 1\nmethod: none\nboth: none\nneither: 1", None),
        ("I cannot tell.", None),
    ],
)
def test_a_paragraph_needs_all_three_lists(reply, labels):
    assert parse_paragraph(reply, 3) == labels


@pytest.mark.parametrize("level", ["sentence", "paragraph"])
def test_an_oracle_scores_one_and_sees_only_training_labels(server, tmp_path, level):
    server.reply = paragraph_oracle if level == "paragraph" else lambda turns: GOLD[turns[-1]]
    metrics, errors = run(server, tmp_path, f"--level={level}")
    assert (metrics["macro_f1"], metrics["unparsed"], errors) == (1, 0, [])
    assert metrics["sentences"] == sum(len(document.sentences) for document in SPLIT.test)

    shown = {turn["content"] for body in server.bodies for turn in body["messages"][1:-1:2]}
    if level == "paragraph":
        shown = {text for paragraph in shown for text in unnumbered(paragraph)}
    assert shown <= {s.text for document in SPLIT.train for s in document.sentences}
    assert {GOLD[text] for text in shown} == set(DATASET.labels)


def test_an_unparsed_reply_is_an_error_and_never_a_label(server, tmp_path, capsys):
    server.reply = lambda _: "Hard to say."
    metrics, errors = run(server, tmp_path, "--level=paragraph")
    assert (metrics["accuracy"], metrics["unparsed"]) == (0, metrics["sentences"])
    assert {row["llm"] for row in errors} == {"unparsed"}
    assert f"No usable reply for {len(errors)} of" in capsys.readouterr().out


def test_errors_stand_beside_those_of_a_small_model(server, tmp_path, monkeypatch, tiny_encoder):
    def fit(settings, dataset, split):
        assert (settings.max_sentences, settings.architecture) == (50, "bilstm-att")
        places = scored_places(split.test, dataset.task)
        return SimpleNamespace(outcomes=[outcome_at(p, dataset.task, "method") for p in places])

    monkeypatch.setattr("training.fit.fit", fit)
    server.reply = lambda _: "problem"
    metrics, errors = run(server, tmp_path, "--compare=50", f"--encoder={tiny_encoder}")
    assert metrics["trained"]["labels"]["method"]["recall"] == 1
    assert [errors[0][name] for name in ("gold", "llm", "trained")] == [
        "method",
        "problem",
        "method",
    ]
    assert errors[-1]["gold"] == "problem"


def test_discourse_is_refused_before_any_request(server):
    with pytest.raises(UsageError, match="discourse"):
        icl.main(["--dataset=sample-discourse", *server.flags])
    assert not server.bodies
