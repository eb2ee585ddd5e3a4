from dataclasses import asdict, replace

import numpy as np
import pytest

from sentex_tf.document import DISCOURSE_LABELS, LABELS
from sentex_tf.engines import Row, wire
from sentex_tf.engines.remote import _prediction
from tests.serving.helpers import ROWS, assert_close, refusal, rows_of, text_inputs


def test_scores_match_keras_on_body_text_in_the_documented_order(server, local_engine):
    outputs = server.predict(text_inputs(ROWS))
    body = local_engine.predict([replace(row, abstract_position=-1) for row in ROWS])
    expected = [[one.scores[label] for label in LABELS] for one in body]
    assert set(outputs) == {"scores", "label"}
    np.testing.assert_allclose(outputs["scores"], expected, atol=1e-4)
    assert [one.decode() for one in outputs["label"]] == [LABELS[np.argmax(s)] for s in expected]


def test_attention_matches_keras(server, local_engine):
    outputs = server.predict(text_inputs(ROWS), "attention")
    assert outputs["pieces"][0, :3].tolist() == [b"[CLS]", b"however", b","]
    for row, (tokens, expected) in enumerate(local_engine.outputs(ROWS, context_attention=True)):
        length = len(tokens)
        maps = outputs["context_attention"][row]
        np.testing.assert_allclose(
            maps[:, :length, :length], expected["context_attention"], atol=1e-4
        )
        np.testing.assert_allclose(outputs["pooling"][row, :length], expected["pooling"], atol=1e-4)
        assert not maps[:, length:].any() and not maps[:, :, length:].any()
        assert not outputs["pieces"][row, length:].any()


def test_attention_too_large_for_memory_is_refused(server):
    inputs = text_inputs([Row("a " * 600)] * 9)
    assert "INVALID_ARGUMENT: The attention maps" in refusal(server.predict, inputs, "attention")


@pytest.mark.parametrize("copied", [0, 4, 7])
def test_merged_requests_and_filler_rows_change_no_answer(server, copied):
    mine = ROWS[:8]
    other = rows_of(["A long one " * 9, "Another caller."], [0, 1])
    alone = server.predict(wire.row_inputs(mine), "annotate")
    merged = server.predict(wire.row_inputs(other + mine + [mine[copied]] * 22), "annotate")
    assert {len(values) for values in merged.values()} == {32}
    for name, expected in alone.items():
        actual = merged[name][2:10]
        actual = actual[:, : expected.shape[1]] if expected.ndim == 2 else actual
        assert_close(actual.tolist(), expected.tolist())


@pytest.mark.parametrize("signature", ["serving_default", "annotate", "attention"])
@pytest.mark.parametrize(
    "texts",
    [[], [b""], [b" ", b"\x00"], [b"\xff\xfe bad \xc3"], [b"parser " * 15_000, b"x" * 100_000]],
    ids=["no rows", "empty", "blank", "not UTF-8", "100 kB"],
)
def test_odd_input_gets_an_answer(server, signature, texts):
    inputs = dict.fromkeys(["text", "previous", "next"], np.array(texts, object))
    if signature == "annotate":
        inputs["abstract_position"] = np.arange(len(texts), dtype=np.int32)
    for values in server.predict(inputs, signature).values():
        assert len(values) == len(texts)
        assert values.dtype == object or np.isfinite(values).all()


def test_inputs_of_unequal_length_are_refused(server):
    inputs = text_inputs(ROWS) | {"next": np.array([b""], object)}
    assert "INVALID_ARGUMENT: The inputs differ in length" in refusal(server.predict, inputs)


def test_batches_are_those_of_the_local_engine():
    from sentex_tf.backend import tf
    from sentex_tf.engines.batching import length_batches
    from serving.sequences import map_by_length

    lengths = [*np.random.default_rng(0).integers(2, 90, 300).tolist(), 700]

    def name_by_first(batch):
        return {"first": tf.fill(tf.shape(batch), batch[0])}

    found = map_by_length(name_by_first, tf.constant(lengths), 512, ("first",))["first"].firsts()
    expected = {index: batch[0] for batch in length_batches(lengths, 512) for index in batch}
    assert dict(enumerate(found.numpy().tolist())) == expected


@pytest.fixture
def no_graph_optimizer():
    """It takes longer than these tests' own work, and the served model goes through it."""
    from sentex_tf.backend import tf

    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    yield
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})


DISCOURSE_ONLY = {"labels": (), "phrases": False, "discourse_labels": DISCOURSE_LABELS}


@pytest.mark.parametrize(
    "fields",
    [
        {"architecture": "sequential", "labels": ("neither", "problem"), "phrases": False},
        {"architecture": "hsln", "tuning": "full", **DISCOURSE_ONLY},
    ],
    ids=lambda fields: fields["architecture"],
)
def test_other_architectures_match_keras(make_model, no_graph_optimizer, fields):
    from sentex_tf.engines.tensorflow import tensorflow_engine
    from serving.graph import ServingGraph

    model = make_model(**{"tuning": "frozen", **fields})
    signatures = ServingGraph(model, 128).signatures()
    assert ("serving_default" in signatures) == bool(model.info.config.labels)
    engine = tensorflow_engine(model)
    for rows in (ROWS, [replace(ROWS[0], abstract_position=-1)]):
        outputs = signatures["annotate"](*wire.row_inputs(rows).values())
        for i, expected in enumerate(engine.predict(rows, attention=True)):
            row = {name: values.numpy()[i] for name, values in outputs.items()}
            assert_close(asdict(_prediction(rows[i], row, True)), asdict(expected))
    for function in signatures.values():
        assert function.get_concrete_function().structured_outputs
