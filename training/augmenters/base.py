"""The interface that every augmenter has."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sentex_tf.document import Document, Sentence
from training.augmenters.options import AugmenterOptions
from training.cache import digest
from training.datasets import Dataset
from training.llm import Client


@dataclass(frozen=True, slots=True)
class Original:
    """A labelled sentence, with its document's id and its index there."""

    document: str
    index: int
    sentence: Sentence

    @property
    def text(self) -> str:
        return self.sentence.text


@dataclass(frozen=True, slots=True)
class Augmented:
    """A new sentence with its label and phrases. A generated one has no original."""

    sentence: Sentence
    original: Original | None


class Augmenter(ABC):
    """Makes new sentences from labelled ones. Creating one is cheap, and checks what it needs.

    Attributes:
        expressions: After `augment`, how often each formulaic expression was found.
        client: Its language model, if it uses one.
    """

    client: Client | None = None

    def __init__(self, options: AugmenterOptions, dataset: Dataset, seed: int = 0) -> None:
        self.options = options
        self.dataset = dataset
        self.seed = seed
        self.expressions: Counter[str] = Counter()
        self.prepare()

    def prepare(self) -> None:  # noqa: B027
        """Raise a `SentexError` if something that `propose` needs is missing."""

    def check_held_out(self, documents: Sequence[Document]) -> None:  # noqa: B027
        """Raise a `UsageError` if its sentences would carry knowledge of these documents."""

    @abstractmethod
    def propose(self, originals: Sequence[Original]) -> list[Augmented]:
        """Return new sentences, learning from nothing of the dataset but `originals`."""

    def augment(self, documents: Sequence[Document]) -> list[Augmented]:
        """Return new sentences for the labelled ones of `documents`, unchanged ones left out."""
        originals = [
            Original(document.id, index, sentence)
            for document in documents
            for index, sentence in enumerate(document.sentences)
            if sentence.label
        ]
        self.expressions.clear()
        distinct = {}
        for new in self.propose(originals) if originals else ():
            source, text = new.original, new.sentence.text.casefold()
            if not source or text != source.text.casefold():
                distinct[source and (source.document, source.index), text] = new
        return list(distinct.values())

    def draws(self, text: str) -> Iterator[random.Random]:
        """Yield a generator for each copy. It depends on the text, so folds share cached work."""
        for copy in range(self.options.copies):
            yield random.Random(digest(self.seed, copy, text))
