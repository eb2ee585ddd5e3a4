"""What a run reports at its end."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from sentex_tf.batch.identity import Register
from sentex_tf.batch.progress import counted
from sentex_tf.commands import one_line
from sentex_tf.document import Document
from sentex_tf.readers.base import Failure, NoText, ReadResult

logger = logging.getLogger(__name__)

# An export can hold thousands of each. Every failed file is listed, whatever their number.
_MOST_LISTED = 20


class Summary:
    """Counts what passes on its way to the writer."""

    def __init__(self) -> None:
        self._documents = 0
        self._sentences = 0
        self._without_text: Counter[str] = Counter()
        self._failures = _Messages()
        self._warnings = _Messages()
        self._duplicates = _Messages()

    def documents(self, results: Iterable[ReadResult | None]) -> Iterator[Document]:
        """Yield the documents among `results`, with unique ids and duplicates flagged."""
        with closing(Register()) as register:
            for result in results:
                if isinstance(result, Failure):
                    self.fail(result)
                elif isinstance(result, NoText):
                    self._without_text[result.source] += 1
                elif result is not None:
                    yield self._count(register.enter(result))

    def fail(self, failure: Failure) -> None:
        self._failures.add(failure.source, failure.message)

    def _count(self, document: Document) -> Document:
        self._documents += 1
        self._sentences += len(document.sentences)
        name = f"{document.source} ({document.id})"
        for warning in document.warnings:
            self._warnings.add("warnings; each record has its own", f"{name}: {warning}")
        if document.duplicate_of:
            self._duplicates.add(
                "duplicates; see duplicate_of in the output",
                f"{name}: duplicate of {document.duplicate_of}, by DOI or title.",
            )
        return document

    def report(self, output: str | None) -> int:
        """Log the warnings, the failures and the totals. Return the exit status."""
        for source, count in self._without_text.items():
            records = counted(count, "record")
            logger.warning("%s: %s without text, passed over.", one_line(source), records)
        self._warnings.log(logging.WARNING)
        self._duplicates.log(logging.WARNING)
        self._failures.log(logging.ERROR)
        totals = [counted(self._documents, "document"), counted(self._sentences, "sentence")]
        for count, words in (
            (self._without_text.total(), "without text"),
            (self._duplicates.total(), "seen before"),
            (self._failures.total(), "failed"),
        ):
            if count:
                totals.append(f"{count:,} {words}")
        if self._documents and output:
            logger.info("%s. Output: %s", ", ".join(totals), output)
        elif self._documents > 1:
            logger.info("%s.", ", ".join(totals))
        elif not self._documents and not self._failures.total():
            logger.error("No input holds any text. Export the records with their abstracts.")
        return int(bool(self._failures.total()) or not self._documents)


class _Messages:
    """The first few messages of each group, and how many there were."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, list[str]] = {}

    def add(self, group: str, message: str) -> None:
        self._counts[group] += 1
        if self._counts[group] <= _MOST_LISTED:
            self._first.setdefault(group, []).append(message)

    def total(self) -> int:
        return self._counts.total()

    def log(self, level: int) -> None:
        for group, messages in self._first.items():
            for message in messages:
                logger.log(level, "%s", one_line(message))
            if rest := self._counts[group] - len(messages):
                logger.log(level, "and %s more (%s).", f"{rest:,}", one_line(group))
