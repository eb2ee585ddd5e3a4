"""One model that labels abstracts and body text by different conventions."""

from dataclasses import replace

import numpy as np
import pytest

from sentex_tf.annotate import annotate
from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.document import ABSTRACT, Phrase
from sentex_tf.engines import Row
from sentex_tf.engines.tensorflow import tensorflow_engine
from sentex_tf.models.folder import read_info
from training.datasets import load_dataset
from training.describe import describe_model
from training.examples import sentence_stream
from training.fit import starting_model
from training.refit import keeping_abstracts
from training.settings import Settings, preset_settings
from training.trainer import Trainer

TEXT = "We use parsing."
ROWS = [Row(TEXT, abstract_position=0), Row(TEXT)]


def paper(section, kind):
    document = assemble(section, [Paragraph((TEXT,), (section,))])
    gold = {"label": kind, "phrases": (Phrase(kind, "parsing", 7, 14),)}
    return replace(document, sentences=(replace(document.sentences[0], **gold),))


def test_the_same_sentence_learns_one_label_in_an_abstract_and_another_in_the_body(make_model):
    model = make_model(abstract_outputs=True, dropout=0.0)
    papers = [paper(ABSTRACT, "problem"), paper("Methods", "method")]
    Trainer(model, [sentence_stream(papers, 8, True)], Settings(epochs=80, head_rate=0.05)).fit()

    for wanted, found in zip(papers, annotate(papers, tensorflow_engine(model)), strict=True):
        assert found.sentences[0].label == wanted.sentences[0].label
        assert found.sentences[0].phrases == wanted.sentences[0].phrases


def test_refitting_teaches_body_text_and_leaves_abstracts_as_they_were(make_model):
    model = make_model(abstract_outputs=True, tag_weight=0.5, dropout=0.0)
    engine, stored = tensorflow_engine(model), set(model.get_weights())
    abstract, body = engine.predict(ROWS)
    kind = min(("problem", "method"), key=body.scores.get)
    stream = sentence_stream([paper("Methods", kind)], 8, True)

    with keeping_abstracts(model):
        Trainer(model, [stream], Settings(epochs=80, encoder_rate=0, head_rate=0.1)).fit()

    new_abstract, new_body = engine.predict(ROWS)
    assert new_body.scores[kind] > 0.9
    assert new_abstract.scores == pytest.approx(abstract.scores, abs=1e-4)
    assert new_abstract.phrases == abstract.phrases
    assert set(model.get_weights()) == stored


def test_new_outputs_start_as_the_bodys_and_take_their_own_temperature(make_model, tmp_path):
    earlier = make_model(tag_weight=0.5)
    earlier.save(tmp_path / "earlier")
    config = replace(earlier.info.config, abstract_outputs=True, abstract_temperature=2.0)
    settings = Settings(init=str(tmp_path / "earlier"))
    model = starting_model(replace(earlier.info, config=config), settings)

    abstract, body = tensorflow_engine(model).predict(ROWS)

    assert abstract.phrases == body.phrases
    flatter = np.sqrt(list(body.scores.values()))
    assert list(abstract.scores.values()) == pytest.approx(flatter / flatter.sum(), abs=1e-5)


def test_labels_from_a_table_reach_abstracts_too(tiny_model, tmp_path, caplog):
    table = tmp_path / "mine.csv"
    labels = ("problem", "method", "both", "neither")
    table.write_text("text,label\n" + "".join(f"It names {x}.,{x}\n" for x in labels))
    dataset = load_dataset(str(table))
    settings = preset_settings("cpu", dataset, init=str(tiny_model))
    assert read_info(tiny_model).config.abstract_outputs

    with caplog.at_level("INFO"):
        model = starting_model(describe_model(settings, dataset), settings)

    abstract, body = tensorflow_engine(model).predict(ROWS)
    assert abstract.scores == pytest.approx(body.scores)
    assert "do not fit" not in caplog.text
