"""Compiles a model folder, in a process of its own so that TensorFlow's memory is given back."""

import os
import subprocess
import sys
from pathlib import Path

from sentex_tf.errors import ModelError
from sentex_tf.onnx_export.archive import pack

_BAD_MODEL = 3


class CompileError(ModelError):
    """The model may well run on TensorFlow, but not on ONNX Runtime. The message says why."""


def compile_model(folder: Path, encoder: Path) -> bytes:
    """Return the archive of the model in `folder`, over the encoder in the folder `encoder`."""
    if "sentex_tf.backend" in sys.modules:
        return _compile_here(folder, encoder)
    # With -P and this path, the child finds the modules that this process does, and no others.
    search_path = [*filter(None, sys.path), str(Path(__file__).parents[2])]
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__, folder, encoder],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path), "CUDA_VISIBLE_DEVICES": ""},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if child.returncode == 0:
        return child.stdout
    lines = child.stderr.decode(errors="replace").strip().splitlines()
    if child.returncode < 0 or not lines:
        raise CompileError(f"the compiler stopped with status {child.returncode}")
    raise (ModelError if child.returncode == _BAD_MODEL else CompileError)(lines[-1])


def _compile_here(folder: Path, encoder: Path) -> bytes:
    try:
        from sentex_tf.models.model import Model
        from sentex_tf.onnx_export.translate import compile_network

        return pack(compile_network(Model.load(folder, encoder).network))
    except ModelError:
        raise
    except Exception as error:  # Whatever went wrong, the other engine may still work.
        cause = " ".join(str(error).split())[:200]
        raise CompileError(f"{type(error).__name__}: {cause}") from error


def _main(folder: str, encoder: str) -> int:
    # The archive goes to standard output, so nothing that a library prints may.
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)
        try:
            output.write(_compile_here(Path(folder), Path(encoder)))
        except ModelError as error:
            print(" ".join(str(error).split()), file=sys.stderr)
            return 1 if isinstance(error, CompileError) else _BAD_MODEL
    return 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
