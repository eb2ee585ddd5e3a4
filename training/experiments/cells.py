"""One cell of a grid: trained, scored, and stored as a small JSON file for each seed and fold."""

import hashlib
import json
import logging
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sentex_tf.errors import InputError
from sentex_tf.files import write_text
from sentex_tf.models.folder import read_info, weights_path
from training.augmenters.options import LLM_AUGMENTERS
from training.datasets import DATASETS, Dataset, Split, load_dataset, split_dataset
from training.describe import count_seen
from training.llm import Endpoint
from training.metrics import Outcome, predict_outcomes
from training.settings import Settings, preset_settings

if TYPE_CHECKING:
    from sentex_tf.models.model import Model

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
TFIDF = "tfidf"

Confusions = dict[str, np.ndarray]
"""For each test document, counts `(gold label, predicted label)`; the last column is "other"."""

_dataset = cache(load_dataset)


@dataclass(frozen=True)
class Cell:
    """A way to train and test.

    Attributes:
        choices: Fields of `Settings` that differ from the preset. The architecture may be `TFIDF`.
        start: The cell whose model this one starts from.
        teacher: The cell whose model labels the self-training data.
        trains: False to test the model of `start` as it is.
        documents: Train on only this many documents.
    """

    dataset: str
    choices: Mapping[str, Any] = field(default_factory=dict)
    start: "Cell | None" = None
    teacher: "Cell | None" = None
    trains: bool = True
    documents: int | None = None


