"""A path or a pipe to a `Source`, through gzip where the content asks for it."""

import gzip
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.source import Source

STANDARD_INPUT = "-"
_GZIP = b"\x1f\x8b"


@contextmanager
def open_source(path: Path | str, options: ReadOptions) -> Iterator[Source]:
    """Open `path`. Faults of the disk or of gzip, then or while reading, become `InputError`."""
    piped = str(path) == STANDARD_INPUT
    name = "stdin" if piped else str(path)
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if piped else stack.enter_context(open(path, "rb"))
            on_disk = not piped and stream.seekable()
            if not on_disk:
                # Recognising a format means going back to the start, which a pipe cannot.
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                stream = copy
            source = Source(stream, name, options, Path(path) if on_disk else None)
            if source.magic.startswith(_GZIP):
                unpacked = stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))
                source = Source(cast(IO[bytes], unpacked), name, options)
            yield source
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(
            f"{name}: the compressed data is damaged or cut short. Download it again."
        ) from error
    except OSError as error:
        raise InputError(
            f"{name}: {(error.strerror or str(error)).lower()}. Check the path and its permissions."
        ) from error
