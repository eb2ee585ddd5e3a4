"""Labels that a model which never saw them disagrees with (Zhang and Zhang, section 4.3)."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from training.baseline import Place, gold_label, labelled_places
from training.cache import Store, digest, file_digest
from training.datasets import Dataset, Split, split_dataset
from training.describe import describe_model
from training.metrics import Outcome
from training.settings import Settings

logger = logging.getLogger(__name__)

Predictor = Callable[[Dataset, Split], list[Outcome]]


@dataclass(frozen=True)
class Dispute:
    """A sentence whose label the model disputes.

    Attributes:
        margin: The predicted label's probability less that of the dataset's label.
    """

    document: Document
    index: int
    label: str
    predicted: str
    margin: float | None


def all_documents(dataset: Dataset) -> tuple[Document, ...]:
    return dataset.documents + dataset.validation + dataset.test


def cross_validate(dataset: Dataset, folds: int, predict: Predictor) -> list[Outcome]:
    """Predict every labelled sentence, a source's own test set too, from the other folds."""
    # Labels that nobody reviewed are not scored, but they are the ones most in need of an audit.
    documents = tuple(
        replace(d, sentences=tuple(replace(s, label_source=None) for s in d.sentences))
        for d in all_documents(dataset)
    )
    pooled = replace(dataset, documents=documents, validation=(), test=())
    outcomes = []
    for fold in range(folds):
        split = split_dataset(pooled, fold, folds)
        outcomes += predict(pooled, Split(split.train + split.validation, (), split.test))
    return outcomes


def network_predictor(settings: Settings) -> Predictor:
    """Return a predictor that trains a model. It caches each fold, so a stopped audit goes on."""
    settings = replace(settings, keep_best=False)

    def predict(dataset: Dataset, split: Split) -> list[Outcome]:
        encoder = describe_model(settings, dataset).encoder
        version = encoder.revision or file_digest(encoder.weights_path)
        store, key = (
            Store("audit"),
            digest(asdict(settings), version, dataset.labels, asdict(split)),
        )
        if key not in store.read([key]):
            from training.fit import fit

            logger.info("Training on %d documents for %d.", len(split.train), len(split.test))
            store.write({key: fit(settings, dataset, split).outcomes})
        return list(store.read([key])[key])

    return predict


def read_predictions(path: Path) -> list[Outcome]:
    """Read a run's `predictions.jsonl`, given itself or its folder."""
    path = path / "predictions.jsonl" if path.is_dir() else path
    outcomes = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                found = json.loads(line)
                outcome = {name: str(found[name]) for name in ("document", "text", "predicted")}
                scores = {name: float(p) for name, p in (found.get("scores") or {}).items()}
                outcomes.append({**outcome, "sentence": int(found["sentence"]), "scores": scores})
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise InputError(
                    f"{path}, line {number}: not a prediction. Name the predictions.jsonl of "
                    "python -m training.run --folds K."
                ) from error
    return outcomes


def locate(dataset: Dataset, outcomes: Sequence[Outcome]) -> dict[tuple[str, int], Outcome]:
    """Return the outcomes by document id and sentence index, less those of other sentences."""
    free = defaultdict(list)
    for document, index in labelled_places(all_documents(dataset), dataset.task):
        free[document.id, document.sentences[index].text].append(index)
    located = {}
    for outcome in outcomes:
        # By text, because a long document is cut into blocks named `id#1`, `id#2` and so on.
        for id in (outcome["document"], outcome["document"].rpartition("#")[0]):
            if indexes := free.get((id, outcome["text"])):
                index = outcome["sentence"] if outcome["sentence"] in indexes else indexes[0]
                indexes.remove(index)
                located[id, index] = outcome
                break
    return located


def rank_disputes(
    dataset: Dataset, outcomes: Sequence[Outcome], second: Sequence[Outcome] = ()
) -> list[Dispute]:
    """Return the disputed labels, the likeliest mistakes first.

    Args:
        second: Another model's outcomes, whose scores serve where `outcomes` has none.
    """
    located, fallback = locate(dataset, outcomes), locate(dataset, second)
    places: list[Place] = labelled_places(all_documents(dataset), dataset.task)
    disputes = []
    for document, index in places:
        label = str(gold_label(document.sentences[index], dataset.task))
        outcome = located.get((document.id, index), {})
        predicted = outcome.get("predicted")
        if predicted in dataset.labels and predicted != label:
            scores = outcome.get("scores") or fallback.get((document.id, index), {}).get("scores")
            margin = scores.get(predicted, 0.0) - scores.get(label, 0.0) if scores else None
            disputes.append(Dispute(document, index, label, predicted, margin))
    return sorted(disputes, key=lambda dispute: -(dispute.margin or 0.0))
