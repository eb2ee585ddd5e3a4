"""Finding and loading a spaCy pipeline."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sentex_tf.errors import ModelError, require


def pipeline_version(name: str, way_out: str) -> str:
    """Return what tells this pipeline from any other, without the wait for spaCy's import.

    Args:
        name: An installed package or a folder.
        way_out: What a user can do who will not install it.
    """
    download = f"python -m spacy download {name}"
    if find_spec("spacy") is None:
        raise ModelError(
            f'spaCy is not installed. In the sentex checkout, run: pip install ".[train]" && '
            f"{download}. Or {way_out}."
        )
    spec = find_spec(name) if name.isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else Path(name)
    try:
        meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
        version = f"{meta['lang']}_{meta['name']} {meta['version']}"
    except (OSError, ValueError, KeyError, TypeError) as error:
        remedy = f"Run: {download}" if name.isidentifier() else "Check the path"
        raise ModelError(
            f"The spaCy pipeline {name} is not installed. {remedy}. Or {way_out}."
        ) from error
    # A user's own pipeline is retrained without a new version number.
    return version if spec else f"{folder.resolve()} {(folder / 'meta.json').stat().st_mtime_ns}"


def load_pipeline(name: str) -> Any:
    try:
        return require("spacy", "train").load(name, exclude=["ner"])
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the spaCy pipeline {name} ({str(error)[:200]}). Install it again."
        ) from error
