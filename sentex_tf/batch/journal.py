"""What a run has done so far, kept on disk so that a kill loses only the batch in hand."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sentex_tf.batch.inputs import Input
from sentex_tf.batch.pipeline import Entry
from sentex_tf.document import Document
from sentex_tf.errors import InputError, UsageError
from sentex_tf.readers.base import Failure, NoText, ReadResult
from sentex_tf.records import from_record, to_record

# The exclusive lock keeps out a second run, and spares the log its shared memory, which
# network drives lack.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS settings (settings TEXT);
CREATE TABLE IF NOT EXISTS inputs (name TEXT PRIMARY KEY, stamp TEXT, share REAL, done INTEGER);
CREATE TABLE IF NOT EXISTS results (name TEXT, kind TEXT, result TEXT);
CREATE INDEX IF NOT EXISTS results_by_name ON results (name, kind);
"""


@dataclass(frozen=True, slots=True)
class Mark:
    """How far an earlier run got with an input."""

    results: int
    share: float
    done: bool


class Journal:
    """The results of each input, in an SQLite file."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=0)
        try:
            self._database.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def has_documents(self) -> bool:
        query = "SELECT 1 FROM results WHERE kind = 'Document' LIMIT 1"
        return self._database.execute(query).fetchone() is not None

    def start(self, settings: Mapping[str, Any]) -> None:
        """Forget any earlier run."""
        with self._database:
            for table in ("settings", "inputs", "results"):
                self._database.execute(f"DELETE FROM {table}")
            self._database.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])

    def resume(
        self, inputs: Sequence[Input], settings: Mapping[str, Any], retry_failed: bool
    ) -> dict[str, Mark]:
        """Return, by name, the progress that still holds: on files that have not changed."""
        earlier = json.loads(self._database.execute("SELECT * FROM settings").fetchone()[0])
        for name, value in settings.items():
            if earlier.get(name) != value:
                raise UsageError(
                    f"The stopped run had {name} {earlier.get(name)}, and this one has {value}. "
                    "Use the same options, or leave out --resume to start again."
                )
        marks = {}
        with self._database:
            for input in inputs:
                key = [_key(input)]
                row = self._database.execute("SELECT * FROM inputs WHERE name = ?", key).fetchone()
                if row is None:
                    continue
                _, stamp, share, done = row
                count, failed = self._database.execute(
                    "SELECT COUNT(*), SUM(kind = 'Failure') FROM results WHERE name = ?", key
                ).fetchone()
                if stamp and stamp == _stamp(input) and not (failed and retry_failed):
                    marks[input.name] = Mark(count, share, bool(done))
                else:
                    self._database.execute("DELETE FROM inputs WHERE name = ?", key)
                    self._database.execute("DELETE FROM results WHERE name = ?", key)
        return marks

    def add(self, entry: Entry) -> None:
        key, result = _key(entry.input), entry.result
        with self._database:
            self._database.execute(
                "REPLACE INTO inputs VALUES (?, ?, ?, ?)",
                [key, _stamp(entry.input), entry.share, result is None],
            )
            if result is not None:
                values = to_record(result) if isinstance(result, Document) else asdict(result)
                self._database.execute(
                    "INSERT INTO results VALUES (?, ?, ?)",
                    [key, type(result).__name__, json.dumps(values)],
                )

    def results(self, input: Input) -> Iterator[ReadResult]:
        query = "SELECT rowid, kind FROM results WHERE name = ? ORDER BY rowid"
        # Only the keys are sorted; with the records, that would copy all of a large export.
        for rowid, kind in self._database.execute(query, [_key(input)]):
            row = self._database.execute("SELECT result FROM results WHERE rowid = ?", [rowid])
            values = json.loads(row.fetchone()[0])
            if kind != "Document":
                yield Failure(**values) if kind == "Failure" else NoText(**values)
                continue
            try:
                yield from_record(values)
            except InputError as error:
                yield Failure(input.name, f"{input.name}: bad result for {values['id']}: {error}")


def _key(input: Input) -> str:
    return json.dumps(input.name)  # Escapes the bytes of a file name that are not UTF-8.


def _stamp(input: Input) -> str | None:
    return f"{input.status.st_size} {input.status.st_mtime_ns}" if input.status else None
