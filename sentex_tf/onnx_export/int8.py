"""Matrix products in 8 bits, with a scale for each output channel and one for each token.

ONNX Runtime's own dynamic quantization takes one scale from the whole batch, so a sentence's
score would depend on its company.
"""

import numpy as np

from sentex_tf.onnx_export.graph import Graph, Value

_TINY = 1e-12
# The levels that are kept for the negative tail of GELU, whose outputs are mostly positive.
_TAIL_LEVELS = 16


def quantize_weights(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `kernel` `(inputs, outputs)` as int8, and its scales `(outputs,)`.

    AVX2 without VNNI adds the products of two adjacent inputs in 16 bits, and saturates. That
    cannot happen while each such pair of weights sums to at most 128, as 255 * 128 < 2 ** 15.
    This costs less precision than the usual remedy of 7-bit weights.
    """
    pairs = np.pad(kernel, [(0, len(kernel) % 2), (0, 0)]).reshape(-1, 2, kernel.shape[1])
    largest = np.maximum(np.abs(kernel).max(axis=0), np.abs(pairs.sum(axis=1)).max(axis=0))
    # Rounding can add one to a pair's sum.
    scales = np.maximum(largest / 127, _TINY).astype(np.float32)
    return np.round(kernel / scales).astype(np.int8), scales


def product(graph: Graph, inputs: Value, kernel: np.ndarray) -> Value:
    """Multiply `inputs` `(..., width)` by `kernel` `(width, outputs)`; in 8 bits if it is large."""
    if not graph.is_large(kernel):
        return graph.op("MatMul", inputs, kernel)
    if inputs not in graph.quantized:
        graph.quantized[inputs] = _quantize_rows(graph, inputs, len(kernel))
    rows, row_scales, zero = graph.quantized[inputs]
    weights, scales = quantize_weights(kernel)
    flat = graph.op(
        "com.microsoft.MatMulIntegerToFloat", rows, weights, row_scales, scales, np.uint8(zero)
    )
    shape = graph.op("Concat", graph.op("Shape", inputs, end=-1), [kernel.shape[1]], axis=0)
    return graph.op("Reshape", flat, shape)


def _quantize_rows(graph: Graph, inputs: Value, width: int) -> tuple[Value, Value, int]:
    """Return uint8 `(tokens, width)`, its scales `(tokens, 1)` and the level that means zero."""
    rows = graph.op("Reshape", inputs, [-1, width])
    highest = graph.op("ReduceMax", rows, [1])
    if inputs.floor is None:
        zero = 128
        lowest = graph.op("Neg", graph.op("ReduceMin", rows, [1]))
        reach = graph.op("Max", highest, lowest, _TINY)
    else:
        zero = _TAIL_LEVELS if inputs.floor else 0
        reach = graph.op("Max", highest, max(-inputs.floor * (255 - zero) / _TAIL_LEVELS, _TINY))
    scales = graph.op("Div", reach, float(255 - zero))
    zeros = graph.op("Expand", np.uint8(zero), graph.op("Shape", rows, end=1))
    quantized = graph.op("QuantizeLinear", rows, graph.op("Squeeze", scales, [1]), zeros, axis=0)
    return quantized, scales, zero
