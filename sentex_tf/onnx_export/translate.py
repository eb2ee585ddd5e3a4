"""The walk from a Keras network's outputs back to its inputs."""

from collections.abc import Mapping
from typing import Any

from sentex_tf.backend import keras
from sentex_tf.models.network import Network
from sentex_tf.onnx_export.graph import Graph, Value
from sentex_tf.onnx_export.layers import LAYERS
from sentex_tf.onnx_export.operations import OPERATIONS

# Smaller matrices, such as those that give the scores, cost little in float32.
INT8_FROM = 2**16
_HEADS = ("label_head", "sentence_head", "abstract_head")


def compile_network(network: Network, int8_from: int | None = INT8_FROM) -> dict[str, bytes]:
    """Return an ONNX model for each part of `network`, whose adapters must be merged.

    Args:
        int8_from: Quantize the matrices with at least this many elements; None keeps float32.

    Raises:
        NotImplementedError: If the network uses an operation that has no rule.
    """
    inputs = {name: network.input[name] for name in ("token_ids", "positions")}
    parts = {"encoder": translate(inputs, {"vectors": network.encoder.output}, int8_from)}
    for name in _HEADS:
        if (head := getattr(network, name)) is not None:
            parts[name] = translate(head.input, head.output, int8_from)
    return parts


def translate(
    inputs: Mapping[str, keras.KerasTensor],
    outputs: Mapping[str, keras.KerasTensor],
    int8_from: int | None = None,
) -> bytes:
    """Return the ONNX model that computes `outputs` from `inputs`, under the same names."""
    graph = Graph(int8_from)
    values = {x: graph.input(x.dtype, x.shape, name) for name, x in inputs.items()}

    def resolve(argument: Any) -> Any:
        if isinstance(argument, list):
            return [resolve(item) for item in argument]
        if not isinstance(argument, keras.KerasTensor):
            return argument
        if argument not in values:
            operation, index, _ = argument._keras_history
            node = operation._inbound_nodes[index]
            results = apply(operation, node.arguments.args, node.arguments.kwargs)
            for tensor, value in zip(node.outputs, results, strict=True):
                value.shape, value.dtype = tensor.shape, tensor.dtype
                values[tensor] = value
        return values[argument]

    def apply(operation: Any, args: tuple, kwargs: dict[str, Any]) -> list[Value]:
        # Resolving first keeps the recursion as shallow as the nesting of layers allows.
        given = [resolve(argument) for argument in args]
        if isinstance(operation, keras.layers.Layer):
            rule = next((LAYERS[kind] for kind in type(operation).__mro__ if kind in LAYERS), None)
            if rule is None:
                # Its own code, run on symbolic tensors, records what it is made of.
                return resolve(keras.tree.flatten(operation.call(*args, **kwargs)))
        elif (rule := OPERATIONS.get(type(operation).__name__)) is None:
            raise NotImplementedError(f"{type(operation).__name__} has no ONNX rule")
        named = {k: resolve(v) for k, v in kwargs.items() if k != "training" and v is not None}
        results = rule(graph, operation, *given, **named)
        return list(results) if isinstance(results, tuple) else [results]

    return graph.serialize({name: resolve(tensor) for name, tensor in outputs.items()})
