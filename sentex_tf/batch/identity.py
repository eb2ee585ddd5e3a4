"""Unique ids within a run, and papers that come twice."""

import re
import sqlite3
import unicodedata
from dataclasses import replace

from sentex_tf.document import Document

_DOI = re.compile(r"10\.\d+/\S+")
# Titles such as "Editorial" or "Reply to comments" are shared by different papers.
_DISTINCTIVE_TITLE_LETTERS = 20


class Register:
    """Remembers a run's documents in a temporary database, so that memory stays flat."""

    def __init__(self) -> None:
        # A generator that holds a register may be finished by another thread.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            """
            CREATE TABLE ids (id BLOB PRIMARY KEY, uses INTEGER) WITHOUT ROWID;
            CREATE TABLE papers (key BLOB PRIMARY KEY, id BLOB, doi BLOB) WITHOUT ROWID;
            """
        )

    def close(self) -> None:
        self._database.close()

    def enter(self, document: Document) -> Document:
        """Return `document` with an id of its own, and `duplicate_of` if it came before."""
        id = self._free_id(document.id)
        doi, title = _doi_key(document.doi), _title_key(document.title)
        first = self._first_with(doi, title)
        self._database.executemany(
            "INSERT OR IGNORE INTO papers VALUES (?, ?, ?)",
            [(_blob(key), _blob(first or id), _blob(doi)) for key in (doi, title) if key],
        )
        return replace(document, id=id, duplicate_of=first)

    def _free_id(self, wanted: str) -> str:
        id = wanted
        while not self._database.execute(
            "INSERT OR IGNORE INTO ids VALUES (?, 1)", [_blob(id)]
        ).rowcount:
            key = [_blob(wanted)]
            self._database.execute("UPDATE ids SET uses = uses + 1 WHERE id = ?", key)
            (uses,) = self._database.execute("SELECT uses FROM ids WHERE id = ?", key).fetchone()
            id = f"{wanted}-{uses}"
        return id

    def _first_with(self, doi: str, title: str) -> str | None:
        query = "SELECT id, doi FROM papers WHERE key = ?"
        row = self._database.execute(query, [_blob(doi)]).fetchone()
        if row is None:
            row = self._database.execute(query, [_blob(title)]).fetchone()
            dois_differ = row and row[1] and doi
            if row is None or (dois_differ and len(title) < _DISTINCTIVE_TITLE_LETTERS):
                return None
        return str(row[0], "utf-8", "surrogatepass")


def _blob(text: str) -> bytes:
    # SQLite refuses the lone surrogates that odd file names and JSON escapes can bring.
    return text.encode("utf-8", "surrogatepass")


def _doi_key(doi: str | None) -> str:
    match = _DOI.search(doi or "")
    return match[0].casefold().rstrip(".") if match else ""


def _title_key(title: str | None) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", title or "").casefold()))
