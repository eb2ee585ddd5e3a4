"""A file to documents. The format is recognised by content."""

from collections.abc import Iterator
from pathlib import Path

from sentex_tf.assemble import assemble
from sentex_tf.document import Document
from sentex_tf.readers.base import DEFAULT_OPTIONS, Failure, NoText, ReadOptions, ReadResult
from sentex_tf.readers.folders import find_files
from sentex_tf.readers.formats import read_source
from sentex_tf.readers.opening import open_source
from sentex_tf.readers.outline import outline, split_title
from sentex_tf.readers.plain_text import text_blocks
from sentex_tf.readers.record import join_broken

__all__ = ["Failure", "NoText", "ReadOptions", "ReadResult", "find_files", "read", "read_text"]


def read(path: Path | str, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[ReadResult]:
    """Stream the documents of one file, or of standard input for "-".

    A bad record yields a `Failure` and one without text a `NoText`; reading goes on after both.

    Raises:
        InputError: Where the file cannot be read, or cannot be read further.
    """
    with open_source(path, options) as source:
        empty = True
        try:
            for result in read_source(source):
                empty = False
                yield result
        except RecursionError:
            raise source.error("it is nested too deeply to be read. Pass the PDF.") from None
        if empty:
            raise source.error("it holds no records. Check the export.")


def read_text(text: str, id: str = "text", options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    """Read a string as plain text. An empty one gives a document without sentences."""
    title, blocks = split_title(text_blocks(text, options.sentence_per_line))
    return assemble(id, join_broken(outline(blocks)), title=title)
