"""Engines run a model on sentences. Each imports its runtime only when it is opened."""

import logging
from pathlib import Path

from sentex_tf.engines.base import Engine, Prediction, Row
from sentex_tf.errors import ModelError, UsageError

__all__ = ["ENGINES", "Engine", "Prediction", "Row", "open_engine"]

logger = logging.getLogger(__name__)

ENGINES = ("auto", "tensorflow", "onnx")


def open_engine(
    model: str | Path | None = None, engine: str = "auto", encoder: str | Path | None = None
) -> Engine:
    """Load `model`, a shipped model's name or a folder, into one of `ENGINES`.

    `auto` is TensorFlow on a GPU and else ONNX, or TensorFlow for a model that will not compile.
    `encoder` is a folder that stands in for the model's hub encoder.
    """
    if engine not in ENGINES:
        raise UsageError(f"There is no engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    from sentex_tf.engines.devices import has_gpu
    from sentex_tf.models.folder import find_model, read_info
    from sentex_tf.onnx_export.compiler import CompileError

    # A wrong name or a missing encoder is reported before the wait for TensorFlow.
    folder = find_model(model)
    info = read_info(folder, encoder)

    if engine == "onnx" or (engine == "auto" and not has_gpu()):
        try:
            from sentex_tf.engines.onnx import open_onnx

            return open_onnx(folder, info)
        except (CompileError, ImportError) as error:
            problem = f"{info.full_name} cannot run on the ONNX engine ({error})."
            if engine == "onnx":
                raise ModelError(f"{problem} Use --engine tensorflow.") from error
            logger.warning("%s Using TensorFlow, which is slower.", problem)

    from sentex_tf.engines.tensorflow import tensorflow_engine
    from sentex_tf.models.model import Model

    return tensorflow_engine(Model.load(model, encoder))
