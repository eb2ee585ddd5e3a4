"""Engines run a model on sentences. Each imports its runtime only when it is opened."""

from pathlib import Path

from sentex_tf.engines.base import Engine, Prediction, Row
from sentex_tf.errors import UsageError

__all__ = ["ENGINES", "Engine", "Prediction", "Row", "open_engine"]

ENGINES = ("auto", "tensorflow")


def open_engine(
    model: str | Path | None = None, engine: str = "auto", encoder: str | Path | None = None
) -> Engine:
    """Load `model`, a shipped model's name or a folder, into one of `ENGINES`.

    `encoder` is a folder that stands in for the model's hub encoder.
    """
    if engine not in ENGINES:
        raise UsageError(f"There is no engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    from sentex_tf.models.folder import find_model, read_info

    # A wrong name or a missing encoder is reported before the wait for TensorFlow.
    read_info(find_model(model), encoder)

    from sentex_tf.engines.tensorflow import tensorflow_engine
    from sentex_tf.models.model import Model

    return tensorflow_engine(Model.load(model, encoder))
