"""Augmentation inside a training run, on the tiny encoder."""

import json
from dataclasses import asdict, replace

import pytest

from sentex_tf.document import Sentence
from sentex_tf.errors import InputError, ModelError, UsageError
from training.arguments import build_parser, chosen_settings
from training.augmenters import discriminator
from training.augmenters.augmentation import Augmentation
from training.augmenters.base import Augmented
from training.augmenters.fold import REPORT, SENTENCES, augment_fold
from training.augmenters.options import AugmenterOptions
from training.datasets import Split, load_dataset
from training.describe import describe_model
from training.settings import Settings, preset_settings

DATASET = load_dataset("sample")
SPLIT = Split(DATASET.documents[:4], DATASET.documents[4:5], DATASET.documents[5:6])


def parsed(*flags, dataset=DATASET):
    arguments = build_parser().parse_args(["--dataset", "x", *flags])
    return preset_settings(arguments.preset or "cpu", dataset, **chosen_settings(arguments))


def texts(augmentation):
    return [new.sentence.text for new in augmentation.sentences]


@pytest.fixture
def settings(tiny_encoder):
    return Settings(
        encoder=str(tiny_encoder), tuning="frozen", lstm_units=4, epochs=1, augmenter="random"
    )


@pytest.fixture
def trained(monkeypatch):
    """Skips the training steps, and records each model's settings and examples."""
    runs = []

    class Recorder:
        def __init__(self, model, streams, settings, *_):
            runs.append((settings, [e for s in streams for group in s.groups for e in group]))

        def fit(self, *_):
            pass

    monkeypatch.setattr("training.fit.Trainer", Recorder)
    return runs


def test_the_paper_preset_augments_problem_and_method_data():
    settings = parsed("--preset", "paper")
    assert (settings.architecture, settings.augmenter) == ("context-enhanced", "fe-dependency")
    assert settings.discriminator == "true"
    papers = replace(DATASET, full_text=True)
    assert parsed("--preset", "paper", dataset=papers).discriminator == "wrong"
    assert parsed("--preset", "paper", "--augmenter", "none").augmenter is None
    assert parsed("--preset", "paper", dataset=load_dataset("sample-discourse")).augmenter is None


def test_settings_record_the_language_model_but_not_its_address():
    settings = parsed("--augmenter=fe-llm", "--llm-url=http://127.0.0.1:1/v1", "--llm-model=small")
    stored = json.dumps(asdict(settings))
    assert "small" in stored
    assert "127.0.0.1" not in stored
    options = replace(settings.augmenter_options, copies=2)
    assert options.llm_endpoint().url == "http://127.0.0.1:1/v1"


def test_a_missing_pipeline_is_reported_before_any_work(settings):
    options = AugmenterOptions(parser="en_absent")
    with pytest.raises(ModelError, match=r"spacy download en_absent.*--augmenter"):
        describe_model(
            replace(settings, augmenter="fe-dependency", augmenter_options=options), DATASET
        )


def test_discourse_is_not_augmented(settings):
    with pytest.raises(UsageError, match="discourse labels"):
        describe_model(
            replace(settings, architecture="hsln-encoder"), load_dataset("sample-discourse")
        )


