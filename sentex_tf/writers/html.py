"""One self-contained page for a paper or a batch. The files in `report/` draw it."""

import base64
import hashlib
import json
from collections.abc import Iterable
from importlib.resources import files
from itertools import chain, islice
from typing import Any, BinaryIO

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from sentex_tf.document import DIGEST_PARTS, LABELS, Document, Sentence
from sentex_tf.records import to_record
from sentex_tf.version import __version__
from sentex_tf.writers.base import WriteOptions, digest_sentences

# In this order they make one script.
_SCRIPTS = ("records.js", "sentences.js", "papers.js", "matrix.js", "review.js", "page.js")


def write(documents: Iterable[Document], stream: BinaryIO, options: WriteOptions) -> None:
    rest = iter(documents)
    first = list(islice(rest, 2))
    script = "\n".join(map(_resource, _SCRIPTS))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pieces = environment.from_string(_resource("page.html")).generate(
        title=(first[0].title or first[0].id) if len(first) == 1 else "Problems and methods",
        documents=chain(first, rest),
        labels=LABELS,
        shown=options.only or LABELS,
        parts=DIGEST_PARTS,
        digest_sentences=digest_sentences,
        embedded=_embedded,
        style=Markup(_resource("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    for piece in pieces:
        stream.write(piece.encode(errors="backslashreplace"))


def _resource(name: str) -> str:
    return (files("sentex_tf.writers") / "report" / name).read_text(encoding="utf-8")


def _embedded(document: Document) -> Markup:
    record = to_record(document)
    for sentence in record["sentences"]:
        sentence.pop("attention", None)
    data: dict[str, Any] = {"record": record, "attention": [*map(_attention, document.sentences)]}
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    # Inside a script element, only "<" can begin markup.
    return Markup(text.replace("<", "\\u003c"))


def _attention(sentence: Sentence) -> list[int]:
    """Start, end and tenths of the greatest weight, for each word piece that would be seen."""
    most = max((weight for _, _, weight in sentence.attention), default=0.0)
    return [
        number
        for start, end, weight in sentence.attention
        if most > 0 and (tenths := round(10 * weight / most))
        for number in (start, end, tenths)
    ]
