"""The machine's matrix-multiply rate, and how much multiplying a sentence needs."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import prod
from statistics import median

import numpy as np

from sentex_tf.engines.devices import usable_cores
from sentex_tf.engines.onnx import OnnxRuntime
from sentex_tf.models.model import Model
from sentex_tf.onnx_export.graph import Graph

_ROWS, _INNER, _COLUMNS = 512, 768, 768
_PRODUCTS = 40
_ROUNDS = 5


def multiply_rate(int8: bool) -> float:
    """Return the operations a second of bare matrix products, with every core busy."""
    random = np.random.default_rng(0)
    left = random.integers(0, 100, (_ROWS, _INNER)).astype(np.uint8 if int8 else np.float32)
    right = random.integers(-60, 60, (_INNER, _COLUMNS)).astype(np.int8 if int8 else np.float32)
    graph = Graph()
    given = graph.input(left.dtype.name, left.shape, "x")
    result = graph.op("MatMulInteger" if int8 else "MatMul", given, right)
    result.dtype = "int32" if int8 else "float32"
    runtime = OnnxRuntime({"product": graph.serialize({"y": result})})

    def multiply(_: int) -> None:
        for _ in range(_PRODUCTS):
            runtime.run("product", {"x": left})

    cores, seconds = usable_cores(), []
    with ThreadPoolExecutor(cores) as pool:
        for _ in range(_ROUNDS):
            start = time.perf_counter()
            list(pool.map(multiply, range(cores)))
            seconds.append(time.perf_counter() - start)
    return 2 * _ROWS * _INNER * _COLUMNS * _PRODUCTS * cores / median(seconds)


def sentence_operations(model: Model, lengths: Sequence[int]) -> float:
    """Return the mean operations of the encoder and the label head, with no padding or repeat."""
    network = model.network
    assert network.label_head is not None
    blocks = network.encoder.backbone.transformer_layers
    weights = [weight for part in (*blocks, network.label_head) for weight in part.weights]
    for_each_token = sum(prod(w.shape) for w in weights if w.name.endswith("kernel"))
    # Each block, and the head, multiplies queries by keys and attention by values.
    for_each_pair = 2 * network.encoder.width * (len(blocks) + 1)
    return 2 * float(np.mean([n * for_each_token + n * n * for_each_pair for n in lengths]))
