"""Costly results kept on disk as JSON, so that a stopped run does not compute them twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sentex_tf.errors import SentexError
from sentex_tf.files import cache_dir

_CHUNK = 256
_LOCK_SECONDS = 60


def digest(*values: Any) -> str:
    """Return a hash of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


class Store:
    """JSON values by key, in one SQLite file that threads and processes may share."""

    def __init__(self, name: str) -> None:
        self._path = cache_dir("results") / f"{name}.sqlite"

    def read(self, keys: Sequence[str]) -> dict[str, Any]:
        """Return the values of those keys that have one."""
        with self._connection() as database:
            query = "SELECT key, value FROM results WHERE key = ?"
            rows = [row for key in keys for row in database.execute(query, (key,))]
            return {key: json.loads(value) for key, value in rows}

    def write(self, values: Mapping[str, Any]) -> None:
        with self._connection() as database:
            rows = [(key, json.dumps(value)) for key, value in values.items()]
            database.executemany("REPLACE INTO results VALUES (?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, _LOCK_SECONDS)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value)")
                yield database
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise SentexError(
                f"{self._path}: cannot use this cache ({error}). Delete it, or set SENTEX_CACHE "
                "to a folder on a local disk with room."
            ) from error


def cached_map(
    name: str, scope: Any, items: Sequence[Any], compute: Callable[[list[Any]], Sequence[Any]]
) -> list[Any]:
    """Return a result for each item, calling `compute` on chunks of those not seen before.

    Args:
        name: Names the cache's file and the progress bar.
        scope: Whatever else decides the results, such as a model's version.
    """
    from tqdm import tqdm

    store = Store(name)
    keys = [digest(scope, item) for item in items]
    known = store.read(keys)
    missing = list({k: item for k, item in zip(keys, items, strict=True) if k not in known}.items())
    with tqdm(desc=name, total=len(missing), leave=False, disable=None) as progress:
        for start in range(0, len(missing), _CHUNK):
            chunk = dict(missing[start : start + _CHUNK])
            results = dict(zip(chunk, compute(list(chunk.values())), strict=True))
            store.write(results)
            # Through JSON, so that a first run and a later one see the same types.
            known |= json.loads(json.dumps(results))
            progress.update(len(chunk))
    return [known[key] for key in keys]
