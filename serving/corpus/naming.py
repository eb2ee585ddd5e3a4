"""Unique ids and duplicate papers over a whole corpus, as `sentex extract` gives them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from sentex_tf.batch.identity import Register
from sentex_tf.document import Document

# A file's path and a record's number in it. Bytes and JSON, since Beam cannot encode the lone
# surrogates that a file's name or a title may hold.
Place = tuple[bytes, int]


def identity(place: Place, document: Document) -> tuple[Place, str]:
    return place, json.dumps([document.id, document.doi, document.title])


def corrections(identities: Iterable[tuple[Place, str]]) -> Iterator[tuple[Place, str]]:
    """Yield the new `id` and `duplicate_of` of those documents that need one.

    Which of two comes first must not depend on the runner, so they are sorted, on disk.
    """
    with closing(sqlite3.connect("")) as database, closing(Register()) as register:
        database.execute("CREATE TABLE papers (path BLOB, number INTEGER, fields TEXT)")
        rows = ((*place, fields) for place, fields in identities)
        database.executemany("INSERT INTO papers VALUES (?, ?, ?)", rows)
        for path, number, fields in database.execute("SELECT * FROM papers ORDER BY 1, 2"):
            id, doi, title = json.loads(fields)
            entered = register.enter(Document(id, "", (), doi=doi, title=title))
            if entered.id != id or entered.duplicate_of:
                yield (path, number), json.dumps([entered.id, entered.duplicate_of])


def corrected(joined: tuple[Place, tuple[Any, Any]]) -> Document:
    """Apply a correction, if `CoGroupByKey` found one for this document."""
    _, ((document,), found) = joined
    id, duplicate_of = json.loads(next(iter(found), "null")) or (document.id, None)
    return replace(document, id=id, duplicate_of=duplicate_of)
