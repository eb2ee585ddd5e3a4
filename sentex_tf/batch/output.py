"""Where a run's results go, and the checks that keep them off its inputs."""

import importlib
import logging
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO

from sentex_tf.batch.inputs import STDIN, Input
from sentex_tf.batch.own_outputs import remember
from sentex_tf.batch.progress import counted
from sentex_tf.commands import describe_os_error
from sentex_tf.document import DIGEST_PARTS, Document
from sentex_tf.errors import SentexError, UsageError
from sentex_tf.readers.base import Failure
from sentex_tf.writers.base import WriteOptions, Writer

logger = logging.getLogger(__name__)

_HIGHLIGHTED = ".highlighted.pdf"
_UNFIT_FOR_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.')
_LONGEST_NAME_BYTES = 200
_STREAM_NAMES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


@dataclass(frozen=True, slots=True)
class Output:
    """A format and a place.

    Attributes:
        path: None for standard output.
        is_folder: Whether `path` takes one highlighted PDF for each paper.
        input_folders: The folders that are searched for inputs, resolved.
    """

    format: str
    path: Path | None
    options: WriteOptions
    is_folder: bool = False
    input_folders: tuple[Path, ...] = ()

    @property
    def work_folder(self) -> Path | None:
        """Where an unfinished run keeps its work. None for a stream, which is written at once."""
        if self.path is None or str(self.path).startswith(_STREAM_NAMES):
            return None
        if self.is_folder:
            return self.path.resolve() / ".sentex-partial"
        if self.path.exists() and not self.path.is_file():
            return None
        target = self.path.resolve()
        return target.with_name(f".{target.name}.partial")

    def admit(self, inputs: Sequence[Input]) -> list[Input]:
        """Return the inputs to read, without this output's own files. Refuse to overwrite any."""
        own = _status(self.path if self.path else sys.stdout)
        admitted = []
        for input in inputs:
            status = _status(sys.stdin) if input.name == STDIN else input.status
            if own and status and os.path.samestat(own, status):
                if input.from_folder and self.path is None and not status.st_size:
                    continue  # The shell has just made it, for "> papers/out.txt".
                raise UsageError(
                    f"{self.path or input.name} is also an input, and inputs are never "
                    "overwritten. Write to another file, outside the input folders."
                )
            if not (input.from_folder and self._is_own(Path(input.name))):
                admitted.append(input)
        return self._only_pdfs(admitted) if self.format == "pdf" else admitted

    def _is_own(self, file: Path) -> bool:
        if self.is_folder and self.path and file.name.endswith(_HIGHLIGHTED):
            return file.parent.resolve() == self.path.resolve()
        return False

    def _only_pdfs(self, inputs: Sequence[Input]) -> list[Input]:
        admitted = []
        for input in inputs:
            if input.fault or _may_be_pdf(input):
                admitted.append(input)
            elif not input.from_folder:
                fault = f"{input.name}: only a PDF file can be highlighted. Use --format html."
                admitted.append(replace(input, fault=fault))
        if not admitted:
            raise SentexError("There is no PDF to highlight among the inputs. Use --format html.")
        if skipped := len(inputs) - len(admitted):
            logger.warning("%s passed over: only PDFs are highlighted.", counted(skipped, "file"))
        if len(admitted) > 1 and not self.is_folder:
            raise UsageError(f"There are {len(admitted)} inputs. Give -o a folder, not one PDF.")
        return admitted

    def write(
        self,
        documents: Iterable[Document],
        inputs: Sequence[Input],
        fail: Callable[[Failure], None],
    ) -> None:
        """Write `documents`. Without any, nothing is written and an earlier output stays."""
        rest = iter(documents)
        first = next(rest, None)
        if first is None:
            return
        documents = chain([first], rest)
        work = self.work_folder
        if self.path is None:
            self._write_stream(documents, sys.stdout.buffer)
        elif work is None:
            with self.path.open("ab") as stream:
                self._write_stream(documents, stream)
        elif self.format == "pdf":
            self._write_pdfs(documents, inputs, fail, self.path, work / "draft")
        else:
            with (work / "draft").open("wb") as stream:
                self._write_stream(documents, stream)
            self._publish(work / "draft", self.path)

    def _write_stream(self, documents: Iterable[Document], stream: BinaryIO) -> None:
        write: Writer = importlib.import_module(f"sentex_tf.writers.{self.format}").write
        write(documents, stream, self.options)

    def _write_pdfs(
        self,
        documents: Iterable[Document],
        inputs: Sequence[Input],
        fail: Callable[[Failure], None],
        path: Path,
        draft: Path,
    ) -> None:
        from sentex_tf.writers.pdf import write_highlighted_pdf

        protected = {(input.status.st_dev, input.status.st_ino) for input in inputs if input.status}
        names: set[str] = set()
        for document in documents:
            source = document.source
            target = path / _free_name(document.id, names) if self.is_folder else path
            strong = {index for part in DIGEST_PARTS for index in getattr(document.digest, part)}
            try:
                if (status := _status(target)) and (status.st_dev, status.st_ino) in protected:
                    raise SentexError(f"{source}: {target} is an input. Give -o another folder.")
                write_highlighted_pdf(
                    document, Path(source), draft, only=self.options.only, strong=strong
                )
                self._publish(draft, target)
            except SentexError as error:
                fail(Failure(source, str(error)))
            except FileNotFoundError as error:  # The paper was moved while the run went on.
                fail(Failure(source, describe_os_error(error)))

    def _publish(self, draft: Path, target: Path) -> None:
        target = target.resolve()
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # The journal is about to go, and this is the only other copy.
        if any(map(target.is_relative_to, self.input_folders)):
            remember(draft, target)
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)


def _status(file: Path | TextIO) -> os.stat_result | None:
    """What `stat` says of a path or an open stream, if it is a regular file."""
    with suppress(OSError, ValueError, AttributeError):
        status = os.stat(file if isinstance(file, Path) else file.fileno())
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def _may_be_pdf(input: Input) -> bool:
    """A file that is unreadable or only named like a PDF is left for the reader to explain."""
    if input.status is None:
        return False
    try:
        with open(input.name, "rb") as file:
            head = file.read(1024)
    except OSError:
        return True
    return b"%PDF-" in head or input.name.lower().endswith(".pdf")


def _free_name(id: str, taken: set[str]) -> str:
    """Different ids can still give one name, above all where a disk ignores case."""
    stem = os.fsdecode(os.fsencode(_UNFIT_FOR_A_NAME.sub("_", id))[:_LONGEST_NAME_BYTES])
    name, count = stem, 1
    while name.casefold() in taken:
        count += 1
        name = f"{stem}-{count}"
    taken.add(name.casefold())
    return name + _HIGHLIGHTED
