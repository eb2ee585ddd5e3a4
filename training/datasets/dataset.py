"""What a dataset is, and the two tasks that one can be for."""

import hashlib
from dataclasses import dataclass

from sentex_tf.document import Document

PROBLEM_METHOD = "problem-method"
DISCOURSE = "discourse"


@dataclass(frozen=True, slots=True)
class Dataset:
    """Documents whose sentences carry the gold. A sentence with none is context only.

    Attributes:
        task: `PROBLEM_METHOD`, with the gold in `label` and `phrases`, or `DISCOURSE`, with the
            gold in `discourse`.
        documents: All of it, or the training split where the source has splits of its own.
        test: The source's own test split, if any.
        validation: The source's own validation split, if any.
        has_phrases: Whether phrases are marked. Where a label was corrected, some may be missing.
        full_text: Whether the documents are whole papers rather than abstracts.
    """

    name: str
    task: str
    labels: tuple[str, ...]
    documents: tuple[Document, ...]
    test: tuple[Document, ...] = ()
    validation: tuple[Document, ...] = ()
    has_phrases: bool = False
    full_text: bool = False

    def content_hash(self) -> str:
        """Return what changes when a text or a label is edited."""
        gold = [
            [
                (s.text, s.label, s.discourse, [(p.kind, p.start, p.end) for p in s.phrases])
                for s in d.sentences
            ]
            for d in self.documents + self.validation + self.test
        ]
        return hashlib.sha256(ascii(gold).encode()).hexdigest()[:16]
