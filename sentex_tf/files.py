"""Where sentex keeps things, and writing that a kill cannot leave half done."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def cache_dir(*parts: str) -> Path:
    """Return a folder under `$SENTEX_CACHE`, or under the user's cache, creating it."""
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("SENTEX_CACHE") or user_cache_dir("sentex"), *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a free path to write a file or a folder at; on success it replaces `target`."""
    if target.exists() and not (target.is_file() or target.is_dir()):
        yield target  # A device or a pipe, such as /dev/null, must not be replaced.
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name}")
    try:
        yield draft
        if draft.is_dir() and target.is_dir():
            # A folder cannot be renamed over another, so the old one steps aside first.
            old = draft.with_name(f"{draft.name}.old")
            target.rename(old)
            draft.rename(target)
            shutil.rmtree(old)
        else:
            draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")
