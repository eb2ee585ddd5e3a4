"""From the HTML page, through a user's corrections, to a better model."""

import json

import pytest

from sentex_tf import Extractor, cli
from sentex_tf.commands import run_command
from tests.sentex_tf.browser import chromium
from training import run
from training.metrics import read_outcomes

TOPICS = ("owls", "bridges", "wounds", "fares", "recipes", "soils", "rivers", "birds", "cells")
TAUGHT = {"However, {} remain unknown.": "problem", "We use sensors for {}.": "method"}


def test_labels_corrected_in_the_page_train_a_model_that_follows_them(tiny_model, tmp_path, capsys):
    papers, report = tmp_path / "papers.jsonl", tmp_path / "report.html"
    abstracts = {t: [*(text.format(t) for text in TAUGHT), f"{t} matter."] for t in TOPICS}
    papers.write_text("\n".join(json.dumps({"id": t, "abstract": a}) for t, a in abstracts.items()))
    model = ["--model", str(tiny_model), "--engine", "tensorflow"]
    assert cli.main(["extract", str(papers), *model, "-o", str(report)]) == 0

    with chromium() as browser:
        page = browser.new_page()
        page.goto(report.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        for topic in TOPICS:
            for text, label in TAUGHT.items():
                page.locator(".text .sentence", has_text=text.format(topic)).click()
                page.click(f"#choices [data-label={label}]")
        with page.expect_download() as download:
            page.click("#download")
        download.value.save_as(corrected := tmp_path / download.value.suggested_filename)

    folder = tmp_path / "mine"
    flags = ["--dataset", corrected, "--init", tiny_model, "--output", folder]
    flags += ["--head-rate", 0.02, "--batch-size", 3, "--epochs", 8]
    assert run_command(lambda: run.main(list(map(str, flags)))) == 0

    scored = read_outcomes(folder / "predictions.jsonl")
    assert [outcome["gold"] for outcome in scored] == ["problem", "method"] * 2
    shown = {s["text"]: s["scores"] for r in read_outcomes(corrected) for s in r["sentences"]}
    for outcome in read_outcomes(folder / "folds" / "0" / "predictions-before.jsonl"):
        assert outcome["scores"] == pytest.approx(shown[outcome["text"]], abs=1e-3)
    metrics = json.loads((folder / "metrics.json").read_text())
    assert metrics["before"]["accuracy"] < metrics["accuracy"] == 1
    assert "Before training" in capsys.readouterr().out
    new = [text.format("glaciers") for text in TAUGHT] + ["glaciers matter."]
    sentences = Extractor(folder, engine="tensorflow").extract_sentences(new).sentences
    assert [sentence.label for sentence in sentences[:2]] == ["problem", "method"]
    assert sentences[0].roles is not None
