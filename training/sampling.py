"""Which of a dataset's labels are trained on."""

import logging
import random
from collections.abc import Collection, Sequence
from dataclasses import replace

from sentex_tf.document import Document

logger = logging.getLogger(__name__)

Place = tuple[int, int]


def chosen_labels(
    documents: Sequence[Document], limit: int | None, seed: int
) -> tuple[Document, ...]:
    """Keep the labels to train on, at most `limit`; the other sentences stay as context.

    Where a user has reviewed some sentences, those are kept, with as many of the model's own
    labels. All of these would drown the corrections and take hours. With none, a user who only
    corrects mistakes would teach the model that it is always wrong.
    """
    reviewed, others = _labelled_places(documents)
    if limit is None and not (reviewed and len(others) > len(reviewed)):
        return tuple(documents)
    for places in (others, reviewed):
        random.Random(seed).shuffle(places)
    kept = (reviewed + others[: len(reviewed) or None])[:limit]
    if reviewed:
        logger.info(
            "Training on %d of %d labels: those marked as a user's, then as many of the others.",
            *(len(kept), len(reviewed) + len(others)),
        )
    return _with_labels_at(documents, set(kept))


def training_size(documents: Sequence[Document]) -> int:
    """Return about how many sentences an epoch over `documents` takes."""
    reviewed, others = map(len, _labelled_places(documents))
    if reviewed:
        return reviewed + min(reviewed, others)
    return sum(len(document.sentences) for document in documents)


def _labelled_places(documents: Sequence[Document]) -> tuple[list[Place], list[Place]]:
    reviewed: list[Place] = []
    others: list[Place] = []
    for number, document in enumerate(documents):
        for index, sentence in enumerate(document.sentences):
            if sentence.label or sentence.discourse:
                (reviewed if sentence.label_source == "user" else others).append((number, index))
    return reviewed, others


def _with_labels_at(documents: Sequence[Document], kept: Collection[Place]) -> tuple[Document, ...]:
    sampled = []
    for number in sorted({number for number, _ in kept}):
        sentences = tuple(
            s if (number, i) in kept else replace(s, label=None, phrases=(), discourse=None)
            for i, s in enumerate(documents[number].sentences)
        )
        sampled.append(replace(documents[number], sentences=sentences))
    return tuple(sampled)
