"""The same examination for every layer, then what is particular to the small ones."""

import numpy as np
import pytest

from sentex_tf import layers
from sentex_tf.backend import keras, tf

RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.normal(size=(3, 5, 4)).astype("float32")
MASK = np.arange(5) < np.array([[5], [2], [1]])


def built_dense():
    dense = keras.layers.Dense(3, "relu")
    dense.build((None, None, 4))
    return dense


CASES = {
    "AttentionPooling": (lambda: layers.AttentionPooling(3), (VECTORS, MASK)),
    "MaskedMean": (layers.MaskedMean, (VECTORS, MASK)),
    "BiLSTM": (lambda: layers.BiLSTM(3), (VECTORS, MASK)),
    "CRF": (layers.CRF, (VECTORS, MASK)),
    "ContextAttention": (lambda: layers.ContextAttention(2), (VECTORS, VECTORS * 2, MASK)),
    "JoinContext": (layers.JoinContext, (VECTORS[:, :2], VECTORS, MASK)),
    "GatherSequences": (layers.GatherSequences, (VECTORS, np.array([[7, -1]], "int32"))),
    "LowRankAdapter": (lambda: layers.LowRankAdapter(built_dense(), 2), (VECTORS,)),
    "PhraseEvidence": (
        lambda: layers.PhraseEvidence(np.eye(4, 2, dtype=int).tolist(), [[1, 0], [0, 1], [1, 1]]),
        (VECTORS[:, 0, :3], VECTORS, MASK),
    ),
}


@pytest.mark.parametrize("name", layers.__all__)
def test_config_round_trip_and_symbolic_shapes(name):
    make, inputs = CASES[name]
    layer = make()
    expected = tf.nest.flatten(layer(*inputs))

    copy = keras.layers.deserialize(keras.layers.serialize(layer))
    symbolic = copy(*(keras.Input(batch_shape=x.shape, dtype=x.dtype.name) for x in inputs))
    copy.set_weights(layer.get_weights())

    assert [s.shape for s in tf.nest.flatten(symbolic)] == [tuple(e.shape) for e in expected]
    for found, wanted in zip(tf.nest.flatten(copy(*inputs)), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-6)


@pytest.mark.parametrize("name", ["AttentionPooling", "MaskedMean"])
def test_pooling_weighs_only_real_positions(name):
    mask = MASK.copy()
    mask[2] = False
    pooled, weights = CASES[name][0]()(VECTORS, mask)
    np.testing.assert_allclose(np.sum(weights, axis=1), [1, 1, 0], atol=1e-6)
    assert not np.any(weights.numpy()[~mask])
    np.testing.assert_allclose(pooled, np.einsum("bl,blw->bw", weights, VECTORS), atol=1e-6)


def test_bilstm_reads_a_padded_sequence_as_it_reads_the_bare_one():
    layer = layers.BiLSTM(3)
    padded = layer(VECTORS, MASK).numpy()
    np.testing.assert_allclose(padded[1, :2], layer(VECTORS[1:2, :2], MASK[1:2, :2])[0], atol=1e-6)
    assert not padded[1, 2:].any()


def test_neighbours_are_cut_or_padded_to_each_targets_own_length():
    short, long = np.ones((2, 1, 1), "float32"), np.full((2, 4, 1), 2, "float32")
    mask = np.array([[True, True, True], [True, True, False]])
    joined = layers.JoinContext()(short, long, mask)
    assert joined.numpy().tolist() == [[[1, 2], [0, 2], [0, 2]], [[1, 2], [0, 2], [0, 0]]]


def test_adapter_equals_its_layer_with_the_update_added_to_the_kernel():
    dense = built_dense()
    adapter = layers.LowRankAdapter(dense, 2)
    np.testing.assert_allclose(adapter(VECTORS), dense(VECTORS), atol=1e-6)
    adapter.up.assign(RANDOM.normal(size=(2, 3)))
    adapted = adapter(VECTORS)
    dense.kernel.assign_add(adapter.down.numpy() @ adapter.up.numpy())
    np.testing.assert_allclose(adapted, dense(VECTORS), atol=1e-5)


def test_phrase_evidence_multiplies_the_chances_of_the_words_between_the_markers():
    marker = [0.01, 0.01, 0.98]
    tags = np.log([[marker, [0.7, 0.2, 0.1], [0.1, 0.6, 0.3], marker, marker]], dtype="float32")
    mask = np.array([[True] * 4 + [False]])
    own = np.array([[0.1, 0.2, 0.3, 0.4]], "float32")
    from_tags = np.array([[0.6 * 0.7, 0.4 * 0.3, 0.6 * 0.3, 0.4 * 0.7]])
    layer = layers.PhraseEvidence([[0, 0], [1, 0], [0, 1]], [[1, 0], [0, 1], [1, 1], [0, 0]], 0.25)

    wanted = own**0.75 * from_tags**0.25
    found = tf.nn.softmax(layer(np.log(own), tags, mask))
    np.testing.assert_allclose(found, wanted / wanted.sum(), atol=1e-6)


def test_a_label_loss_does_not_train_the_tags_through_phrase_evidence():
    make, (logits, tags, mask) = CASES["PhraseEvidence"]
    logits, tags = tf.Variable(logits), tf.Variable(tags)
    with tf.GradientTape() as tape:
        mixed = make()(logits * 1, tags * 1, mask, training=True)
    to_logits, to_tags = tape.gradient(mixed, [logits, tags])
    assert to_tags is None
    np.testing.assert_allclose(to_logits, 0.5)
