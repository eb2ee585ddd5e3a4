"""Outputs that were written into an input folder, which a later run must not take for inputs.

A hidden file beside them lists their digests. An output that was edited since is the user's own
work: it counts as an input again, and so is never overwritten.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_LIST = ".sentex-outputs"


def remember(draft: Path, target: Path) -> None:
    """Note that `draft` is about to become `target`."""
    with target.with_name(_LIST).open("a", encoding="ascii") as file:
        file.write(f"{_name_key(target)} {_content_key(draft)}\n")


def without_own_outputs(files: Iterable[Path]) -> Iterator[Path]:
    listed = cache(_listed)
    for file in files:
        digests = listed(file.parent).get(_name_key(file))
        try:
            if digests and _content_key(file) in digests:
                continue
        except OSError:
            pass  # The reader will explain it.
        yield file


def _listed(folder: Path) -> dict[str, set[str]]:
    try:
        lines = (folder / _LIST).read_text("ascii", "replace").splitlines()
    except OSError:
        return {}
    digests: dict[str, set[str]] = {}
    for line in lines:
        name, _, digest = line.partition(" ")
        digests.setdefault(name, set()).add(digest)
    return digests


def _name_key(file: Path) -> str:
    return os.fsencode(file.name).hex()


def _content_key(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
