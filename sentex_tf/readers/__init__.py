"""A file to documents. The format is recognised by content."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

from sentex_tf.assemble import assemble
from sentex_tf.document import Document
from sentex_tf.errors import InputError
from sentex_tf.readers.base import Failure, NoText, ReadOptions, ReadResult
from sentex_tf.readers.json_files import read_json_lines
from sentex_tf.readers.outline import outline, split_title
from sentex_tf.readers.plain_text import read_plain_text, text_blocks
from sentex_tf.readers.source import Source

__all__ = ["Failure", "NoText", "ReadOptions", "ReadResult", "find_files", "read", "read_text"]

_DEFAULTS = ReadOptions()


def read(path: Path | str, options: ReadOptions = _DEFAULTS) -> Iterator[ReadResult]:
    """Yield the documents of one file, or of standard input for "-"."""
    try:
        with io.BytesIO(sys.stdin.buffer.read()) if path == "-" else open(path, "rb") as stream:
            source = Source(stream, "stdin" if path == "-" else str(path), options)
            if source.magic.startswith(b"%PDF"):
                from sentex_tf.readers.pdf import read_pdf

                yield read_pdf(Path(path), options)
            elif source.head.lstrip().startswith("{"):
                yield from read_json_lines(source)
            else:
                yield from read_plain_text(source)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error


def read_text(text: str, id: str = "text", options: ReadOptions = _DEFAULTS) -> Document:
    """Read a string as plain text. An empty one gives a document without sentences."""
    title, blocks = split_title(text_blocks(text, options.sentence_per_line))
    return assemble(id, outline(blocks), title=title)


def find_files(folder: Path | str) -> Iterator[Path]:
    """Yield the inputs under `folder`."""
    return (p for p in sorted(Path(folder).rglob("[!.]*")) if p.is_file())
