"""The `keras.ops` that the network uses, in ONNX. Each rule takes the operation's arguments."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sentex_tf.onnx_export.graph import Graph, Operand, Value, element_type

Rule = Callable[..., Any]


def take(graph: Graph, table: Operand, indexes: Value, axis: int = 0) -> Value:
    """Look rows up. A large table is kept in float16, which halves its memory."""
    if isinstance(table, Value) or not graph.is_large(np.asarray(table)):
        return graph.op("Gather", table, indexes, axis=axis)
    rows = graph.op("Gather", np.asarray(table).astype(np.float16), indexes, axis=axis)
    return graph.op("Cast", rows, to=element_type("float32"))


def _elementwise(operator: str) -> Rule:
    def rule(graph: Graph, _: Any, *operands: Operand) -> Value:
        # A Python number takes the type of the tensor beside it.
        dtype = [operand.dtype for operand in operands if isinstance(operand, Value)][-1]
        number = np.float32 if "float" in dtype or dtype == "bool" else np.dtype(dtype).type
        typed = (number(x) if isinstance(x, int | float) else x for x in operands)
        return graph.op(operator, *typed)

    return rule


def _reduction(operator: str) -> Rule:
    def rule(graph: Graph, operation: Any, x: Value) -> Value:
        return graph.op(operator, x, np.ravel(operation.axis), keepdims=int(operation.keepdims))

    return rule


def _get_item(graph: Graph, _: Any, x: Value, key: Any) -> Value:
    parts = list(key) if isinstance(key, tuple) else [key]
    skipped = len(x.shape) - sum(part is not None and part is not Ellipsis for part in parts)
    axis = 0
    for part in parts:
        if part is None:
            x, axis = graph.op("Unsqueeze", x, [axis]), axis + 1
        elif isinstance(part, int):
            x = graph.op("Gather", x, part, axis=axis)
        elif part is Ellipsis or part == slice(None):
            axis += skipped if part is Ellipsis else 1
        else:
            raise NotImplementedError(f"the index {part!r} has no ONNX rule")
    return x


def _cast(graph: Graph, operation: Any, x: Value) -> Value:
    return graph.op("Cast", x, to=element_type(operation.dtype))


def _ones_like(graph: Graph, operation: Any, x: Value) -> Value:
    return _cast(graph, operation, graph.op("Expand", 1.0, graph.op("Shape", x)))


def _stack(graph: Graph, operation: Any, xs: list[Value]) -> Value:
    expanded = (graph.op("Unsqueeze", x, [operation.axis]) for x in xs)
    return graph.op("Concat", *expanded, axis=operation.axis)


def _argmax(graph: Graph, operation: Any, x: Value) -> Value:
    chosen = graph.op("ArgMax", x, axis=operation.axis, keepdims=int(operation.keepdims))
    return graph.op("Cast", chosen, to=element_type("int32"))


# By class name, because Keras exports the functions but not their operation classes.
OPERATIONS: dict[str, Rule] = {
    "Add": _elementwise("Add"),
    "Argmax": _argmax,
    "Cast": _cast,
    "Clip": lambda graph, op, x: graph.op("Clip", x, op.x_min, op.x_max),
    "Concatenate": lambda graph, op, xs: graph.op("Concat", *xs, axis=op.axis),
    "Cumsum": lambda graph, op, x: graph.op("CumSum", x, op.axis),
    "Equal": _elementwise("Equal"),
    "ExpandDims": lambda graph, op, x: graph.op("Unsqueeze", x, [op.axis]),
    "GetItem": _get_item,
    "Less": _elementwise("Less"),
    "Log": _elementwise("Log"),
    "LogicalAnd": _elementwise("And"),
    "Matmul": _elementwise("MatMul"),
    "Max": _reduction("ReduceMax"),
    "Maximum": _elementwise("Max"),
    "Mean": _reduction("ReduceMean"),
    "Multiply": _elementwise("Mul"),
    "OnesLike": _ones_like,
    "Rsqrt": lambda graph, _, x: graph.op("Reciprocal", graph.op("Sqrt", x)),
    "Softmax": lambda graph, op, x: graph.op("Softmax", x, axis=op.axis),
    "Square": lambda graph, _, x: graph.op("Mul", x, x),
    "Stack": _stack,
    "Subtract": _elementwise("Sub"),
    "Sum": _reduction("ReduceSum"),
    "Take": lambda graph, op, table, indexes: take(graph, table, indexes, op.axis),
    "TrueDivide": _elementwise("Div"),
    "Where": _elementwise("Where"),
}
