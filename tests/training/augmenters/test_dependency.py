import json
import os
import shutil
from dataclasses import replace
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from sentex_tf.engines import Prediction
from sentex_tf.errors import ModelError, UsageError
from tests.training.augmenters.sentences import augment, changes, dataset_of, sentence
from training.augmenters import dependency, spacy_models
from training.augmenters.dependency import Token, linking_tokens
from training.augmenters.fold import augment_fold
from training.augmenters.options import AugmenterOptions
from training.datasets import load_dataset, split_dataset
from training.describe import describe_model, with_training_data
from training.settings import Settings

needs_pipeline = pytest.mark.skipif(
    not find_spec("en_core_web_sm") and os.environ.get("SENTEX_REQUIRE_ALL_TESTS") != "1",
    reason="needs spaCy's en_core_web_sm; run .ci/install-spacy-model .venv",
)

PRESENT = sentence(
    "We present a statistical method for speech recognition.",
    method="statistical method",
    problem="speech recognition",
)


def test_a_phrase_gives_its_root_its_parent_and_the_preposition_between():
    words = ["we", "present", "a", "method", "for", "speech", "recognition"]
    heads = [1, 1, 3, 1, 3, 6, 4]
    tokens = [
        Token(10 * n, 10 * n + 9, word, head, "prep" if word == "for" else "dep")
        for n, (word, head) in enumerate(zip(words, heads, strict=True))
    ]

    def linking(first, last):
        return [token.lemma for token in linking_tokens(tokens, 10 * first, 10 * last + 9)]

    assert linking(5, 6) == ["recognition", "for", "method"]
    assert linking(2, 3) == ["method", "present"]
    assert linking(1, 3) == ["present"]
    assert linking(8, 9) == []


def test_without_spacy_the_way_out_is_named(monkeypatch):
    monkeypatch.setattr(spacy_models, "find_spec", lambda _: None)
    with pytest.raises(ModelError, match=r"pip install.*spacy download.*fe-lexicon"):
        augment("fe-dependency", dataset_of(PRESENT))


@needs_pipeline
def test_all_sentences_draw_on_one_set_and_are_parsed_once(monkeypatch):
    dataset = dataset_of(PRESENT, sentence("The scores for Welsh are shown below."))
    augmenter, (first, second) = augment("fe-dependency", dataset)
    assert set(augmenter.expressions) == {"present", "method", "for", "recognition"}
    [(masked, mask)] = changes(PRESENT.text, first.text)
    assert (masked in augmenter.expressions, mask) == (True, "_")
    assert second.text == "The scores _ Welsh are shown below."
    monkeypatch.setattr(dependency, "load_pipeline", None)
    assert augment("fe-dependency", dataset)[1] == [first, second]


@needs_pipeline
def test_a_tagger_finds_the_phrases_that_the_label_allows(monkeypatch, tiny_model):
    found = Prediction(None, tuple((p.kind, p.start, p.end) for p in PRESENT.phrases))
    engine = SimpleNamespace(model_name="tagger", predict=lambda rows, _: [found] * len(rows))
    monkeypatch.setattr(dependency, "open_engine", lambda _: engine)
    dataset = dataset_of(replace(PRESENT, label="method", phrases=()), has_phrases=False)
    augmenter, [new] = augment("fe-dependency", dataset, tagger=str(tiny_model))
    assert set(augmenter.expressions) == {"present", "method"}
    assert (new.label, new.phrases) == ("method", ())


@needs_pipeline
def test_a_tagger_that_saw_the_test_documents_is_refused(tiny_model, tiny_encoder, tmp_path):
    dataset = replace(load_dataset("sample"), has_phrases=False)
    split = split_dataset(dataset)
    tagger = shutil.copytree(tiny_model, tmp_path / "tagger")
    (tagger / "card.json").write_text(json.dumps(with_training_data({}, "sample", split.test)))
    options = AugmenterOptions(tagger=str(tagger))
    settings = Settings(
        encoder=str(tiny_encoder), augmenter="fe-dependency", augmenter_options=options
    )
    with pytest.raises(UsageError, match="--tagger that has not seen"):
        describe_model(settings, dataset)
    with pytest.raises(UsageError, match="--tagger that has not seen"):
        augment_fold(settings, dataset, split)
