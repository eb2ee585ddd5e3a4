"""Engines run a model on sentences. Each imports its runtime only when it is opened."""

from pathlib import Path

from sentex_tf.engines.base import Engine, Prediction, Row
from sentex_tf.errors import UsageError

__all__ = ["ENGINES", "Engine", "Prediction", "Row", "open_engine"]

ENGINES = ("auto", "tensorflow")


def open_engine(model: str | Path | None = None, engine: str = "auto") -> Engine:
    """Load `model`, a shipped model's name or a folder, into one of `ENGINES`."""
    if engine not in ENGINES:
        raise UsageError(f"There is no engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    from sentex_tf.engines.local import open_tensorflow_engine

    return open_tensorflow_engine(model)
