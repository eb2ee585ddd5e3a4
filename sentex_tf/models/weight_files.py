"""A pretrained encoder's weights as NumPy arrays, from any of the hub's three formats."""

import pickle
import struct
import zipfile
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from sentex_tf.errors import ModelError

Weights = dict[str, np.ndarray]

WEIGHT_FILES = ("model.safetensors", "flax_model.msgpack", "pytorch_model.bin")
_STORAGE_TYPES = {
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "DoubleStorage": "<f8",
    "LongStorage": "<i8",
}


def read_weights(path: Path) -> Weights:
    """Read one of `WEIGHT_FILES`, under today's PyTorch names without the model's prefix."""
    reader = {".safetensors": read_safetensors, ".msgpack": _read_flax, ".bin": _read_torch}
    try:
        weights = reader[path.suffix](path)
        return {_current_name(name): value for name, value in weights.items()}
    except ModelError:
        raise
    except Exception as error:  # Each parser has its own idea of what a broken file raises.
        raise ModelError(f"{path}: cannot read the weights ({error}). Fetch it again.") from error


def read_safetensors(path: Path) -> Weights:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return load_file(path)
    except (SafetensorError, OSError, TypeError) as error:
        raise ModelError(f"{path}: cannot read the weights ({error}). Copy it again.") from error


def write_safetensors(path: Path, weights: Weights, metadata: dict[str, str] | None = None) -> None:
    from safetensors.numpy import save

    # The library writes a view's memory as it lies, so a transposed array must be copied first.
    ordered = {name: np.asarray(value, order="C") for name, value in weights.items()}
    path.write_bytes(save(ordered, metadata))


def _current_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def _read_flax(path: Path) -> Weights:
    import msgpack

    def array(_: int, data: bytes) -> np.ndarray:
        shape, dtype, buffer = msgpack.unpackb(data)
        return np.frombuffer(buffer, dtype).reshape(shape)

    def flatten(tree: dict[str, Any], prefix: str) -> Iterator[tuple[str, np.ndarray]]:
        for key, value in tree.items():
            if isinstance(value, dict):
                yield from flatten(value, f"{prefix}{key}.")
            elif key == "bias":
                yield f"{prefix}bias", value
            else:
                yield f"{prefix}weight", value.T if key == "kernel" else value

    return dict(flatten(msgpack.unpackb(path.read_bytes(), ext_hook=array), ""))


@dataclass(frozen=True)
class _View:
    """A pickled tensor: where its values lie in a storage that is read afterwards."""

    key: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def read(self, storage: np.ndarray) -> np.ndarray:
        steps = (np.arange(n) * step for n, step in zip(self.shape, self.strides, strict=True))
        # Indexing checks its bounds, which a strided view of an untrusted file would not.
        return storage[self.offset + sum(np.ix_(*steps))]


class _WeightsOnly(pickle.Unpickler):
    """Knows the few names that a dictionary of tensors needs, and refuses all others."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.dtypes: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Callable[..., Any] | str:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda key, offset, shape, strides, *_: _View(key, offset, shape, strides)
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda view, *_: view
        if module == "torch" and name in _STORAGE_TYPES:
            return _STORAGE_TYPES[name]
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only tensors are loaded")

    def persistent_load(self, saved: tuple) -> str:
        _, dtype, key = saved[:3]
        self.dtypes[key] = dtype
        return key


def _read_torch(path: Path) -> Weights:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            root = archive.namelist()[0].split("/")[0]
            unpickler = _WeightsOnly(archive.open(f"{root}/data.pkl"))
            views = unpickler.load()
            storages = {
                key: np.frombuffer(archive.read(f"{root}/data/{key}"), dtype)
                for key, dtype in unpickler.dtypes.items()
            }
    else:
        # The layout before PyTorch 1.6: three headers, the tensors, the keys, the storages.
        with path.open("rb") as file:
            for _ in range(3):
                _WeightsOnly(file).load()
            unpickler = _WeightsOnly(file)
            views = unpickler.load()
            storages = {}
            for key in _WeightsOnly(file).load():
                (count,) = struct.unpack("<q", file.read(8))
                dtype = np.dtype(unpickler.dtypes[key])
                storages[key] = np.frombuffer(file.read(count * dtype.itemsize), dtype)
    return {name: view.read(storages[view.key]) for name, view in views.items()}
