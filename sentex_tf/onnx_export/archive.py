"""A compiled network as one file: a zip of its parts, whose checksums reveal any damage."""

import io
import zipfile
from collections.abc import Mapping

_SUFFIX = ".onnx"


def pack(parts: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, model in parts.items():
            archive.writestr(name + _SUFFIX, model)
    return data.getvalue()


def unpack(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name.removesuffix(_SUFFIX): archive.read(name) for name in archive.namelist()}
