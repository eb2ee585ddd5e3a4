"""Training, validation and test sets, cut by document."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sentex_tf.document import Document, Sentence
from sentex_tf.errors import InputError, UsageError
from training.datasets.dataset import DISCOURSE, Dataset
from training.datasets.overlap import drop_overlap

_LOG = logging.getLogger(__name__)
_VALIDATION_EVERY = 8
_BLOCKS_A_FOLD = 4
_MIN_BLOCK = 2
_MAX_BLOCK = 30
# Two folds of these leave one document to train on and one to validate on.
_MIN_DOCUMENTS = 4

_Rule = Callable[[Sentence], bool]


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

    Where a user has reviewed some sentences, the documents without any are for training only,
    so that the other two sets have something to score.
    """
    if folds < 2 or not 0 <= fold < folds:
        raise UsageError(f"There is no fold {fold} of {folds}. Use 2 or more, counted from 0.")
    scored = _scoring_rule(dataset)
    rest = tuple(each for each in dataset.documents if any(map(scored, each.sentences)))
    unscored = tuple(each for each in dataset.documents if not any(map(scored, each.sentences)))
    test = dataset.test
    if not test:
        documents = _enough_documents(dataset, rest, scored, folds)
        test = documents[fold::folds]
        rest = tuple(each for index, each in enumerate(documents) if index % folds != fold)
    elif not any(scored(sentence) for each in test for sentence in each.sentences):
        raise InputError(f"{dataset.name} has no label in its test set. Label it, or take it out.")
    elif len(rest) < _MIN_DOCUMENTS and dataset.task != DISCOURSE and not dataset.validation:
        rest = tuple(block for each in rest for block in _blocks(each, scored, _MAX_BLOCK))
    validation = dataset.validation
    if not validation:
        # With fewer than eight, the last one serves.
        step = max(min(_VALIDATION_EVERY, len(rest)), 1)
        validation = rest[step - 1 :: step]
        rest = tuple(each for number, each in enumerate(rest, 1) if number % step)
    rest += unscored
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


def _scoring_rule(dataset: Dataset) -> _Rule:
    """Return what tells the sentences that count: reviewed ones, else labelled ones, else all."""

    def labelled(sentence: Sentence) -> bool:
        return (sentence.discourse if dataset.task == DISCOURSE else sentence.label) is not None

    def reviewed(sentence: Sentence) -> bool:
        return sentence.label_source == "user" and labelled(sentence)

    for rule in (reviewed, labelled):
        if any(rule(sentence) for each in dataset.documents for sentence in each.sentences):
            return rule
    return lambda _: True


def _enough_documents(
    dataset: Dataset, documents: tuple[Document, ...], scored: _Rule, folds: int
) -> tuple[Document, ...]:
    """Return the documents, with long ones cut into blocks if there are few.

    Discourse is a sequence over the whole abstract, so there nothing is cut.
    """
    if len(documents) < 2 * folds and dataset.task != DISCOURSE:
        total = sum(scored(sentence) for each in documents for sentence in each.sentences)
        size = min(max(total // (_BLOCKS_A_FOLD * folds), _MIN_BLOCK), _MAX_BLOCK)
        blocks = tuple(block for each in documents for block in _blocks(each, scored, size))
        if len(blocks) > len(documents):
            _LOG.warning(
                "%s has only %d document(s) to score, so it is cut into %d blocks of consecutive "
                "sentences. Expect lower scores on papers that the model has not seen.",
                *(dataset.name, len(documents), len(blocks)),
            )
            documents = blocks
    if len(documents) < (needed := max(folds, _MIN_DOCUMENTS)):
        raise InputError(
            f"{dataset.name} is too small: {folds} folds need {needed} documents or blocks of "
            f"sentences, and it gives {len(documents)}. Label or review more sentences."
        )
    return documents


def _blocks(document: Document, scored: _Rule, size: int) -> list[Document]:
    """Cut a document into runs that each have about `size` scored sentences."""
    gold = [index for index, sentence in enumerate(document.sentences) if scored(sentence)]
    count = len(gold) // size
    if count < 2:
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
