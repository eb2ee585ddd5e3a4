"""Checks on where a command will write, made before it does any costly work."""

import os
from pathlib import Path

from sentex_tf.errors import UsageError


def check_output(path: Path, *inputs: str | Path | None, folder: bool = False) -> None:
    """Refuse a path that cannot be written as a file, or a `folder`, or that is one of `inputs`."""
    if any(each and Path(each).expanduser().resolve() == path.resolve() for each in inputs):
        raise UsageError(f"{path} is an input too, and would be lost. Name another output.")
    if path.exists() and path.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise UsageError(f"{path} is a {found}. Name a {wanted} to write.")
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not os.access(nearest, os.W_OK) or not (nearest == path or nearest.is_dir()):
        raise UsageError(f"{path} cannot be written in {nearest}. Name another output.")
