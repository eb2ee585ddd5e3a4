"""Progress and time left: a bar in a terminal, an occasional line in a log."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tqdm import tqdm

from sentex_tf.batch.inputs import Input
from sentex_tf.batch.pipeline import Entry
from sentex_tf.document import Document
from sentex_tf.readers.base import Failure

logger = logging.getLogger(__name__)

LOG_EVERY_SECONDS = 30.0
# The size of a paper file is mostly its pictures, so each counts as this many bytes of an export.
_PAPER_BYTES = 80_000
_PAPER_SUFFIXES = (".pdf", ".docx", ".tar", ".tar.gz", ".tgz", ".zip")
_FORMAT = "{percentage:3.0f}% |{bar}| {desc}, {elapsed} so far, {remaining} left"


def with_progress(
    entries: Iterable[Entry],
    inputs: Sequence[Input],
    shares: Mapping[str, float],
    shares_terminal: bool = False,
) -> Iterator[Entry]:
    """Pass `entries` on while showing how far they are.

    Args:
        shares: By name, how much of an input an earlier run has done.
        shares_terminal: Whether the results are printed where the bar is.
    """
    total = sum(map(_work, inputs))
    initial = done = sum(_work(input) * shares.get(input.name, 0.0) for input in inputs)
    started = logged = time.monotonic()
    documents = failures = 0
    share: float | None = None
    with tqdm(
        total=total,
        initial=initial,
        desc="starting",
        bar_format=_FORMAT,
        leave=False,
        smoothing=0,  # Results come in bursts, a batch at a time.
        miniters=0,
        dynamic_ncols=True,
        disable=not sys.stderr.isatty(),
    ) as bar:
        for entry in entries:
            before = shares.get(entry.input.name, 0.0) if share is None else share
            step = max(entry.share - before, 0.0)
            share = None if entry.result is None else before + step
            done = min(done + step * _work(entry.input), total)
            documents += isinstance(entry.result, Document)
            failures += isinstance(entry.result, Failure)
            counts = counted(documents, "document") + (f", {failures:,} failed" if failures else "")
            now = time.monotonic()
            is_last = entry.result is None and entry.input is inputs[-1]
            if not bar.disable:
                bar.set_description_str(counts, refresh=False)
                bar.update(done - bar.n)
            # Within a batch the time is spent but not all is counted, and the end has its summary.
            elif entry.ends_batch and now - logged >= LOG_EVERY_SECONDS and not is_last:
                logged = now
                logger.info("%s", _log_line(counts, now - started, initial, done, total))
            if shares_terminal and isinstance(entry.result, Document):
                bar.clear()
                yield entry
                bar.refresh()
            else:
                yield entry


def _log_line(counts: str, seconds: float, initial: float, done: float, total: int) -> str:
    line = f"{counts} after {tqdm.format_interval(seconds)}"
    if not initial < done < total:  # Such as on standard input, whose length is unknown.
        return f"{line}."
    left = tqdm.format_interval(seconds * (total - done) / (done - initial))
    return f"{line}; {100 * done // total:.0f}% done, about {left} left."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _work(input: Input) -> int:
    if input.name.lower().endswith(_PAPER_SUFFIXES):
        return _PAPER_BYTES
    return max(input.status.st_size, 1) if input.status else 1
