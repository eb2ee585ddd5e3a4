import csv
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sentex_tf.document import LABELS
from sentex_tf.errors import InputError, UsageError
from training import audit
from training.baseline import tfidf_outcomes
from training.datasets import load_dataset
from training.datasets.files import mirror
from training.disputes import Dispute, all_documents
from training.review import (
    apply_corrections,
    read_corrections,
    sentence_key,
    write_dataset,
    write_review,
)

CUES = {"problem": "is unsolved", "method": "we apply", "both": "we solve", "neither": "see below"}
FLIPPED = {5, 22, 47}


def write_labels(path, flipped=(), documents=12):
    """Write 60 sentences whose label follows from a cue, but for the flipped ones."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["document", "text", "label"])
        for n in range(60):
            text = f"=Case {n} {CUES[LABELS[n % 4]]}, naïvely."
            writer.writerow([f"{n * documents // 60:03}", text, LABELS[(n + (n in flipped)) % 4]])
    return str(path)


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_sheet(path, rows, encoding="utf-8", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def labels(name):
    return [s.label for d in all_documents(load_dataset(str(name))) for s in d.sentences]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def audited(tmp_path):
    noisy = write_labels(tmp_path / "noisy.csv", FLIPPED)
    audit.main(["--dataset", noisy, "--tfidf", "--folds=3"])
    return noisy, tmp_path / "review.csv"


@pytest.mark.parametrize("documents", [12, 1])
def test_flipped_labels_come_first_and_are_corrected(tmp_path, documents):
    noisy = write_labels(tmp_path / "noisy.csv", FLIPPED, documents)
    audit.main(["find", "--dataset", noisy, "--tfidf", "--folds=4", "--top=3"])
    rows = read_sheet(tmp_path / "review.csv")
    assert {int(row["text"].split()[1]) for row in rows} == FLIPPED
    assert [row["margin"] for row in rows] == sorted((row["margin"] for row in rows), reverse=True)
    assert all(row["text"].startswith("'=") for row in rows)

    # As a spreadsheet in another country would save it.
    rows = [row | {"corrected": row["predicted"].title(), "document": 0} for row in reversed(rows)]
    save_sheet(tmp_path / "review.csv", rows, "cp1252", ";")
    audit.main(["apply", "review.csv", "--dataset", noisy, "-o", "fixed.jsonl"])
    assert labels("fixed.jsonl") == labels(write_labels(tmp_path / "clean.csv"))
    assert not any(
        s.label_source for d in load_dataset("fixed.jsonl").documents for s in d.sentences
    )
    with pytest.raises(UsageError, match="holds corrections"):
        audit.main(["--dataset", noisy, "--tfidf"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"corrected": "metod"}, "line 2: 'metod' is not a label"),
        ({"key": "s0", "corrected": "both"}, "line 2: .* no such sentence"),
        ({"label": "edited"}, "line 2: .* column corrected"),
        ({}, "corrects nothing"),
    ],
)
def test_a_faulty_review_writes_nothing(audited, tmp_path, change, message):
    noisy, sheet = audited
    save_sheet(sheet, [read_sheet(sheet)[0] | change])
    with pytest.raises(InputError, match=message):
        audit.main(["apply", str(sheet), "--dataset", noisy, "-o", "fixed.jsonl"])
    assert not (tmp_path / "fixed.jsonl").exists()


def test_inputs_are_not_overwritten_or_mistaken(audited):
    noisy, sheet = audited
    with pytest.raises(UsageError, match="an input too"):
        audit.main(["apply", str(sheet), "--dataset", noisy, "-o", noisy])
    with pytest.raises(InputError, match="lacks the columns"):
        audit.main(["apply", noisy, "--dataset", noisy, "-o", "fixed.jsonl"])


def test_a_correction_drops_the_phrases_that_contradict_it():
    dataset = load_dataset("sample")
    document = dataset.documents[0]
    index = [sentence.label for sentence in document.sentences].index("both")
    corrected = apply_corrections(dataset, {sentence_key(document, index): "method"})
    assert {p.kind for p in corrected.documents[0].sentences[index].phrases} == {"method"}


def test_discourse_keeps_its_task_and_its_own_splits(tmp_path):
    whole = load_dataset("sample-discourse")
    dataset = replace(whole, documents=whole.documents[:3], test=whole.documents[3:5])
    sheet = tmp_path / "review.csv"
    write_review(sheet, [Dispute(dataset.test[0], 0, "background", "technique", None)])
    save_sheet(sheet, [read_sheet(sheet)[0] | {"corrected": "technique"}], "utf-16", "\t")
    write_dataset(tmp_path / "fixed", apply_corrections(dataset, read_corrections(sheet, dataset)))
    fixed = load_dataset("fixed")
    assert (fixed.task, len(fixed.documents), len(fixed.test)) == ("discourse", 3, 2)
    assert fixed.test[0].sentences[0].discourse == "technique"
    (tmp_path / "fixed/notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="other files"):
        write_dataset(tmp_path / "fixed", dataset)


def test_a_run_can_give_the_predictions(tmp_path, caplog):
    sentence = load_dataset("sample").documents[0].sentences[1]
    line = {"document": "sample-1", "sentence": 1, "text": sentence.text, "predicted": "neither"}
    path = tmp_path / "predictions.jsonl"
    path.write_text(json.dumps(line | {"scores": {"neither": 0.75, sentence.label: 0.25}}))
    audit.main(["--dataset=sample", "--predictions=."])
    assert [(r["text"], r["margin"]) for r in read_sheet(tmp_path / "review.csv")] == [
        (sentence.text, "0.5")
    ]
    assert "are not checked" in caplog.text
    with pytest.raises(InputError, match="predicts no sentence"):
        audit.main(["--dataset", write_labels(tmp_path / "other.csv"), "--predictions=."])
    path.write_text("[]")
    with pytest.raises(InputError, match="line 1: not a prediction"):
        audit.main(["--dataset=sample", "--predictions=."])


def test_networks_never_see_what_they_judge_and_train_once(tmp_path, monkeypatch, tiny_encoder):
    judged = []

    def fit(settings, dataset, split):
        assert not {d.id for d in split.train} & {d.id for d in split.test}
        judged.extend(document.id for document in split.test)
        # Like a CRF, it gives no probabilities.
        return SimpleNamespace(
            outcomes=[o | {"scores": None} for o in tfidf_outcomes(dataset, split)]
        )

    monkeypatch.setattr("training.fit.fit", fit)
    flags = ["--dataset=sample-discourse", "--max-documents=6", "--folds=2"]
    for _ in range(2):
        audit.main([*flags, f"--encoder={tiny_encoder}"])
    assert sorted(judged) == [f"sample-{n}" for n in range(1, 7)]
    rows = read_sheet(tmp_path / "review.csv")
    assert rows
    assert all(row["margin"] for row in rows)


def test_kappa_pairs_sentences_by_text(tmp_path, capsys):
    first, second = write_labels(tmp_path / "a.csv"), write_labels(tmp_path / "b.csv", FLIPPED)
    save_sheet(tmp_path / "b.csv", read_sheet(tmp_path / "b.csv")[::-1])
    audit.main(["kappa", first, second])
    # Chance agreement is a quarter: (57/60 - 1/4) / (3/4).
    assert capsys.readouterr().out == "Cohen's kappa 0.933, agreement 0.950, 60 sentences\n"
    with pytest.raises(InputError, match="share no labelled sentence"):
        audit.main(["kappa", first, "sample"])


def test_kappa_of_bare_lists(tmp_path, capsys):
    for name, text in {"a": "TTMM", "b": "TMMM", "c": "MM"}.items():
        (tmp_path / name).write_text("\n".join(text))
    audit.main(["kappa", "a", "b"])
    audit.main(["kappa", "c", "c"])
    first, second = capsys.readouterr().out.splitlines()
    assert first.startswith("Cohen's kappa 0.500")
    assert "undefined" in second
    with pytest.raises(InputError, match="same length"):
        audit.main(["kappa", "a", "c"])


@pytest.mark.parametrize(("name", "kappa"), [("cs-tlt", 0.91), ("cs-tpami", 0.87)])
def test_kappa_of_the_published_annotations(name, kappa, capsys):
    if mirror() is None:
        pytest.skip("needs the mirror of the public datasets")
    audit.main(["kappa", "--annotators", name])
    assert float(capsys.readouterr().out.split()[2].rstrip(",")) == pytest.approx(kappa, abs=0.006)
