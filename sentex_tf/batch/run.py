"""One run of `sentex extract`, from inputs to exit status.

A run that writes to a file first puts every result in a journal, and then writes the whole output
from it. So one way of resuming serves all formats, and an output is either whole or absent.
"""

import logging
import shutil
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sentex_tf.batch.inputs import Input
from sentex_tf.batch.journal import Journal, Mark
from sentex_tf.batch.output import Output
from sentex_tf.batch.pipeline import Label, labelled_entries
from sentex_tf.batch.progress import counted, with_progress
from sentex_tf.batch.summary import Summary
from sentex_tf.errors import SentexError, UsageError
from sentex_tf.readers.base import ReadOptions

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Job:
    """What to do.

    Attributes:
        settings: What shapes `label`'s results, as JSON values. A resumed run must match them.
        retry_failed: On resuming, read again the inputs that had a failure.
    """

    inputs: Sequence[Input]
    output: Output
    read_options: ReadOptions
    label: Label
    settings: Mapping[str, Any]
    resume: bool = False
    retry_failed: bool = False


def run(job: Job) -> int:
    """Do `job` and return the exit status."""
    summary = Summary()
    if work := job.output.work_folder:
        try:
            _run_with_journal(job, summary, work)
        except sqlite3.Error as error:
            raise _explained(error, job.output, work) from error
    elif job.resume:
        raise UsageError("--resume needs a file to continue. Name it with -o.")
    else:
        in_terminal = job.output.path is None and sys.stdout.isatty()
        with closing(labelled_entries(job.inputs, job.read_options, job.label)) as entries:
            shown = with_progress(entries, job.inputs, {}, in_terminal)
            documents = summary.documents(entry.result for entry in shown)
            job.output.write(documents, job.inputs, summary.fail)
    return summary.report(str(job.output.path) if job.output.path else None)


def _run_with_journal(job: Job, summary: Summary, work: Path) -> None:
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SentexError(
            f"{job.output.path}: cannot write there ({error.strerror}). Choose another place."
        ) from error
    with closing(Journal(work / "journal.sqlite")) as journal:
        marks = _begin(job, journal)
        try:
            _fill(job, journal, marks)
            results = (result for input in job.inputs for result in journal.results(input))
            job.output.write(summary.documents(results), job.inputs, summary.fail)
        except BaseException:
            if journal.has_documents():
                logger.info("The work so far is kept. To continue, add --resume.")
            else:
                shutil.rmtree(work, ignore_errors=True)
            raise
    shutil.rmtree(work, ignore_errors=True)


def _begin(job: Job, journal: Journal) -> dict[str, Mark]:
    # Limits may differ: raising one is how a refused file gets through with --retry-failed.
    reading = {
        f"--{name.replace('_', '-')}": value
        for name, value in asdict(job.read_options).items()
        if not name.startswith("max_") and name != "pdf_timeout"
    }
    settings = {**job.settings, **reading}
    if job.resume and journal.has_documents():
        marks = journal.resume(job.inputs, settings, job.retry_failed)
        kept = counted(sum(mark.results for mark in marks.values()), "result")
        logger.info("Resuming, with %s of the stopped run.", kept)
        return marks
    if job.resume:
        logger.info("There is no stopped run for %s, so this one starts afresh.", job.output.path)
    elif journal.has_documents():
        logger.warning("Without --resume, the stopped run for %s is dropped.", job.output.path)
    journal.start(settings)
    return {}


def _fill(job: Job, journal: Journal, marks: Mapping[str, Mark]) -> None:
    distinct = list({input.name: input for input in job.inputs}.values())
    pending = [i for i in distinct if not (i.name in marks and marks[i.name].done)]
    skip = {name: mark.results for name, mark in marks.items()}
    shares = {name: mark.share for name, mark in marks.items()}
    with closing(labelled_entries(pending, job.read_options, job.label, skip)) as entries:
        for entry in with_progress(entries, distinct, shares):
            journal.add(entry)


def _explained(error: sqlite3.Error, output: Output, work: Path) -> SentexError:
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
        return SentexError(f"{output.path}: another run is writing it. Wait, or choose another.")
    return SentexError(
        f"{output.path}: cannot keep the run's work ({error}). "
        f"Check the disk, or delete {work} to start again."
    )
