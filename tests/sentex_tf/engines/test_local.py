import numpy as np
import pytest

from sentex_tf.engines import Row, local
from sentex_tf.engines.batching import chunk_rows, length_batches
from sentex_tf.engines.tensorflow import TensorFlowRuntime, tensorflow_engine
from sentex_tf.models.config import CONTEXT_ARCHITECTURES, SENTENCE_ARCHITECTURES
from sentex_tf.models.model import Model

ROW = Row("We propose a new parser.", "Parsing remains hard for the model.", "It improves.")
LONG = "The results show that our method improves the accuracy of the network " * 4


@pytest.mark.parametrize("architecture", SENTENCE_ARCHITECTURES)
def test_only_its_own_context_moves_a_score(architecture, make_model):
    engine = tensorflow_engine(make_model(architecture=architecture))
    (alone,) = engine.predict([ROW])
    _, crowded, _, moved = engine.predict(
        [Row(LONG, LONG, LONG), ROW, Row("Data."), Row(ROW.text, "The data is new.", LONG)]
    )
    assert crowded.scores == pytest.approx(alone.scores, abs=1e-6)
    assert crowded.phrases == alone.phrases
    same = moved.scores == pytest.approx(alone.scores, abs=1e-5)
    assert same == (architecture not in CONTEXT_ARCHITECTURES)


@pytest.fixture(scope="module")
def counted(tiny_model):
    class Counting(TensorFlowRuntime):
        encoded = 0

        def run(self, part, inputs):
            self.encoded += len(inputs["token_ids"]) if part == "encoder" else 0
            return super().run(part, inputs)

    model = Model.load(tiny_model)
    runtime = Counting(model.network)
    return local.LocalEngine(model.info, model.tokenizer, runtime), runtime


def document(count):
    texts = ["", *(f"We study task {number}." for number in range(count)), ""]
    return [Row(texts[i + 1], texts[i], texts[i + 2], i if i < 3 else -1) for i in range(count)]


def test_each_sentence_is_encoded_once_across_chunks(counted, monkeypatch):
    engine, runtime = counted
    whole = engine.predict(document(10))
    monkeypatch.setattr(local, "_CHUNK_ROWS", 4)
    runtime.encoded = 0
    chunked = engine.predict(document(10))
    assert runtime.encoded == 10 + len(["START", "END"])
    for a, b in zip(whole, chunked, strict=True):
        assert b.scores == pytest.approx(a.scores, abs=1e-6)
        assert b.discourse == a.discourse


def test_discourse_is_for_abstracts_and_roles_ignore_position(counted):
    engine, _ = counted
    rows = document(5)
    found = engine.predict(rows)
    assert [p.discourse is not None for p in found] == [True, True, True, False, False]
    shuffled = engine.predict([Row(row.text, "Data.", "", i) for i, row in enumerate(rows[::-1])])
    for a, b in zip(found, shuffled[::-1], strict=True):
        assert b.roles == pytest.approx(a.roles, abs=1e-6)


def test_empty_and_overlong_input(counted):
    engine, _ = counted
    assert engine.predict([]) == []
    empty, long = engine.predict([Row(""), Row("a " * 600)], attention=True)
    assert sum(empty.scores.values()) == pytest.approx(1)
    assert (empty.truncated, empty.attention) == (False, ())
    assert (long.truncated, len(long.attention)) == (True, 510)


def test_chunks_do_not_cut_an_abstract_that_fits():
    rows = [Row("x", abstract_position=p) for p in (-1, -1, 0, -1, 1, 0, 1, 2, 3, 4)]
    assert [len(chunk) for chunk in chunk_rows(rows, 4)] == [2, 3, 4, 1]


def test_batches_hold_everything_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(3, 120, 500)
    batches = list(length_batches(lengths.tolist(), 1024))
    assert sorted(index for batch in batches for index in batch) == list(range(500))
    padded = [len(batch) * lengths[batch].max() for batch in batches]
    assert max(padded) <= 1024
    assert sum(padded) < 1.12 * lengths.sum()
