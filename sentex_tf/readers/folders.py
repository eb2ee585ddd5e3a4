"""The inputs in a folder."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from sentex_tf.errors import InputError
from sentex_tf.readers.latex.includes import is_root, strip_comments

_UNRELATED = re.compile(
    r"(?i)[.~].*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|Makefile|LICEN[CS]E(?:\.\w+)?|.*~"
    r"|.*\.(?:png|jpe?g|gif|tiff?|bmp|svg|webp|heic|ico|eps|mp[34]|mov|avi|wav|mkv|ttf|otf|woff2?"
    r"|exe|dll|so|dmg|pyc?|ipynb|r|sh|js|css|ya?ml|toml|ini|lnk|url|db|sqlite|npy|npz|pkl|h5|pptx?"
    r"|sty|cls|clo|bst|bbl|blg|aux|log|out|toc|fls|fdb_latexmk|synctex\.gz|dtd|xsd|bak|tmp)"
)
_USED = re.compile(
    r"\\(?:includegraphics\*?|includepdf|bibliography|addbibresource|input|include)"
    r"\s*(?:\[[^\]]{0,300}\])?\s*\{([^{}]{1,300})\}"
)
_TEX_SAMPLE = 1_000_000

OnError = Callable[[Path, InputError], None]


def find_files(folder: Path | str, on_error: OnError | None = None) -> Iterator[Path]:
    """Yield the files under `folder` that may be papers or exports, in sorted order.

    A LaTeX project counts once: its parts, figures, bibliography and compiled PDF are left out.
    Links to folders are not followed. A folder that cannot be listed goes to `on_error`, and the
    search goes on.

    Raises:
        InputError: Where a folder cannot be listed and there is no `on_error`.
    """
    return _walk(Path(folder), None, on_error)


def _walk(folder: Path, used: set[str] | None, on_error: OnError | None) -> Iterator[Path]:
    """`used` is None outside a LaTeX project, else the names of the files that belong to it."""
    try:
        paths = sorted(path for path in folder.iterdir() if not _UNRELATED.fullmatch(path.name))
    except OSError as error:
        fault = InputError(f"{folder}: {error.strerror}. Check the path and its permissions.")
        if on_error is None:
            raise fault from error
        on_error(folder, fault)
        return
    sources = {path: _sample(path) for path in paths if path.suffix == ".tex"}
    roots = {path for path, text in sources.items() if is_root(text)}
    if roots or used is not None:
        used = {*(used or ()), *(f"{root.stem}.pdf" for root in roots)}
        if roots:
            parts = folder.rglob("*.tex")
            used.update(name for part in parts for name in _used_names(_sample(part)))
    for path in paths:
        if os.path.isdir(path):
            if not os.path.islink(path):
                yield from _walk(path, used, on_error)
        # A broken link or a file out of reach is an input too, so that its failure is reported.
        elif (os.path.isfile(path) or not os.path.exists(path)) and (
            used is None or path in roots or not (path.suffix == ".tex" or path.name in used)
        ):
            yield path


def _sample(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open(encoding="latin-1") as stream:
            return stream.read(_TEX_SAMPLE)
    except OSError:
        return ""


def _used_names(text: str) -> Iterator[str]:
    for match in _USED.finditer(strip_comments(text)):
        for item in match[1].split(","):
            name = PurePosixPath(item.strip()).name
            yield from (name, f"{name}.bib" if "bibliography" in match[0] else f"{name}.pdf")
