"""What every writer takes, and the few things that they show alike."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import BinaryIO

from sentex_tf.document import Document, Sentence


@dataclass(frozen=True, slots=True)
class WriteOptions:
    """What to show.

    Attributes:
        only: The labels to keep; None keeps all.
        view: For text, "digest", "all" (every labelled sentence) or "auto", which is the digest
            of a paper and the structure of a lone abstract.
        xlsx: For rows and columns, write a workbook in place of CSV.
    """

    only: frozenset[str] | None = None
    view: str = "auto"
    xlsx: bool = False

    def keeps(self, sentence: Sentence) -> bool:
        return self.only is None or sentence.label in self.only


Writer = Callable[[Iterable[Document], BinaryIO, WriteOptions], None]


def digest_sentences(document: Document, part: str) -> list[Sentence]:
    """Return one part of the digest in reading order, which reads better than by rank."""
    return [document.sentences[index] for index in sorted(getattr(document.digest, part))]


def page_of(sentence: Sentence) -> int | None:
    """Return the page on which a sentence of a PDF begins."""
    return sentence.boxes[0].page if sentence.boxes else None
