"""Finds documents that share text, so that none is both trained and tested on."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from sentex_tf.citations import CITE
from sentex_tf.document import Document

_MIN_LETTERS = 60
_NOT_LETTER = re.compile(rf"{CITE}|[\W\d_]+")


def fingerprints(document: Document) -> set[str]:
    """Return a short hash of each long sentence, blind to case, spacing and punctuation."""
    found = set()
    for sentence in document.sentences:
        letters = _NOT_LETTER.sub("", unicodedata.normalize("NFKD", sentence.text)).lower()
        if len(letters) >= _MIN_LETTERS:
            found.add(hashlib.blake2b(letters.encode(), digest_size=6).hexdigest())
    return found


def drop_overlap(
    documents: Iterable[Document], held_out: Iterable[Document]
) -> tuple[Document, ...]:
    """Return the documents that share no real text with any held-out one.

    Real text is three long sentences, or over a third of those of the shorter document. Less is
    a stock phrase, such as a funding notice.
    """
    sizes = []
    owners = defaultdict(list)
    for index, document in enumerate(held_out):
        marks = fingerprints(document)
        sizes.append(len(marks))
        for mark in marks:
            owners[mark].append(index)

    def overlaps(document: Document) -> bool:
        marks = fingerprints(document)
        shared = Counter(index for mark in marks for index in owners.get(mark, ()))
        return any(
            count >= 3 or 3 * count > min(len(marks), sizes[index])
            for index, count in shared.items()
        )

    return tuple(document for document in documents if not overlaps(document))
