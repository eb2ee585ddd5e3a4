"""`python -m training.ship`: train, calibrate and score the shipped model."""

import argparse
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sentex_tf.commands import run_command
from sentex_tf.document import LABELS
from sentex_tf.engines import open_engine
from sentex_tf.errors import require
from sentex_tf.models.folder import (
    DEFAULT_MODEL,
    read_info,
    read_trained_weights,
    weights_path,
    write_model,
)
from training.arguments import at_least
from training.augmenters.catalogue import open_augmenter
from training.datasets import PROBLEM_METHOD, Split, split_dataset
from training.metrics import (
    Outcome,
    compute_metrics,
    format_metrics,
    pooled_metrics,
    predict_outcomes,
    read_outcomes,
    write_outcomes,
)
from training.recipe import STAGES, TAG_WEIGHT, Recipe
from training.run_folder import check_folder, write_config
from training.settings import MINILM

logger = logging.getLogger("training.ship")

_FOLDS = 5


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m training.ship",
        description="Train the shipped model, score it, and cross-validate its recipe on "
        f"`abstract`. The model is written to DIR/{DEFAULT_MODEL}. A stopped run resumes.",
    )
    add = parser.add_argument
    add("--output", type=Path, default=Path("runs/ship"), metavar="DIR")
    add(
        "--validation",
        action="store_true",
        help="to choose settings: score on fold 0's validation splits",
    )
    add("--encoder", default=MINILM, metavar="HUB_ID_OR_DIR")
    add("--max-documents", type=at_least(1), metavar="N", help="of each dataset, for a trial")
    arguments = parser.parse_args(argv)
    require("sklearn", "train")

    recipe = Recipe(arguments.output, arguments.encoder, arguments.max_documents)
    check_folder(arguments.output, recipe.description, resume=True)
    for stage in STAGES.values():
        # What it lacks is better found now than after an hour of training.
        if stage.settings.augmenter:
            open_augmenter(stage.settings.augmenter, recipe.datasets["abstract"])
    write_config(arguments.output, recipe.description)
    if arguments.validation:
        split = split_dataset(recipe.datasets["abstract"])
        model = _finish(recipe, recipe.train("validation", split.train))
        _print(_score(recipe, model, {**recipe.splits, "abstract": split}, "validation"))
        return 0

    # Scores are those of the file as it is shipped, in half precision.
    model = _finish(recipe, recipe.train("final", recipe.datasets["abstract"].documents))
    scores = _score(recipe, model, recipe.splits, "test") | {"abstract": _cross_validate(recipe)}
    info = read_info(model)
    info = replace(info, card={"scores": scores, **info.card})
    write_model(arguments.output / DEFAULT_MODEL, info, read_trained_weights(model))
    _print(scores)
    return 0


def _finish(recipe: Recipe, trained: Path) -> Path:
    """Write a trained model in half precision, reading its tags and calibrated; return where."""
    target = trained.with_name("finished")
    if weights_path(target).exists():
        return target
    info = read_info(trained)
    info = replace(info, config=replace(info.config, tag_weight=TAG_WEIGHT))
    weights = {k: v.astype(np.float16) for k, v in read_trained_weights(trained).items()}
    with TemporaryDirectory() as scratch:
        write_model(draft := Path(scratch) / "model", info, weights)
        validation = recipe.splits["fulltext"].validation
        outcomes = predict_outcomes(open_engine(draft, "tensorflow"), validation, PROBLEM_METHOD)
    config = replace(info.config, temperature=fit_temperature(outcomes))
    write_model(target, replace(info, config=config), weights)
    return target


def _print(scores: dict[str, Any]) -> None:
    for name, metrics in scores.items():
        print(f"{name}\n{format_metrics(metrics)}\n")


def fit_temperature(outcomes: Sequence[Outcome]) -> float:
    """Return the temperature under which the gold labels are likeliest."""
    logits = np.log([[max(o["scores"][label], 1e-12) for label in LABELS] for o in outcomes])
    gold = logits[np.arange(len(outcomes)), [LABELS.index(o["gold"]) for o in outcomes]]

    def loss(temperature: float) -> float:
        return np.mean(np.logaddexp.reduce(logits / temperature, axis=1) - gold / temperature)

    return min((step / 20 for step in range(10, 101)), key=loss)


def _score(recipe: Recipe, model: Path, splits: dict[str, Split], part: str) -> dict[str, Any]:
    engine = open_engine(model, "tensorflow")
    scores = {}
    for name, split in splits.items():
        dataset = recipe.datasets[name]
        outcomes = predict_outcomes(engine, getattr(split, part), dataset.task, dataset.has_phrases)
        scores[name] = compute_metrics(outcomes, dataset.labels)
    return scores


def _cross_validate(recipe: Recipe) -> dict[str, Any]:
    """Repeat the last stage without each fold. The number of epochs is fixed beforehand."""
    folds = []
    for fold in range(_FOLDS):
        path = recipe.folder / f"fold-{fold}" / "predictions.jsonl"
        if not path.exists():
            split = split_dataset(recipe.datasets["abstract"], fold, _FOLDS)
            model = _finish(recipe, recipe.train(path.parent.name, split.train + split.validation))
            engine = open_engine(model, "tensorflow")
            write_outcomes(path, predict_outcomes(engine, split.test, PROBLEM_METHOD, True))
        folds.append(read_outcomes(path))
    return pooled_metrics(folds, LABELS)


if __name__ == "__main__":
    sys.exit(run_command(main))
