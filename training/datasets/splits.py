"""Training, validation and test sets, cut by document."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sentex_tf.document import Document, Sentence
from sentex_tf.errors import InputError, UsageError
from training.datasets.dataset import DISCOURSE, Dataset
from training.datasets.overlap import drop_overlap

_LOG = logging.getLogger(__name__)
_VALIDATION_EVERY = 8
_BLOCKS_A_FOLD = 4
_MIN_BLOCK = 3
_MAX_BLOCK = 30


@dataclass(frozen=True, slots=True)
class Split:
    """Documents to train on, to choose settings on, and to report on."""

    train: tuple[Document, ...]
    validation: tuple[Document, ...]
    test: tuple[Document, ...]


def split_dataset(dataset: Dataset, fold: int = 0, folds: int = 5) -> Split:
    """Cut a dataset in three.

    The test set is the source's own, whatever `fold` is, or else the documents whose index is
    `fold` modulo `folds`. The validation set is the source's own, or else every eighth of the
    rest. Documents that share text with the test set are dropped from the other two.
    """
    if folds < 2 or not 0 <= fold < folds:
        raise UsageError(f"There is no fold {fold} of {folds}. Use 2 or more, counted from 0.")
    rest, test = dataset.documents, dataset.test
    if not test:
        documents = _enough_documents(dataset, folds)
        test = documents[fold::folds]
        rest = tuple(each for index, each in enumerate(documents) if index % folds != fold)
    validation = dataset.validation
    if not validation:
        # With fewer than eight, the last one serves.
        step = max(min(_VALIDATION_EVERY, len(rest)), 1)
        validation = rest[step - 1 :: step]
        rest = tuple(each for number, each in enumerate(rest, 1) if number % step)
    split = Split(drop_overlap(rest, test), drop_overlap(validation, test), test)
    if dropped := len(rest) + len(validation) - len(split.train) - len(split.validation):
        _LOG.info("%s: left out %d documents that repeat test text.", dataset.name, dropped)
    if not split.validation and len(split.train) > 1:
        split = Split(split.train[:-1], split.train[-1:], test)
    if not (split.train and split.validation):
        cause = "documents that do not repeat the test set" if dropped else "documents"
        raise InputError(
            f"{dataset.name} has too few {cause} to train and validate on. Add documents."
        )
    return split


def _enough_documents(dataset: Dataset, folds: int) -> tuple[Document, ...]:
    """Return the documents, with long ones cut into blocks if there are few."""
    documents = dataset.documents
    wanted = _BLOCKS_A_FOLD * folds
    if len(documents) < 2 * folds:
        total = sum(len(_gold(document, dataset.task)) for document in documents)
        size = min(max(total // wanted, _MIN_BLOCK), _MAX_BLOCK)
        blocks = tuple(block for each in documents for block in _blocks(each, dataset.task, size))
        if len(blocks) > len(documents):
            _LOG.warning(
                "%s has only %d document(s), so it is cut into %d blocks of consecutive "
                "sentences. Scores on papers that the model has not seen will be lower.",
                dataset.name,
                len(documents),
                len(blocks),
            )
            documents = blocks
    if len(documents) < max(folds, 4):
        raise InputError(
            f"{dataset.name} is too small for {folds} folds: {len(documents)} document(s) or "
            "blocks of sentences. Add labelled sentences, or ask for fewer folds."
        )
    return documents


def _gold(document: Document, task: str) -> list[int]:
    return [
        index
        for index, sentence in enumerate(document.sentences)
        if (sentence.discourse if task == DISCOURSE else sentence.label) is not None
    ]


def _blocks(document: Document, task: str, size: int) -> list[Document]:
    """Cut a document into runs of about `size` labelled sentences. An abstract stays whole."""
    gold = _gold(document, task)
    count = len(gold) // size
    is_abstract = all(sentence.in_abstract for sentence in document.sentences)
    if count < 2 or (task == DISCOURSE and is_abstract):
        return [document]
    edges = [0, *(gold[len(gold) * part // count] for part in range(1, count)), None]
    return [
        _block(document, document.sentences[start:end], number)
        for number, (start, end) in enumerate(pairwise(edges), 1)
    ]


def _block(document: Document, sentences: Sequence[Sentence], number: int) -> Document:
    offset = sentences[0].start
    return replace(
        document,
        id=f"{document.id}#{number}",
        text=document.text[offset : sentences[-1].end],
        sentences=tuple(replace(s, start=s.start - offset, end=s.end - offset) for s in sentences),
    )