def test_one_discriminator_serves_every_augmenter_and_rule(settings, trained, tmp_path):
    from training.fit import fit

    everything = texts(augment_fold(settings, DATASET, SPLIT))
    assert not trained
    right = replace(settings, discriminator="true")
    model = fit(right, DATASET, SPLIT, tmp_path).model
    wrong = augment_fold(replace(settings, discriminator="wrong"), DATASET, SPLIT)
    other = augment_fold(replace(right, augmenter="tfidf", architecture="concat"), DATASET, SPLIT)

    (first, seen), (_, examples) = trained
    originals = [s.text for document in SPLIT.train for s in document.sentences]
    assert first.architecture == "bilstm-att"
    assert [example.text for example in seen] == originals
    lines = [json.loads(line) for line in (tmp_path / SENTENCES).read_text().splitlines()]
    assert lines
    assert other.sentences
    assert sorted([line["text"] for line in lines] + texts(wrong)) == sorted(everything)

    by_text = {example.text: example for example in examples}
    assert len(examples) == len(originals) + len(lines)
    for line in lines:
        new, old = by_text[line["text"]], by_text[line["original"]]
        assert (new.label, new.previous, new.next) == (old.label, old.previous, old.next)
        assert [kind for kind, _, _ in new.spans] == [kind for kind, _, _ in old.spans]

    labels = model.info.card["augmentation"]["labels"]
    assert labels == json.loads((tmp_path / REPORT).read_text())["labels"]
    assert sum(counts["kept"] for counts in labels.values()) == len(lines)
    assert sum(counts["made"] for counts in labels.values()) == len(everything)


def test_the_discriminator_trains_the_outputs_that_it_judges_by(tiny_model, trained):
    settings = preset_settings("cpu", DATASET, init=str(tiny_model))
    assert describe_model(settings, DATASET).config.abstract_outputs
    discriminator.Discriminator(settings, DATASET, SPLIT.train).labels(["We use a trie."])
    ((_, examples),) = trained
    assert {example.in_abstract for example in examples} == {False}


@pytest.mark.parametrize(("section", "in_abstract"), [("Abstract", True), ("Methods", False)])
def test_generated_sentences_train_the_same_outputs_as_the_gold_ones(
    settings, trained, monkeypatch, section, in_abstract
):
    from training.fit import fit

    new = Augmentation([Augmented(Sentence("We use a trie.", 0, 14, label="method"), None)])
    monkeypatch.setattr("training.fit.augment_fold", lambda *_: new)
    first = SPLIT.train[0]
    gold = replace(first, sentences=tuple(replace(s, section=(section,)) for s in first.sentences))
    fit(settings, DATASET, Split((gold,), (), ()))
    ((_, examples),) = trained
    assert (examples[-1].text, examples[-1].in_abstract) == ("We use a trie.", in_abstract)


@pytest.mark.parametrize("rule", ["true", "wrong"])
def test_the_rule_compares_the_verdict_with_the_label(settings, monkeypatch, rule):
    monkeypatch.setattr(discriminator.Discriminator, "labels", lambda _, t: ["method"] * len(t))
    kept = augment_fold(replace(settings, discriminator=rule), DATASET, SPLIT).sentences
    assert {new.sentence.label == "method" for new in kept} == {rule == "true"}


def test_other_data_or_settings_get_another_discriminator(settings, monkeypatch):
    asked = []
    monkeypatch.setattr(
        discriminator.Discriminator, "_predict", lambda _, t: asked.append(t) or ["both"] * len(t)
    )
    for changes, documents in [
        ({}, SPLIT.train),
        ({"augmenter": "tfidf", "discriminator": "wrong"}, SPLIT.train),
        ({"epochs": 2}, SPLIT.train),
        ({}, SPLIT.train[1:]),
    ]:
        discriminator.Discriminator(replace(settings, **changes), DATASET, documents).labels(["a"])
    assert len(asked) == 3


def test_a_resumed_run_reads_its_sentences_back(settings, tmp_path, monkeypatch):
    first = augment_fold(settings, DATASET, SPLIT, tmp_path)
    monkeypatch.setattr("training.augmenters.fold.open_augmenter", None)
    again = augment_fold(settings, DATASET, SPLIT, tmp_path)
    assert again.report == first.report
    assert [(n.sentence.text, n.sentence.phrases, n.original) for n in again.sentences] == [
        (n.sentence.text, n.sentence.phrases, n.original) for n in first.sentences
    ]
    (tmp_path / SENTENCES).write_text("{")
    with pytest.raises(InputError, match="damaged"):
        augment_fold(settings, DATASET, SPLIT, tmp_path)
