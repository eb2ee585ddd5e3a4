"""The sentences that an augmenter made and the discriminator kept, in memory and on disk."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sentex_tf.document import Document, Phrase, Sentence
from sentex_tf.files import write_text
from training.augmenters.base import Augmented, Original
from training.examples import Variants

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Augmentation:
    """New sentences, with a report of how many were made and kept for each label."""

    sentences: Sequence[Augmented] = ()
    report: dict[str, Any] = field(default_factory=dict)

    @property
    def variants(self) -> Variants:
        """The sentences that have an original, whose neighbours they share."""
        variants: dict[tuple[str, int], list[Sentence]] = {}
        for new in self.sentences:
            if source := new.original:
                variants.setdefault((source.document, source.index), []).append(new.sentence)
        return variants

    @property
    def documents(self) -> tuple[Document, ...]:
        """The generated sentences, each a document of its own."""
        generated = (new.sentence for new in self.sentences if new.original is None)
        return tuple(Document(f"generated-{n}", s.text, (s,)) for n, s in enumerate(generated, 1))


def json_lines(sentences: Iterable[Augmented]) -> str:
    return "".join(json.dumps(_line(new)) + "\n" for new in sentences)


def write_sentences(path: Path, sentences: Iterable[Augmented]) -> None:
    write_text(path, json_lines(sentences))


def read_sentences(path: Path, documents: Sequence[Document]) -> list[Augmented]:
    """Read what `write_sentences` wrote for these documents."""
    by_id = {document.id: document for document in documents}
    sentences = []
    for line in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        id, index, text = line["document"], line["sentence"], line["text"]
        original = None if id is None else Original(id, index, by_id[id].sentences[index])
        phrases = tuple(Phrase(**phrase) for phrase in line["phrases"])
        sentence = Sentence(text, 0, len(text), label=line["label"], phrases=phrases)
        sentences.append(Augmented(sentence, original))
    return sentences


def _line(new: Augmented) -> dict[str, Any]:
    source = new.original
    return {
        "original": source and source.text,
        "text": new.sentence.text,
        "label": new.sentence.label,
        "phrases": [asdict(phrase) for phrase in new.sentence.phrases],
        "document": source and source.document,
        "sentence": source and source.index,
        "format_version": FORMAT_VERSION,
    }
