"""An ONNX graph under construction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_OPSETS = {"": 21, "com.microsoft": 1}
_IR_VERSION = 10


@dataclass(eq=False)
class Value:
    """A tensor of the graph.

    Attributes:
        operator, inputs: What computed it, for rules that fuse with it.
        floor: A bound that no element lies below, where one is known.
        shape, dtype: Those of the Keras tensor that it stands for, if any.
    """

    name: str
    operator: str = ""
    inputs: tuple["Operand", ...] = ()
    floor: float | None = None
    shape: tuple[int | None, ...] = ()
    dtype: str = "float32"


# Arrays, numbers and Keras variables become constants; None skips an optional input.
Operand = Value | Any


def element_type(dtype: str) -> int:
    """Return ONNX's code for a Keras type. Floats are float32, whatever the precision policy."""
    return helper.np_dtype_to_tensor_dtype(np.dtype("float32" if "float" in dtype else dtype))


@dataclass
class Graph:
    """Collects nodes in the order that they run.

    Attributes:
        int8_from: Weight matrices with at least this many elements are quantized; None for none.
        quantized: The 8-bit form of each activation, shared by the products that read it.
    """

    int8_from: int | None = None
    quantized: dict[Value, tuple[Value, Value, int]] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=count)
    _inputs: list[onnx.ValueInfoProto] = field(default_factory=list)
    _nodes: list[onnx.NodeProto] = field(default_factory=list)
    _constants: list[onnx.TensorProto] = field(default_factory=list)

    def is_large(self, weights: np.ndarray) -> bool:
        return self.int8_from is not None and weights.size >= self.int8_from

    def nested(self) -> "Graph":
        """Return a graph for a loop's body, whose names do not clash with this one's."""
        return Graph(_numbers=self._numbers)

    def input(self, dtype: str, shape: tuple | None = None, name: str = "") -> Value:
        name = name or self._name("input")
        self._inputs.append(helper.make_tensor_value_info(name, element_type(dtype), shape))
        return Value(name, shape=shape or (), dtype=dtype)

    def op(self, operator: str, *inputs: Operand, **attributes: Any) -> Value:
        """Add a node with one output. Name ONNX Runtime's own operators `com.microsoft.X`."""
        return self.ops(1, operator, *inputs, **attributes)[0]

    def ops(self, outputs: int, operator: str, *inputs: Operand, **attributes: Any) -> list[Value]:
        domain, _, kind = operator.rpartition(".")
        names = [self._name(kind) for _ in range(outputs)]
        given = [self._operand(operand) for operand in inputs]
        self._nodes.append(helper.make_node(kind, given, names, domain=domain, **attributes))
        return [Value(name, kind, inputs) for name in names]

    def finish(self, outputs: Sequence[tuple[str, Value, str]]) -> onnx.GraphProto:
        """Return the graph of `(name, value, dtype)` outputs, without what they do not need."""
        nodes, declared = list(self._nodes), []
        for name, value, dtype in outputs:
            name = name or self._name("output")
            nodes.append(helper.make_node("Identity", [value.name], [name]))
            declared.append(helper.make_tensor_value_info(name, element_type(dtype), None))
        needed = {output.name for output in declared}
        kept = []
        for node in reversed(nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                kept.append(node)
        constants = [constant for constant in self._constants if constant.name in needed]
        return helper.make_graph(kept[::-1], self._name("graph"), self._inputs, declared, constants)

    def serialize(self, outputs: Mapping[str, Value]) -> bytes:
        graph = self.finish([(name, value, value.dtype) for name, value in outputs.items()])
        opsets = [helper.make_opsetid(*pair) for pair in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return model.SerializeToString()

    def _operand(self, operand: Operand) -> str:
        if operand is None:
            return ""
        if isinstance(operand, Value):
            return operand.name
        array = np.asarray(operand)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        self._constants.append(numpy_helper.from_array(array, self._name("constant")))
        return self._constants[-1].name

    def _name(self, kind: str) -> str:
        return f"{kind}_{next(self._numbers)}"
