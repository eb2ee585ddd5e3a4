"""The baseline that every table carries: TF-IDF features and logistic regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sentex_tf.document import Document, Sentence
from sentex_tf.errors import InputError, require
from training.datasets import DISCOURSE, Dataset, Split
from training.metrics import FORMAT_VERSION, Outcome
from training.sampling import chosen_labels

_INVERSE_PENALTY = 10.0
_POSITION_BINS = 6
_NEIGHBOUR_WEIGHT = 0.5

Place = tuple[Document, int]


def gold_label(sentence: Sentence, task: str) -> str | None:
    return sentence.discourse if task == DISCOURSE else sentence.label


def labelled_places(documents: Sequence[Document], task: str) -> list[Place]:
    return [(d, i) for d in documents for i, s in enumerate(d.sentences) if gold_label(s, task)]


def scored_places(documents: Sequence[Document], task: str) -> list[Place]:
    """Return the sentences that `predict_outcomes` scores: the reviewed ones, if there are any."""
    reviewed = any(s.label_source == "user" for d in documents for s in d.sentences)
    places = labelled_places(documents, task)
    return [(d, i) for d, i in places if not reviewed or d.sentences[i].label_source == "user"]


def outcome_at(place: Place, task: str, predicted: str | None) -> Outcome:
    document, index = place
    sentence = document.sentences[index]
    return {
        "format_version": FORMAT_VERSION,
        "document": document.id,
        "sentence": index,
        "text": sentence.text,
        "gold": gold_label(sentence, task),
        "predicted": predicted,
    }


def tfidf_outcomes(dataset: Dataset, split: Split) -> list[Outcome]:
    """Train on `split.train` and predict `split.test`.

    The features are words and word pairs; for discourse, also those of both neighbours and the
    sentence's position in its abstract.
    """
    text = require("sklearn.feature_extraction.text", "train")
    linear = require("sklearn.linear_model", "train")
    task = dataset.task
    train = labelled_places(chosen_labels(split.train, None, seed=0), task)
    test = scored_places(split.test, task)
    gold = [gold_label(document.sentences[index], task) for document, index in train]
    if len(set(gold)) < 2:
        raise InputError(f"{dataset.name} has fewer than two labels to train on. Add labels.")
    if not test:
        return []
    words = text.TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|\S")
    words.fit(_texts(train))
    model = linear.LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    # The solver's steps are too small to share out; on a busy machine more threads only wait.
    with require("threadpoolctl", "train").threadpool_limits(1):
        model.fit(_features(words, train, task), gold)
    outcomes = []
    for place, row in zip(test, model.predict_proba(_features(words, test, task)), strict=True):
        scores = dict.fromkeys(dataset.labels, 0.0)
        scores.update(zip(model.classes_.tolist(), row.tolist(), strict=True))
        outcome = outcome_at(place, task, max(scores, key=scores.__getitem__))
        outcomes.append(outcome | {"scores": scores})
    return outcomes


def _texts(places: Sequence[Place], shift: int = 0) -> list[str]:
    return [
        d.sentences[i + shift].text if 0 <= i + shift < len(d.sentences) else "" for d, i in places
    ]


def _features(words: Any, places: Sequence[Place], task: str) -> Any:
    own = words.transform(_texts(places))
    if task != DISCOURSE:
        return own
    neighbours = [_NEIGHBOUR_WEIGHT * words.transform(_texts(places, shift)) for shift in (-1, 1)]
    index, count = np.array([(i, len(d.sentences)) for d, i in places]).T
    bins = np.eye(_POSITION_BINS)[index * _POSITION_BINS // count]
    position = np.column_stack([bins, index / count, index == 0, index == count - 1])
    return require("scipy.sparse", "train").hstack([own, *neighbours, position], format="csr")
