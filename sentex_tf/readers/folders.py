"""The inputs in a folder."""

import re
from collections.abc import Iterator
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


def find_files(folder: Path | str) -> Iterator[Path]:
    """Yield the files under `folder` that may be papers or exports, in sorted order.

    A LaTeX project counts once: its parts, figures, bibliography and compiled PDF are left out.
    Links to folders are not followed.

    Raises:
        InputError: Where a folder cannot be listed.
    """
    return _walk(Path(folder), None)


def _walk(folder: Path, used: set[str] | None) -> Iterator[Path]:
    """`used` is None outside a LaTeX project, else the names of the files that belong to it."""
    try:
        paths = sorted(path for path in folder.iterdir() if not _UNRELATED.fullmatch(path.name))
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror}. Check the path and its permissions."
        ) from error
    sources = {path: _sample(path) for path in paths if path.suffix == ".tex" and path.is_file()}
    roots = {path for path, text in sources.items() if is_root(text)}
    if roots or used is not None:
        used = {*(used or ()), *(f"{root.stem}.pdf" for root in roots)}
        if roots:
            parts = (path for path in folder.rglob("*.tex") if path.is_file())
            used.update(name for part in parts for name in _used_names(_sample(part)))
    for path in paths:
        if path.is_dir():
            if not path.is_symlink():
                yield from _walk(path, used)
        elif path.is_file() and (
            used is None or path in roots or not (path.suffix == ".tex" or path.name in used)
        ):
            yield path


def _sample(path: Path) -> str:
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
