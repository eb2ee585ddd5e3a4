"""What the client and a server agree on: TensorFlow Serving's messages, and the limits."""

import builtins
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from sentex_tf.engines.base import Row
from sentex_tf.errors import require
from sentex_tf.models.tokens import encodable

# The version of the `annotate` signature's outputs, which every answer carries.
FORMAT_VERSION = 1
MAX_ROWS = 4096
MAX_REQUEST_MB = 32

# By NumPy type: the number in TensorFlow's `DataType`, and the field that holds such values.
_TYPES = {
    "float32": (1, "float_val"),
    "int32": (3, "int_val"),
    "object": (7, "string_val"),
    "bool": (10, "bool_val"),
}


def api(name: str) -> Any:
    """Return a generated module of tensorflow-serving-api, such as `apis.predict_pb2`.

    A plain import would run `tensorflow/__init__.py`, ten seconds and hundreds of megabytes, for
    the few message definitions that lie in that package. So they are loaded without their
    parents. Protobuf gives a later plain import the very same classes.
    """
    require("tensorflow_serving", "serve")
    return _load(f"tensorflow_serving.{name}")


@cache
def _load(name: str) -> ModuleType:
    package, *parts = name.split(".")
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name=package)
    path = Path(spec.origin).parent.joinpath(*parts).with_suffix(".py")
    module = ModuleType(name)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    SourceFileLoader(name, str(path)).exec_module(module)
    return module


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    if not name.startswith(("tensorflow.", "tensorflow_serving.")):
        return __import__(name, globals, locals, fromlist, level)
    if name.endswith("_pb2"):
        return _load(name)
    return SimpleNamespace(**{child: _load(f"{name}.{child}") for child in fromlist})


def row_inputs(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    """Return the inputs of the `annotate` signature, each `(rows,)`."""
    inputs = {
        name: np.array([encodable(getattr(row, name)).encode() for row in rows], object)
        for name in ("text", "previous", "next")
    }
    inputs["abstract_position"] = np.array([row.abstract_position for row in rows], np.int32)
    return inputs


def write_tensors(tensors: Any, arrays: Mapping[str, np.ndarray]) -> None:
    """Fill a message's map of `TensorProto`s, in the typed fields as the stock server does."""
    for name, array in arrays.items():
        tensor = tensors[name]
        tensor.dtype, field = _TYPES[array.dtype.name]
        for size in array.shape:
            tensor.tensor_shape.dim.add(size=size)
        getattr(tensor, field).extend(array.ravel().tolist())


def read_tensor(tensor: Any) -> np.ndarray:
    """Return a `TensorProto`'s values. Strings are `bytes`.

    Raises:
        ValueError: If the type is not one of ours, or the values do not fill the shape.
    """
    shape = [dimension.size for dimension in tensor.tensor_shape.dim]
    for dtype, (number, field) in _TYPES.items():
        if number == tensor.dtype:
            if tensor.tensor_content:
                return np.frombuffer(tensor.tensor_content, dtype).reshape(shape)
            return np.array(list(getattr(tensor, field)), dtype).reshape(shape)
    raise ValueError(f"unexpected tensor type {tensor.dtype}")
