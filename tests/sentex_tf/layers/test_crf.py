"""The CRF against an enumeration of every path."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import softmax

from sentex_tf.backend import tf
from sentex_tf.layers import CRF

LABELS = 3


@pytest.fixture(params=[(4, 2, 1, 3), (1, 1)], ids=["mixed lengths", "one step"])
def case(request):
    lengths = np.array(request.param)
    random = np.random.default_rng(len(lengths))
    emissions = random.normal(size=(len(lengths), lengths.max(), LABELS)).astype("float32")
    mask = np.arange(lengths.max()) < lengths[:, None]
    crf = CRF()
    crf(emissions, mask)
    crf.set_weights([random.normal(size=w.shape) * 2 for w in crf.get_weights()])
    transitions, start, end = crf.get_weights()

    def distribution(row):
        paths = np.array(list(product(range(LABELS), repeat=lengths[row])))
        scores = [
            start[path[0]]
            + sum(emissions[row, step, label] for step, label in enumerate(path))
            + sum(transitions[a, b] for a, b in pairwise(path))
            + end[path[-1]]
            for path in paths
        ]
        return paths, softmax(scores)

    return crf, emissions, mask, [distribution(row) for row in range(len(lengths))]


def test_viterbi_finds_the_likeliest_path(case):
    crf, emissions, mask, rows = case
    for found, (paths, chances) in zip(crf(emissions, mask).numpy(), rows, strict=True):
        best = paths[chances.argmax()].tolist()
        assert found.tolist() == best + [-1] * (len(found) - len(best))


def test_log_likelihood_sums_over_unknown_labels(case):
    crf, emissions, mask, rows = case
    labels = np.random.default_rng(3).integers(-1, LABELS, mask.shape)
    labels[0, 1:2] = -1
    found = crf.log_likelihood(emissions, labels, mask)
    for value, gold, (paths, chances) in zip(found, labels, rows, strict=True):
        gold = gold[: paths.shape[1]]
        fits = ((paths == gold) | (gold < 0)).all(axis=1)
        assert float(value) == pytest.approx(np.log(chances[fits].sum()), abs=1e-4)


def test_marginals(case):
    crf, emissions, mask, rows = case
    for found, (paths, chances) in zip(crf.marginals(emissions, mask).numpy(), rows, strict=True):
        wanted = np.einsum("p,psl->sl", chances, np.eye(LABELS)[paths])
        np.testing.assert_allclose(found[: len(wanted)], wanted, atol=1e-5)
        assert not found[len(wanted) :].any()


def test_a_row_of_padding_has_no_loss_and_no_labels(case):
    crf, emissions, mask, _ = case
    mask[0] = False
    assert crf.log_likelihood(emissions, np.zeros(mask.shape, int), mask)[0] == 0
    assert set(crf(emissions, mask).numpy()[0]) == {-1}


def test_decodes_the_same_from_a_saved_model(case, tmp_path):
    crf, emissions, mask, _ = case
    module = tf.Module()
    module.kept = [variable.value for variable in crf.weights]
    signature = [tf.TensorSpec((None, None, LABELS)), tf.TensorSpec((None, None), tf.bool)]
    module.decode = tf.function(lambda e, m: crf(e, m), input_signature=signature)
    tf.saved_model.save(module, tmp_path)
    loaded = tf.saved_model.load(tmp_path)
    np.testing.assert_array_equal(loaded.decode(emissions, mask), crf(emissions, mask))
