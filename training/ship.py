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
from sentex_tf.document import LABELS, Document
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
from training.calibration import calibrate_folds, fit_temperature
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
        model = _finish(recipe, recipe.refit(recipe.train("validation", split.train)))
        _print(_score(recipe, model, {**recipe.splits, "abstract": split}, "validation"))
        return 0

    trained = recipe.refit(recipe.train("final", recipe.datasets["abstract"].documents))
    folds = [_held_out_outcomes(recipe, fold) for fold in range(_FOLDS)]
    # The final model has seen every abstract, so the folds' models stand in for it.
    temperature = fit_temperature([outcome for fold in folds for outcome in fold])
    # Scores are those of the file as it is shipped, in half precision.
    model = _finish(recipe, trained, temperature)
    scores = _score(recipe, model, recipe.splits, "test")
    scores["abstract"] = pooled_metrics(calibrate_folds(folds), LABELS)
    info = read_info(model)
    info = replace(info, card={"scores": scores, **info.card})
    write_model(arguments.output / DEFAULT_MODEL, info, read_trained_weights(model))
    _print(scores)
    return 0


def _finish(recipe: Recipe, trained: Path, abstract_temperature: float = 1.0) -> Path:
    """Write a trained model as it is shipped, with its body text calibrated; return where."""
    target = trained.with_name("finished")
    if not weights_path(target).exists():
        outcomes = _draft_outcomes(trained, recipe.splits["fulltext"].validation, False)
        temperatures = {
            "temperature": fit_temperature(outcomes),
            "abstract_temperature": abstract_temperature,
        }
        _write_shipped(trained, target, **temperatures)
    return target


def _write_shipped(trained: Path, target: Path, **changes: Any) -> None:
    """Write a trained model in half precision, reading its tags, with `changes` to its config."""
    info = read_info(trained)
    config = replace(info.config, tag_weight=TAG_WEIGHT, **changes)
    weights = {k: v.astype(np.float16) for k, v in read_trained_weights(trained).items()}
    write_model(target, replace(info, config=config), weights)


def _draft_outcomes(trained: Path, documents: Sequence[Document], abstracts: bool) -> list[Outcome]:
    """Return a model's outcomes before calibration, on the abstracts or on the other sentences."""
    with TemporaryDirectory() as scratch:
        _write_shipped(trained, draft := Path(scratch) / "model")
        engine = open_engine(draft, "tensorflow")
        outcomes = predict_outcomes(engine, documents, PROBLEM_METHOD, True)
    sentences = {document.id: document.sentences for document in documents}
    return [o for o in outcomes if sentences[o["document"]][o["sentence"]].in_abstract == abstracts]


def _print(scores: dict[str, Any]) -> None:
    for name, metrics in scores.items():
        print(f"{name}\n{format_metrics(metrics)}\n")


def _score(recipe: Recipe, model: Path, splits: dict[str, Split], part: str) -> dict[str, Any]:
    engine = open_engine(model, "tensorflow")
    scores = {}
    for name, split in splits.items():
        dataset = recipe.datasets[name]
        outcomes = predict_outcomes(engine, getattr(split, part), dataset.task, dataset.has_phrases)
        scores[name] = compute_metrics(outcomes, dataset.labels)
    return scores


def _held_out_outcomes(recipe: Recipe, fold: int) -> list[Outcome]:
    """Repeat the stage on `abstract` without one fold. The number of epochs is fixed beforehand."""
    path = recipe.folder / f"fold-{fold}" / "predictions.jsonl"
    if not path.exists():
        split = split_dataset(recipe.datasets["abstract"], fold, _FOLDS)
        trained = recipe.train(path.parent.name, split.train + split.validation)
        write_outcomes(path, _draft_outcomes(trained, split.test, True))
    return read_outcomes(path)


if __name__ == "__main__":
    sys.exit(run_command(main))
