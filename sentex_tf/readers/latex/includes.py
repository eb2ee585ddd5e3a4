"""A project's files to one text, without comments and without leaving the project."""

import io
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sentex_tf.errors import InputError
from sentex_tf.readers.latex.conditionals import resolve_conditionals
from sentex_tf.readers.source import MEGABYTE, Source

# Gives the content of a path relative to the project's folder, or None where there is none.
Loader = Callable[[str], str | None]

_COMMENT = re.compile(r"\\(?:url|href)\{[^{}\n]{0,500}\}|\\verb(\S).{0,200}?\1|\\.|(%.*\n?[ \t]*)")
_HIDDEN = re.compile(
    r"\\begin\{(comment|verbatim\*?|Verbatim|lstlisting|minted|filecontents\*?|CCSXML)\}"
    r".*?(?:\\end\{\1\}|\Z)",
    re.DOTALL,
)
_INCLUDE = re.compile(
    r"\\(?:input|include|subfile)(?:\s*\{(?P<name>[^{}#\\]{1,300})\}|[ \t]+(?P<bare>[\w./-]+))"
    r"|\\(?:sub)?import\*?\{(?P<folder>[^{}]{0,300})\}\{(?P<imported>[^{}]{1,300})\}"
    r"|\\usepackage\{(?P<package>[\w./-]{1,100})\}"
)
_ROOT = re.compile(
    r"^[^%\n]{0,200}\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\])?\s*\{(?!subfiles|standalone)",
    re.MULTILINE,
)
_DOCUMENT = re.compile(r"\\begin\s*\{document\}(.*?)(?:\\end\s*\{document\}|\Z)", re.DOTALL)
_MOST_INCLUDES = 2000


def is_root(text: str) -> bool:
    """Whether this is the file that one would compile."""
    return bool(_ROOT.search(text))


def folder_loader(source: Source, folder: Path) -> Loader:
    """Load files under `folder` only, wherever symbolic links may point."""
    folder = folder.resolve()

    def load(name: str) -> str | None:
        path = Path(posixpath.realpath(folder / name))
        if not path.is_relative_to(folder):
            raise _outside(source, name)
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            return Source(stream, str(path), source.options).text()

    return load


def archive_loader(source: Source, files: dict[str, bytes], folder: str) -> Loader:
    def load(name: str) -> str | None:
        path = posixpath.normpath(posixpath.join(folder, name))
        if path.startswith(("/", "../")):
            raise _outside(source, name)
        if path not in files:
            return None
        return Source(io.BytesIO(files[path]), f"{source.name} ({path})", source.options).text()

    return load


def _outside(source: Source, name: str) -> Exception:
    return source.error(
        f"it includes {name}, which is outside the paper's folder. Copy that file into the folder."
    )


class Flattener:
    """Puts included files in place.

    Attributes:
        missing: Included files that were not found.
        packages: The text of the project's own style files, which may define macros.
    """

    def __init__(self, source: Source, load: Loader) -> None:
        self.missing: list[str] = []
        self.packages: list[str] = []
        self._source = source
        self._load = load
        self._switches = {"true": True, "false": False}
        self._size = self._count = 0

    def flatten(self, text: str, chain: tuple[str, ...] = (), folder: str = "") -> str:
        self._size += len(text)
        limit = self._source.options.max_file_mb
        if self._size > limit * MEGABYTE:
            raise self._source.error(
                f"with its includes it is over the limit of {limit:g} MB for a paper. "
                "Raise it with --max-file-mb."
            )
        text = resolve_conditionals(strip_comments(text), self._switches)
        if chain and not is_root(text) and (body := _DOCUMENT.search(text)):
            text = body[1]
        return _INCLUDE.sub(lambda match: self._include(match, chain, folder), text)

    def _include(self, match: re.Match[str], chain: tuple[str, ...], folder: str) -> str:
        if package := match["package"]:
            with suppress(InputError):  # A style file holds no prose, so it can be done without.
                self.packages.append(strip_comments(self._load(f"{package}.sty") or ""))
            return ""
        name = (match["name"] or match["bare"] or match["imported"]).strip().strip('"')
        if match["imported"]:
            folder = posixpath.join(folder, match["folder"])
        self._count += 1
        if name in chain or self._count > _MOST_INCLUDES:
            raise self._source.error(f"{name} is included without end. Remove the loop.")
        for path in dict.fromkeys([posixpath.join(folder, name), name]):
            for candidate in (path,) if path.endswith(".tex") else (f"{path}.tex", path):
                if (text := self._load(candidate)) is not None:
                    return self.flatten(text, (*chain, name), folder).rstrip("\n") + " "
        self.missing.append(name)
        return f"\\missinginput{{{name}}}"


def strip_comments(text: str) -> str:
    """Remove what TeX would not typeset as prose: comments and listings."""

    def replace(match: re.Match[str]) -> str:
        if not match[2]:
            return "\\texttt{" + _escape(match[0][6:-1]) + "}" if match[1] else _keep(match[0])
        # A comment takes its line break with it, but a blank line after it still ends a paragraph.
        return "\n" if text[match.end() : match.end() + 1] == "\n" else ""

    return _HIDDEN.sub("", _COMMENT.sub(replace, text.replace("\0", " ")))


def _keep(command: str) -> str:
    """Within an address, "%" starts no comment."""
    return re.sub(r"(?<!\\)%", r"\\%", command)


def _escape(verbatim: str) -> str:
    return re.sub(r"([{}%$&#_])", r"\\\1", verbatim.replace("\\", ""))
