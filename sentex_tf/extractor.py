"""The front door: files or text in, labelled documents out."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from sentex_tf import engines, readers
from sentex_tf.annotate import annotate
from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.batch.identity import Register
from sentex_tf.batch.inputs import find_inputs
from sentex_tf.batch.pipeline import labelled_entries
from sentex_tf.digest import DEFAULT_TOP, with_digest
from sentex_tf.document import ABSTRACT, Document
from sentex_tf.engines import Engine
from sentex_tf.engines.server import Server
from sentex_tf.errors import InputError, UsageError
from sentex_tf.readers.base import Failure, NoText, ReadOptions
from sentex_tf.readers.language import looks_english

logger = logging.getLogger(__name__)

NOT_ENGLISH = "The text does not look like English, so its labels are unreliable."

_Path = str | os.PathLike[str]


class Extractor:
    """Labels the sentences of papers, and picks each paper's digest.

    The model is loaded when the first sentence needs it, and then kept.

    Args:
        model: A shipped model's name or a model folder. None is the default shipped model.
        engine: The name of what runs the model, or an `Engine` that is ready to use.
        encoder: A local folder to use in place of the model's encoder from the hub.
        server: `HOST:PORT` of a TensorFlow Serving server that runs the model, or a `Server`.
        top: The most sentences in each part of a digest.
        attention: Whether to fill `Sentence.attention`.
        read_options: Choices and limits for reading files.

    Example:
        >>> for document in Extractor().extract("paper.pdf"):
        ...     for index in document.digest.problem:
        ...         print(document.sentences[index].text)
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        engine: str | Engine = "auto",
        encoder: str | Path | None = None,
        server: str | Server | None = None,
        top: int = DEFAULT_TOP,
        attention: bool = False,
        read_options: ReadOptions | None = None,
    ) -> None:
        if top < 1:
            raise UsageError(f"top must be at least 1, not {top}.")
        if not isinstance(engine, str) and (model, encoder) != (None, None):
            raise UsageError("An Engine already holds its model. Leave out model and encoder.")
        if server is not None and (model, encoder, engine) != (None, None, "auto"):
            raise UsageError("A server runs its own model. Leave out model, encoder and engine.")
        if server is not None:
            from sentex_tf.engines.remote import RemoteEngine

            engine = RemoteEngine(Server(server) if isinstance(server, str) else server)
        self._model = model
        self._engine = engine
        self._encoder = encoder
        self._top = top
        self._attention = attention
        self._read_options = read_options or ReadOptions()

    def extract(
        self,
        inputs: _Path | Iterable[_Path],
        *,
        on_error: Callable[[InputError], object] | None = None,
    ) -> Iterator[Document]:
        """Yield the documents of a file, a folder, "-" (standard input) or a list of those.

        Args:
            on_error: Called for each file or record that cannot be read; it may raise. Without
                it, those are logged and passed over.

        Raises:
            InputError: If nothing at all could be read, and there is no `on_error`.
            ModelError: If the model cannot be loaded or run.
        """
        found = find_inputs([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
        entries = labelled_entries(found, self._read_options, self.label)
        held: InputError | None = None  # The first error, until it is known not to be fatal.
        documents = without_text = 0
        with closing(Register()) as register, closing(entries):
            for result in (entry.result for entry in entries):
                if isinstance(result, Document):
                    if held:
                        logger.warning("%s", held)
                    held, documents = None, documents + 1
                    yield _logged(register.enter(result))
                elif isinstance(result, NoText):
                    without_text += 1
                elif isinstance(result, Failure):
                    if on_error:
                        on_error(InputError(result.message))
                    elif held or documents:
                        logger.warning("%s", result.message)
                    else:
                        held = InputError(result.message)
        if without_text:
            logger.warning("Records without text, passed over: %d", without_text)
        if held:
            raise held

    def extract_text(self, text: str, *, id: str = "text") -> Document:
        """Label running text, which is read as a plain text file would be."""
        if not isinstance(text, str):
            raise UsageError(
                f"text must be a string, not {type(text).__name__}. "
                "For a list of sentences call extract_sentences, and for a file extract."
            )
        return _logged(self.label([readers.read_text(text, id, self._read_options)])[0])

    def extract_sentences(
        self, sentences: Iterable[str], *, id: str = "sentences", abstract: bool = False
    ) -> Document:
        """Label sentences that follow each other in one text. The result has one for each.

        With `abstract`, they are taken as an abstract and also get their discourse.
        """
        if isinstance(sentences, str):
            raise UsageError(
                "sentences is one string, but a list is needed. "
                "To split running text, call extract_text."
            )
        given = tuple(sentences)
        for index, sentence in enumerate(given):
            if not isinstance(sentence, str) or not sentence.strip():
                raise UsageError(f"sentences[{index}] is {sentence!r}. Each must hold text.")
        document = assemble(id, [Paragraph(given, (ABSTRACT,) if abstract else ())])
        return _logged(self.label([document])[0])

    def label(self, documents: Sequence[Document]) -> list[Document]:
        """Label documents that are already split into sentences, in one call to the model."""
        if not any(document.sentences for document in documents):
            return list(documents)
        if isinstance(self._engine, str):
            self._engine = engines.open_engine(self._model, self._engine, encoder=self._encoder)
        results = []
        for document in annotate(documents, self._engine, self._attention):
            if NOT_ENGLISH not in document.warnings and not looks_english(document.text):
                document = replace(document, warnings=(*document.warnings, NOT_ENGLISH))
            results.append(with_digest(document, self._top))
        return results


def _logged(document: Document) -> Document:
    for warning in document.warnings:
        logger.warning("%s: %s", document.id, warning)
    return document