@dataclass(frozen=True)
class Grid:
    """Runs cells. Results are named by what decides them, so experiments share their cells.

    Attributes:
        folder: Holds the results, in `cells/`.
        models: Holds the models that other cells start from.
        choices: Settings for every cell, such as a smaller encoder or fewer epochs.
        folds: How many of the five folds to run, where a dataset has no test set of its own.
        validation: Score on the validation split, to choose settings without the test set.
        endpoint: The LLM of the cells that need one.
    """

    folder: Path
    models: Path
    preset: str = "cpu"
    choices: Mapping[str, Any] = field(default_factory=dict)
    seeds: tuple[int, ...] = (0,)
    folds: int = 5
    max_documents: int | None = None
    validation: bool = False
    endpoint: Endpoint = field(default_factory=Endpoint)

    def dataset(self, cell: Cell) -> Dataset:
        dataset = _dataset(cell.dataset)
        return replace(dataset, documents=dataset.documents[: self.max_documents])

    def split(self, cell: Cell, fold: int = 0) -> Split:
        split = split_dataset(self.dataset(cell), fold)
        # Documents come grouped by source, so a small training set is spread over them all.
        order = np.random.default_rng(0).permutation(len(split.train))[: cell.documents]
        split = replace(split, train=tuple(split.train[index] for index in sorted(order)))
        return replace(split, test=split.validation) if self.validation else split

    def runs(self, cell: Cell) -> list[tuple[int, int]]:
        """Return the `(seed, fold)` pairs that make a cell complete."""
        folds = 1 if self.dataset(cell).test else self.folds
        seeds = self.seeds[:1] if cell.choices.get("architecture") == TFIDF else self.seeds
        return [(seed, fold) for seed in seeds for fold in range(folds)]

    def stored(self, cell: Cell, seed: int, fold: int) -> Confusions | None:
        path = self._path(cell, seed, fold)
        if not path.exists():
            return None
        try:
            result = json.loads(path.read_text(encoding="utf-8"))
            if result["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path}: written by a newer release. Upgrade sentex.")
            return {name: np.array(counts) for name, counts in result["documents"].items()}
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}: damaged. Delete it to run that cell again.") from error

    def run(self, cell: Cell, seed: int, fold: int, keep_model: bool = False) -> None:
        logger.info("%s", self._path(cell, seed, fold).relative_to(self.folder).with_suffix(""))
        dataset, split = self.dataset(cell), self.split(cell, fold)
        if cell.start:
            card = read_info(self.model_folder(cell.start, seed)).card
            if count_seen(card, split.test):
                raise InputError(
                    f"{cell.start.dataset} holds test documents of {cell.dataset}. "
                    "Pre-train on other data."
                )
        if cell.choices.get("architecture") == TFIDF:
            from training.baseline import tfidf_outcomes

            outcomes = tfidf_outcomes(dataset, split)
        elif not cell.trains:
            from sentex_tf.engines import open_engine

            assert cell.start
            engine = open_engine(self.model_folder(cell.start, seed), "tensorflow")
            outcomes = predict_outcomes(engine, split.test, dataset.task)
        else:
            model, outcomes = self._fit(cell, seed, split)
            if keep_model and fold == 0:
                model.save(self.models / self._name(cell, seed))
        result = {
            "format_version": FORMAT_VERSION,
            "cell": self._identity(cell, seed),
            "fold": fold,
            "labels": dataset.labels,
            "documents": _confusions(outcomes, dataset.labels),
        }
        write_text(self._path(cell, seed, fold), json.dumps(result, separators=(",", ":")) + "\n")

    def model_folder(self, cell: Cell, seed: int) -> Path:
        """Return the cell's model of fold 0, trained now if it is not there."""
        folder = self.models / self._name(cell, seed)
        if not weights_path(folder).exists():
            logger.info("Training %s on %s.", folder.name, cell.dataset)
            self._fit(cell, seed, replace(self.split(cell), test=()))[0].save(folder)
        return folder

    def settings(self, cell: Cell, seed: int, **more: Any) -> Settings:
        choices = {**self.choices, **cell.choices, "seed": seed, **more}
        settings = preset_settings(self.preset, self.dataset(cell), **choices)
        if settings.augmenter in LLM_AUGMENTERS:
            options = replace(settings.augmenter_options, endpoint=self.endpoint)
            settings = replace(settings, augmenter_options=options)
        return settings

    def _fit(self, cell: Cell, seed: int, split: Split) -> tuple["Model", list[Outcome]]:
        from training.fit import fit

        earlier = {"init": cell.start, "teacher": cell.teacher}
        folders = {k: str(self.model_folder(other, seed)) for k, other in earlier.items() if other}
        fitted = fit(self.settings(cell, seed, **folders), self.dataset(cell), split)
        return fitted.model, fitted.outcomes

    def _identity(self, cell: Cell, seed: int) -> dict[str, Any]:
        """Return what decides a result. What is unset is left out, so new options void nothing."""
        settings = asdict(self.settings(cell, seed))
        decisive = {name: value for name, value in settings.items() if value}
        if settings["augmenter"] is None:
            del decisive["discriminator"], decisive["augmenter_options"]
        if settings["architecture"] == TFIDF:
            decisive = {"architecture": TFIDF}
        identity = {
            "dataset": cell.dataset,
            # A named dataset is pinned; a user's file may be edited.
            "data": cell.dataset not in DATASETS and self.dataset(cell).content_hash(),
            "settings": decisive,
            "start": cell.start and self._identity(cell.start, seed),
            "teacher": cell.teacher and self._identity(cell.teacher, seed),
            "untrained": not cell.trains,
            "documents": cell.documents,
            "max_documents": self.max_documents,
        }
        return {name: value for name, value in identity.items() if value}

    def _name(self, cell: Cell, seed: int) -> str:
        identity = json.dumps(self._identity(cell, seed), sort_keys=True)
        words = [Path(cell.dataset).stem, *map(str, cell.choices.values()), f"seed{seed}"]
        slug = re.sub(r"[^\w.]+", "-", "-".join(words))[:80]
        return f"{slug}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"

    def _path(self, cell: Cell, seed: int, fold: int) -> Path:
        part = "validation" if self.validation else "fold"
        return self.folder / "cells" / f"{self._name(cell, seed)}-{part}{fold}.json"


def _confusions(outcomes: list[Outcome], labels: tuple[str, ...]) -> dict[str, list[list[int]]]:
    documents: dict[str, list[list[int]]] = {}
    for outcome in outcomes:
        empty = [[0] * (len(labels) + 1) for _ in labels]
        found = labels.index(outcome["predicted"]) if outcome["predicted"] in labels else -1
        documents.setdefault(outcome["document"], empty)[labels.index(outcome["gold"])][found] += 1
    return documents
