"""From documents to the batches that the network trains on."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from sentex_tf.annotate import model_rows
from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.document import ABSTRACT, DISCOURSE_LABELS, Phrase
from sentex_tf.engines.tensorflow import tensorflow_engine
from sentex_tf.models.model import Model
from training.datasets import DISCOURSE, PROBLEM_METHOD, load_dataset
from training.examples import abstract_stream, sentence_stream
from training.pipeline import Batcher
from training.schedule import plan_steps
from training.settings import Settings
from training.trainer import Trainer


def labelled(texts, **gold):
    document = assemble("d", [Paragraph(tuple(texts), (ABSTRACT,))])
    return replace(document, sentences=tuple(replace(s, **gold) for s in document.sentences))


def test_context_stays_inside_a_document_and_phrases_follow_the_masked_citation():
    text = "As in [12, 13] we use parsing."
    phrase = Phrase("method", "parsing", 22, 29)
    documents = [labelled([text], label="method", phrases=(phrase,)), labelled(["Other."])]
    ((example,),) = sentence_stream(documents, 8, True).groups
    assert (example.previous, example.next) == ("START", "END")
    assert example.text == "As in CITE we use parsing."
    assert [example.text[start:end] for _, start, end in example.spans] == ["parsing"]


def test_phrases_that_contradict_the_label_are_not_learned():
    document = labelled(["We use it."], label="problem", phrases=(Phrase("method", "it", 7, 9),))
    assert sentence_stream([document], 8, True).groups[0][0].spans is None


def test_code_notices_are_kept_from_the_discourse_model():
    texts = ["We build it.", "Our code is available at https://example.org/x."]
    (group,) = abstract_stream([labelled(texts, discourse="technique")]).groups
    assert [example.text for example in group] == texts[:1]


def test_each_epoch_takes_every_example_once_in_an_order_set_by_the_seed():
    stream = sentence_stream(load_dataset("sample").documents, 4, True)
    steps = plan_steps([stream], 2, 16, 0, len)
    for epoch in (0, 1):
        taken = [group for step in steps if step.epoch == epoch for group in step.groups]
        assert Counter(taken) == Counter(stream.groups)
    assert steps == plan_steps([stream], 2, 16, 0, len) != plan_steps([stream], 2, 16, 1, len)

    halves = plan_steps([replace(stream, groups=stream.groups[:10], passes=0.5)], 2, 16, 0, len)
    assert Counter(g for step in halves for g in step.groups) == Counter(stream.groups[:10])


@pytest.mark.parametrize("fixed_shapes", [False, True])
def test_a_packed_batch_gives_what_the_engine_gives(fixed_shapes, tiny_model):
    model = Model.load(tiny_model)
    documents = load_dataset("sample").documents[:3]
    rows = [row for document in documents for row, _ in model_rows(document)]
    wanted = [outputs for _, outputs in tensorflow_engine(model).outputs(rows)]
    texts = [row.text for row in rows] + ["START", "END"]
    tokens = dict(zip(texts, model.tokenizer.tokenize(texts), strict=True))
    batcher = Batcher(model.info.config, tokens, fixed_shapes=fixed_shapes)
    groups = sentence_stream(documents, 99, True).groups

    batch = batcher.batch(PROBLEM_METHOD, groups)
    found = model.network({name: batch[name] for name in model.network.input})

    assert np.sum(batch["token_ids"] > 0) == sum(map(len, tokens.values()))
    assert batch["counts"][0] == len(rows)
    np.testing.assert_allclose(
        found["abstract_logits"][: len(rows)], [w["logits"] for w in wanted], atol=1e-4
    )
    real = batcher.batch(DISCOURSE, groups)["abstracts"] >= 0
    assert found["discourse"].numpy()[real].tolist() == [w["discourse"] for w in wanted]


def test_without_an_encoder_rate_only_the_tasks_heads_change(make_model):
    model = make_model(discourse_labels=DISCOURSE_LABELS)
    before = model.get_weights()
    stream = abstract_stream([labelled(["It is slow.", "We prune it."], discourse="technique")])
    Trainer(model, [stream], Settings(epochs=2, encoder_rate=0)).fit()

    changed = [name for name, now in model.get_weights().items() if (now != before[name]).any()]
    assert {name.split("/")[0] for name in changed} == {"sentence_head", "abstract_head"}
