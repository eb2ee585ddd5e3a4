"""Inputs to labelled documents, as a stream: one thread reads while another runs the model."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from queue import Empty, Queue

from sentex_tf import readers
from sentex_tf.batch.inputs import STDIN, Input
from sentex_tf.commands import describe_os_error
from sentex_tf.document import Document
from sentex_tf.errors import SentexError, UsageError
from sentex_tf.readers.base import Failure, ReadOptions, ReadResult

BATCH_SENTENCES = 1000
_MAX_DESCRIPTOR = 256

Label = Callable[[Sequence[Document]], list[Document]]


@dataclass(frozen=True, slots=True)
class Entry:
    """One step of a run.

    Attributes:
        result: What came from `input`; None marks its end.
        share: How much of `input` had been read by then, from 0 to 1.
        ends_batch: Whether the model has done nothing beyond this entry yet.
    """

    input: Input
    result: ReadResult | None
    share: float
    ends_batch: bool = False


def labelled_entries(
    inputs: Sequence[Input],
    options: ReadOptions,
    label: Label,
    skip: Mapping[str, int] | None = None,
) -> Generator[Entry, None, None]:
    """Yield the results of `inputs` in order, holding only a few batches at a time.

    `skip` gives, by name, how many of an input's first results are not wanted.
    """
    batches = _batches(
        entry
        for input in inputs
        for entry in _entries(input, options, (skip or {}).get(input.name, 0))
    )
    # Python cannot exit cleanly while a second thread waits on standard input.
    if all(input.name != STDIN for input in inputs):
        batches = _read_ahead(batches)
    with closing(batches):
        for batch in batches:
            documents = [entry.result for entry in batch if isinstance(entry.result, Document)]
            labelled = iter(label(documents))
            batch[-1] = replace(batch[-1], ends_batch=True)
            for entry in batch:
                is_document = isinstance(entry.result, Document)
                yield replace(entry, result=next(labelled)) if is_document else entry


def _entries(input: Input, options: ReadOptions, skip: int) -> Iterator[Entry]:
    position = _ReadPosition(input.status)
    for result in islice(_results(input, options), skip, None):
        yield Entry(input, result, position.share())
    yield Entry(input, None, 1.0)


def _results(input: Input, options: ReadOptions) -> Iterator[ReadResult]:
    if input.fault:
        yield Failure(input.name, input.fault)
        return
    try:
        yield from readers.read(STDIN if input.name == STDIN else Path(input.name), options)
    except UsageError:
        raise
    except SentexError as error:
        yield Failure(input.name, str(error))
    except OSError as error:
        error.filename = error.filename or input.name
        yield Failure(input.name, describe_os_error(error))
    except Exception as error:  # Even a bug in a reader must cost only this file.
        yield Failure(input.name, f"{input.name}: the reader failed ({error!r}). Please report it.")


class _ReadPosition:
    """How far a reader is through its file, which gives the time left within one large export.

    It asks the reader's open descriptor, so it holds for every format, compressed or not.
    """

    def __init__(self, status: os.stat_result | None) -> None:
        self._status = status
        self._descriptors: Sequence[int] = range(_MAX_DESCRIPTOR)

    def share(self) -> float:
        if self._status is None or not self._status.st_size:
            return 0.0
        offsets = {}
        for descriptor in self._descriptors:
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), self._status):
                    offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
        self._descriptors = list(offsets)
        return min(max(offsets.values(), default=0) / self._status.st_size, 1.0)


def _batches(entries: Iterable[Entry]) -> Generator[list[Entry], None, None]:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        batch.append(entry)
        # Everything counts for something, or a long run of empty records would pile up.
        size += max(len(entry.result.sentences), 1) if isinstance(entry.result, Document) else 1
        if size >= BATCH_SENTENCES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_ahead(batches: Generator[list[Entry], None, None]) -> Generator[list[Entry], None, None]:
    queue: Queue[list[Entry] | BaseException | None] = Queue(maxsize=1)
    abandoned = threading.Event()

    def read() -> None:
        last: BaseException | None = None
        try:
            with closing(batches):
                for batch in batches:
                    if abandoned.is_set():
                        return
                    queue.put(batch)
        except BaseException as error:
            last = error
        if not abandoned.is_set():
            queue.put(last)

    threading.Thread(target=read, name="sentex-reader", daemon=True).start()
    try:
        while (item := queue.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        abandoned.set()
        with suppress(Empty):
            queue.get_nowait()  # Frees a reader that waits for room.
