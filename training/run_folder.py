"""A run's output folder: choosing it, and telling a new run from one that resumes."""

import json
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from sentex_tf.errors import UsageError
from sentex_tf.files import write_json
from training.outputs import check_output

FORMAT_VERSION = 1
_CONFIG = "config.json"


def default_folder(dataset_name: str, resume: bool) -> Path:
    """Return `runs/NAME`, `runs/NAME-2` and so on: the first free one, or the last to resume."""
    stem = re.sub(r"[^\w.-]+", "-", Path(dataset_name).stem)
    last = None
    for number in count(1):
        folder = Path("runs", stem if number == 1 else f"{stem}-{number}")
        if not folder.exists():
            break
        last = folder
    return last if resume and last else folder


def check_folder(folder: Path, config: dict[str, Any], resume: bool) -> None:
    """Refuse a folder whose contents this run would overwrite or wrongly continue."""
    check_output(folder, folder=True)
    if not folder.exists() or not any(folder.iterdir()):
        return
    if not resume:
        raise UsageError(f"{folder} is not empty. Add --resume to go on, or name a new --output.")
    try:
        stored = dict(json.loads((folder / _CONFIG).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"{folder} holds no run to resume. Name a new --output.") from error
    if stored.get("format_version", 0) > FORMAT_VERSION:
        raise UsageError(f"{folder} was written by a newer release. Upgrade sentex to resume it.")
    for name, value in json.loads(json.dumps(config)).items():
        # A setting that the stored run did not know yet cannot disagree.
        if stored.get(name, value) != value:
            raise UsageError(
                f"{folder} was started with {name} {stored[name]}, not {value}. "
                "Resume with the same data and flags, or name a new --output."
            )


def check_same(configs: Sequence[dict[str, Any]]) -> None:
    """Refuse workers that would not train the same model as the first, the chief."""
    for number, config in enumerate(configs):
        for name, value in configs[0].items():
            if config.get(name) != value:
                raise UsageError(
                    f"Worker {number} has {name} {config.get(name)}, but the chief has {value}. "
                    "Start all workers with the same data and flags, on like hardware."
                )


def write_config(folder: Path, config: dict[str, Any]) -> None:
    write_json(folder / _CONFIG, {"format_version": FORMAT_VERSION, **config})
