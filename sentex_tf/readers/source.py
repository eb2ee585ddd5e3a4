"""An open input: its name, its first bytes, and its content within the size limits."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import webencodings

from sentex_tf.errors import InputError, UsageError
from sentex_tf.readers.base import Failure, ReadOptions

MEGABYTE = 1_000_000
_HEAD_BYTES = 65_536
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")


def _plain(text: str) -> str:
    """Remove what would hide a tag or a heading. Joined exports have a byte-order mark per seam."""
    return _COLOUR_CODE.sub("", text.removeprefix("\ufeff").replace("\xa0", " "))


class Source:
    """A seekable stream of bytes that knows how to word its own faults.

    Attributes:
        name: What messages and `Document.source` call it.
        stem: The id of the paper in it, and the start of its records' ids where they have none.
        path: The file on disk, unless the bytes were unpacked or piped.
        magic: The first bytes.
        head: The same as text, for recognising the format.
    """

    def __init__(
        self, stream: IO[bytes], name: str, options: ReadOptions, path: Path | None = None
    ) -> None:
        self.stream = stream
        self.name = name
        self.options = options
        self.path = path
        self.stem = Path(name.removesuffix(".gz")).stem.removesuffix(".tei")
        self.magic = stream.read(_HEAD_BYTES)
        stream.seek(0)
        try:
            head, encoding = webencodings.decode(self.magic, options.encoding)
        except LookupError:
            raise UsageError(
                f"--encoding {options.encoding} is unknown. Try utf-8 or windows-1252."
            ) from None
        self.head: str = _plain(head.replace("\r\n", "\n").replace("\r", "\n"))
        self.encoding: str = encoding.codec_info.name
        self.record_limit = int(options.max_record_mb * MEGABYTE)

    def is_named(self, *suffixes: str) -> bool:
        """The name settles only what the content leaves open."""
        return self.name.lower().removesuffix(".gz").endswith(suffixes)

    def error(self, message: str, line: int | None = None) -> InputError:
        """A fault that ends the reading of this file."""
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {message}")

    def failure(self, message: str, line: int) -> Failure:
        """A fault of one record."""
        return Failure(self.name, str(self.error(message, line)))

    def record_too_large(self, line: int | None) -> InputError:
        return self.error(
            f"a record is over the limit of {self.options.max_record_mb:g} MB. "
            "Raise it with --max-record-mb.",
            line,
        )

    def check_paper_size(self) -> None:
        """Refuse a file that is too large to be read whole."""
        limit = int(self.options.max_file_mb * MEGABYTE)
        self.stream.seek(limit)
        too_large = self.stream.read(1)
        self.stream.seek(0)
        if too_large:
            raise self.error(
                f"the file is over the limit of {self.options.max_file_mb:g} MB for a paper. "
                "Raise it with --max-file-mb."
            )

    def text(self) -> str:
        """The whole of a paper."""
        self.check_paper_size()
        return "".join(map(_plain, self._decode(-1)))

    def lines(self) -> Iterator[str]:
        """The lines of a record file, each with its line break."""
        for number, line in enumerate(self._decode(self.record_limit + 1), 1):
            if len(line) > self.record_limit:
                raise self.record_too_large(number)
            yield _plain(line)

    def _decode(self, longest: int) -> Iterator[str]:
        self.stream.seek(0)
        reader = io.TextIOWrapper(self.stream, self.encoding)
        try:
            while line := reader.readline(longest):
                yield line
        except UnicodeDecodeError as error:
            raise self.error(
                f"the text is not in the {self.encoding.upper()} encoding. Save it as UTF-8, "
                "or name its encoding: for Excel's plain CSV, add --encoding windows-1252."
            ) from error
        finally:
            if not self.stream.closed:
                reader.detach()
