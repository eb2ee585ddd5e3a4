"""What databases call each field, in a table's header or a JSON object."""

import re
from collections.abc import Iterable
from functools import lru_cache

# In order of preference, and spelt as `normal_name` leaves them.
_NAMES = {
    "abstract": "abstract abstractnote ab abstracttext abstracts paperabstract n2 summary",
    "text": "text fulltext body sentences",
    "title": "title articletitle documenttitle itemtitle primarytitle papertitle ti t1 displayname",
    "doi": "doi di doilink doiurl",
    "year": "year publicationyear pubyear py yearpublished publicationdate published issued date",
    "authors": "authors author authorfullnames af au authorshipsauthordisplayname authorships "
    "authorstring authornames creators",
    # Web of Science calls its keywords "ID".
    "id": "ut utuniquewosid id paperid corpusid key eid pmid recordid",
}
_SCOPUS_AUTHOR = re.compile(r"(?<=\.), (?!Jr\b)")


@lru_cache(maxsize=1024)
def normal_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def match_fields(names: Iterable[str], text_column: str | None) -> dict[str, list[int]]:
    """Give, for each field that is there, the positions in `names` that may hold it, best first."""
    positions: dict[str, int] = {}
    for position, name in enumerate(names):
        positions.setdefault(normal_name(name), position)
    wanted = {field: aliases.split() for field, aliases in _NAMES.items()}
    if text_column and normal_name(text_column) in positions:
        wanted |= {"abstract": [normal_name(text_column)], "text": []}
    return {
        field: found
        for field, aliases in wanted.items()
        if (found := [positions[alias] for alias in aliases if alias in positions])
    }


def split_authors(text: str) -> list[str]:
    """Part a list of names, without taking "Author, A." for two."""
    if text.startswith("[No author"):
        return []
    if ";" in text or "|" in text:
        return re.split(r"[;|]", text)
    if len(names := _SCOPUS_AUTHOR.split(text)) > 1:
        return names
    names = []
    for part in re.split(r",? and ", text):
        pieces = part.split(", ")
        names += pieces if all(" " in piece.strip() for piece in pieces) else [part]
    return names
