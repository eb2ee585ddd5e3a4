"""The layers that ONNX Runtime has fused operators for. Each rule takes the layer's arguments."""

from functools import partial
from typing import Any

import numpy as np

from sentex_tf.backend import keras
from sentex_tf.layers import CRF, BiLSTM, JoinContext
from sentex_tf.onnx_export.graph import Graph, Value, element_type
from sentex_tf.onnx_export.int8 import product
from sentex_tf.onnx_export.operations import Rule, take
from sentex_tf.onnx_export.viterbi import viterbi

_GELU_FLOOR = -0.171
_MASKED = -1e9


def _dense(graph: Graph, layer: Any, inputs: Value) -> Value:
    kernel = np.asarray(layer.kernel)
    outputs = product(graph, inputs, kernel)
    activation = layer.activation
    options = activation.keywords if isinstance(activation, partial) else {}
    name = getattr(activation, "func", activation).__name__
    if name == "gelu":
        # The tanh form is faster, and off by less than a twentieth of an 8-bit step.
        approximate = options.get("approximate") or graph.is_large(kernel)
        operator = "FastGelu" if approximate else "BiasGelu"
        outputs = graph.op(f"com.microsoft.{operator}", outputs, layer.bias)
        outputs.floor = _GELU_FLOOR
        return outputs
    if layer.use_bias:
        outputs = graph.op("Add", outputs, layer.bias)
    if name != "linear":
        outputs = graph.op({"relu": "Relu", "tanh": "Tanh"}[name], outputs)
        outputs.floor = 0.0 if name == "relu" else None
    return outputs


def _layer_norm(graph: Graph, layer: Any, inputs: Value) -> Value:
    return graph.op("LayerNormalization", inputs, layer.gamma, layer.beta, epsilon=layer.epsilon)


def _attention(
    graph: Graph,
    layer: Any,
    query: Value,
    value: Value,
    attention_mask: Value,
    return_attention_scores: bool = False,
) -> Value | tuple[Value, Value]:
    """`attention_mask` is `(batch, queries or 1, keys)`."""
    sources = (query, value, value)
    denses = (layer.query_dense, layer.key_dense, layer.value_dense)
    projected = [
        product(graph, source, np.reshape(dense.kernel, (dense.kernel.shape[0], -1)))
        for source, dense in zip(sources, denses, strict=True)
    ]
    # Softmax cancels the keys' bias, and the values' passes through it into the output's.
    projected[0] = graph.op("Add", projected[0], np.ravel(layer.query_dense.bias))
    kernel = np.reshape(layer.output_dense.kernel, (-1, *layer.output_dense.bias.shape))
    bias = np.ravel(layer.value_dense.bias) @ kernel + np.asarray(layer.output_dense.bias)
    scores = None
    if return_attention_scores or attention_mask.shape[1] == 1:
        attended, scores = _open_attention(graph, layer, projected, attention_mask)
    else:
        attended = graph.op(
            "com.microsoft.MultiHeadAttention",
            *projected,
            None,
            graph.op("Cast", attention_mask, to=element_type("int32")),
            num_heads=layer.num_heads,
            mask_filter_value=_MASKED,
        )
    outputs = graph.op("Add", product(graph, attended, kernel), bias)
    return (outputs, scores) if scores and return_attention_scores else outputs


def _open_attention(
    graph: Graph, layer: Any, projected: list[Value], mask: Value
) -> tuple[Value, Value]:
    """Attention in plain operators, because the fused one does not give its weights."""
    query, key, value = (
        graph.op("Transpose", graph.op("Reshape", x, [0, 0, layer.num_heads, -1]), perm=order)
        for x, order in zip(projected, ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]), strict=True)
    )
    logits = graph.op("Mul", graph.op("MatMul", query, key), layer.key_dim**-0.5)
    allowed = graph.op("Cast", graph.op("Unsqueeze", mask, [1]), to=element_type("bool"))
    weights = graph.op("Softmax", graph.op("Add", logits, graph.op("Where", allowed, 0.0, _MASKED)))
    attended = graph.op("Transpose", graph.op("MatMul", weights, value), perm=[0, 2, 1, 3])
    return graph.op("Reshape", attended, [0, 0, -1]), weights


def _bilstm(graph: Graph, layer: BiLSTM, inputs: Value, padding_mask: Value) -> Value:
    """It stays in float32: the int8 LSTM operator takes its scales from the whole batch."""
    cells = (layer.rnn.forward_layer.cell, layer.rnn.backward_layer.cell)

    def gates(name: str) -> np.ndarray:
        # Keras orders them input, forget, cell, output; ONNX input, output, forget, cell.
        split = np.split(np.stack([np.asarray(getattr(cell, name)).T for cell in cells]), 4, axis=1)
        return np.concatenate([split[index] for index in (0, 3, 1, 2)], axis=1)

    real = graph.op("Cast", padding_mask, to=element_type("int32"))
    states = graph.op(
        "LSTM",
        graph.op("Transpose", inputs, perm=[1, 0, 2]),
        gates("kernel"),
        gates("recurrent_kernel"),
        np.pad(gates("bias"), [(0, 0), (0, 4 * layer.units)]),
        graph.op("ReduceSum", real, [1], keepdims=0),
        direction="bidirectional",
        hidden_size=layer.units,
    )
    return graph.op("Reshape", graph.op("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1])


def _join_context(
    graph: Graph, _: JoinContext, previous: Value, following: Value, padding_mask: Value
) -> Value:
    length = graph.op("Shape", padding_mask, start=1)

    def fit(vectors: Value) -> Value:
        # Negative padding cuts.
        missing = graph.op("Sub", length, graph.op("Shape", vectors, start=1, end=2))
        return graph.op("Pad", vectors, graph.op("Concat", [0], missing, axis=0), None, [1])

    real = graph.op("Cast", graph.op("Unsqueeze", padding_mask, [2]), to=element_type("float32"))
    return graph.op("Mul", graph.op("Concat", fit(previous), fit(following), axis=-1), real)


LAYERS: dict[type, Rule] = {
    keras.layers.Dense: _dense,
    keras.layers.Dropout: lambda graph, layer, inputs: inputs,
    keras.layers.Embedding: lambda graph, layer, ids: take(graph, layer.embeddings, ids),
    keras.layers.LayerNormalization: _layer_norm,
    keras.layers.MultiHeadAttention: _attention,
    BiLSTM: _bilstm,
    CRF: viterbi,
    JoinContext: _join_context,
}
