"""One file, on any file system that Beam knows, to documents and dead letters."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from sentex_tf.readers.base import Failure, NoText, ReadOptions, ReadResult
from sentex_tf.readers.formats import read_source
from sentex_tf.readers.opening import open_source
from sentex_tf.readers.source import Source

FORMAT_VERSION = 1


@dataclass(frozen=True)
class DeadLetter:
    """A record or a file without a result.

    Attributes:
        kind: `record`, `no_text`, `model`, or `file` where the rest of `source` was not read.
        id: The document's, where it got far enough to have one.
    """

    kind: str
    source: str
    reason: str
    id: str | None = None

    def to_record(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **asdict(self)}


def read_file(path: str, options: ReadOptions) -> Iterator[Document | DeadLetter]:
    """Yield one item for each record. A failure of remote storage is raised, for a retry."""
    with _local_copy(path) as local:
        count = 0
        try:
            for result in _results(path, local, options):
                count += 1
                if isinstance(result, Failure):
                    yield DeadLetter("record", path, result.message)
                elif isinstance(result, NoText):
                    title = f' "{result.title}"' if result.title else ""
                    reason = f"{path}: record {count}{title} has no abstract or text."
                    yield DeadLetter("no_text", path, reason)
                else:
                    yield result
            if not count:
                yield DeadLetter("file", path, f"{path}: it holds no records. Check the export.")
        except InputError as error:
            yield DeadLetter("file", path, str(error).replace(str(local), path))
        except Exception as error:  # Even a bug in a reader must cost only this file.
            reason = f"{path}: the reader failed ({error!r}). Please report it."
            yield DeadLetter("file", path, reason)


@contextmanager
def _local_copy(path: str) -> Iterator[Path]:
    if FileSystems.get_scheme(path) is None:
        yield Path(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        remote = FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)
        with remote, copy.open("wb") as stream:
            shutil.copyfileobj(remote, stream)
        yield copy


def _results(name: str, local: Path, options: ReadOptions) -> Iterator[ReadResult]:
    with open_source(local, options) as opened:
        source = Source(opened.stream, name, options, opened.path if local == Path(name) else None)
        if source.is_named(".jsonl", ".ndjson") and source.encoding == "utf-8":
            source = _Shard(source.stream, name, options, source.path)
        for result in read_source(source):
            yield source.explained(result) if isinstance(source, _Shard) else result


class _Shard(Source):
    """JSON Lines in which a line that is too long, or not UTF-8, costs only itself.

    The reader gets a line that is no JSON in its place, and so reports one failure there.
    """

    _cause: str | None = None

    def explained(self, result: ReadResult) -> ReadResult:
        """Give the failure of such a stand-in its real cause."""
        cause, self._cause = self._cause, None
        return Failure(self.name, cause) if cause and isinstance(result, Failure) else result

    def _decode(self, longest: int) -> Iterator[str]:
        if longest < 0:  # The file is being read whole, so it is not a record a line.
            yield from super()._decode(longest)
            return
        self.stream.seek(0)
        for number, line in enumerate(iter(lambda: self.stream.readline(longest), b""), 1):
            if len(line) == longest:
                while line and not line.endswith(b"\n"):
                    line = self.stream.readline(longest)
                self._cause = str(self.record_too_large(number))
            else:
                try:
                    text = line.decode()
                except UnicodeDecodeError:
                    remedy = "the line is not in UTF-8. Correct or remove it."
                    self._cause = str(self.error(remedy, number))
            yield "?\n" if self._cause else text
