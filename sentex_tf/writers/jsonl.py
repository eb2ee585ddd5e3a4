"""JSON Lines: one record a line."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import BinaryIO

from sentex_tf.document import DIGEST_PARTS, Digest, Document
from sentex_tf.records import to_record
from sentex_tf.writers.base import WriteOptions

# JSON allows these raw, but a terminal obeys them, `splitlines` breaks at them or UTF-8 lacks them.
_BETTER_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def write(documents: Iterable[Document], stream: BinaryIO, options: WriteOptions) -> None:
    for document in documents:
        record = to_record(document if options.only is None else _filtered(document, options))
        line = json.dumps(record, ensure_ascii=False)
        line = _BETTER_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
        stream.write(f"{line}\n".encode())
        stream.flush()


def _filtered(document: Document, options: WriteOptions) -> Document:
    """Drop the unwanted sentences, and keep the digest pointing at the right ones."""
    kept = [index for index, sentence in enumerate(document.sentences) if options.keeps(sentence)]
    moved = {old: new for new, old in enumerate(kept)}
    parts = {
        part: tuple(moved[index] for index in getattr(document.digest, part) if index in moved)
        for part in DIGEST_PARTS
    }
    sentences = tuple(document.sentences[index] for index in kept)
    return replace(document, sentences=sentences, digest=Digest(**parts))
