"""A run's state between two steps, in one safetensors file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sentex_tf.backend import keras, tf
from sentex_tf.errors import ModelError
from sentex_tf.files import atomic_path
from sentex_tf.models.weight_files import Weights, read_safetensors, write_safetensors
from training.cluster import copy_from_chief, together
from training.strategies import is_chief

FORMAT_VERSION = 1
_BEST = "best/"


@dataclass
class Progress:
    """How far a run has come, and its best epoch so far if it keeps one."""

    step: int = 0
    best_score: float = -1.0
    best_weights: Weights = field(default_factory=dict)


def save_checkpoint(path: Path, state: Mapping[str, keras.Variable], progress: Progress) -> None:
    arrays = {name: variable.numpy() for name, variable in state.items()}
    arrays |= {_BEST + name: value for name, value in progress.best_weights.items()}
    arrays["format_version"] = np.array(FORMAT_VERSION)
    arrays["step"] = np.array(progress.step)
    arrays["best_score"] = np.array(progress.best_score)
    with atomic_path(path) as draft:
        write_safetensors(draft, arrays)


def resume(
    path: Path | None, state: Mapping[str, keras.Variable], strategy: tf.distribute.Strategy
) -> Progress:
    """Bring every worker to where the chief's checkpoint is, if the chief has one."""
    progress = Progress()

    def restore() -> int:
        nonlocal progress
        if is_chief(strategy) and path and path.exists():
            progress = restore_checkpoint(path, state)
        return progress.step

    step = together(strategy, restore)[0]
    if step:
        copy_from_chief(strategy, state.values())
    return replace(progress, step=step)


def restore_checkpoint(path: Path, state: Mapping[str, keras.Variable]) -> Progress:
    arrays = read_safetensors(path)
    try:
        if arrays["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{path}: written by a newer release. Upgrade sentex to resume it.")
        for name, variable in state.items():
            variable.assign(arrays[name])
        best = {k.removeprefix(_BEST): v for k, v in arrays.items() if k.startswith(_BEST)}
        return Progress(int(arrays["step"]), float(arrays["best_score"]), best)
    except (KeyError, ValueError) as error:
        raise ModelError(f"{path}: belongs to another model. Delete it to start anew.") from error
