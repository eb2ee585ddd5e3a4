import numpy as np
import pytest

from sentex_tf.engines.onnx import OnnxRuntime
from sentex_tf.onnx_export.graph import Graph
from sentex_tf.onnx_export.int8 import product, quantize_weights


def multiply(x, kernel, floor=None):
    graph = Graph(int8_from=1)
    given = graph.input("float32", (None, None, len(kernel)), "x")
    given.floor = floor
    runtime = OnnxRuntime({"product": graph.serialize({"y": product(graph, given, kernel)})})
    return runtime.run("product", {"x": x.astype(np.float32)})["y"]


@pytest.mark.parametrize("floor", [None, 0.0, -0.171])
def test_tokens_and_channels_of_any_size_keep_their_precision(floor):
    random = np.random.default_rng(0)
    kernel = (random.normal(size=(201, 40)) * np.logspace(-3, 3, 40)).astype(np.float32)
    x = random.normal(size=(8, 5, 201)) * np.logspace(0, 4, 5)[:, None]
    x = x if floor is None else np.maximum(x, floor)
    sizes = np.linalg.norm(x, axis=-1, keepdims=True) * kernel.std(axis=0)
    assert np.abs((multiply(x, kernel, floor) - x @ kernel) / sizes).max() < 0.06


def test_zeros_stay_zeros():
    kernel = np.array([[1, 0], [2, 0]], np.float32)
    assert multiply(np.array([[[0, 0], [1, 1]]]), kernel).tolist() == [
        [[0, 0], [pytest.approx(3, abs=0.03), 0]]
    ]


def test_the_largest_inputs_do_not_saturate():
    found = multiply(np.ones((1, 8, 64)), np.ones((64, 32), np.float32))
    np.testing.assert_allclose(found, 64, rtol=0.01)


def test_no_pair_of_weights_can_overflow_sixteen_bits():
    weights, _ = quantize_weights(np.random.default_rng(0).normal(size=(64, 5000)))
    pairs = weights.astype(int).reshape(32, 2, -1)
    assert 255 * np.maximum(pairs, 0).sum(axis=1).max() < 2**15
    assert 255 * np.maximum(-pairs, 0).sum(axis=1).max() < 2**15
    assert np.abs(pairs).max() > 64
