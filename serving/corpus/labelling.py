"""The step that runs the model."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from sentex_tf import engines
from sentex_tf.document import Document
from sentex_tf.extractor import Extractor
from sentex_tf.writers import jsonl
from sentex_tf.writers.base import WriteOptions
from serving.corpus.reading import DeadLetter

FAILED = "failed"
MODEL_LOADS = "model_loads"


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of each worker's `Extractor`."""

    model: str | None
    engine: str
    encoder: str | None
    top: int


class Label(beam.DoFn):
    """Takes lists of documents; gives record lines, and dead letters under the tag `FAILED`."""

    def __init__(self, choice: ModelChoice) -> None:
        self._choice = choice
        self._shared = Shared()

    def start_bundle(self) -> None:
        # One model for all the threads of a process. If it does not load, the job fails.
        # Not in `setup`, where Beam would drop the count of loads.
        self._extractor: Extractor = self._shared.acquire(self._load)

    def process(self, documents: list[Document]) -> Iterator[Any]:
        try:
            lines = [_line(document) for document in self._extractor.label(documents)]
        except Exception as error:
            if len(documents) > 1:  # Find the one at fault.
                for document in documents:
                    yield from self.process([document])
                return
            source, id = documents[0].source, documents[0].id
            letter = DeadLetter("model", source, f"{source}: labelling failed ({error!r}).", id)
            yield beam.pvalue.TaggedOutput(FAILED, letter)
        else:
            yield from lines

    def _load(self) -> Extractor:
        choice = self._choice
        engine = engines.open_engine(choice.model, choice.engine, encoder=choice.encoder)
        beam.metrics.Metrics.counter("sentex", MODEL_LOADS).inc()
        return Extractor(engine=engine, top=choice.top)


def _line(document: Document) -> bytes:
    stream = io.BytesIO()
    jsonl.write([document], stream, WriteOptions())
    return stream.getvalue().removesuffix(b"\n")
