"""`python -m training.evaluate`: score a saved model on a dataset."""

import argparse
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentex_tf.commands import run_command
from sentex_tf.engines import ENGINES, open_engine
from sentex_tf.errors import InputError, UsageError, require
from sentex_tf.files import write_json
from sentex_tf.models.folder import find_model, read_info
from training.arguments import add_dataset_arguments, at_least
from training.datasets import DISCOURSE, FIVE_LABELS, load_dataset, split_dataset
from training.describe import count_seen
from training.metrics import compute_metrics, format_metrics, predict_outcomes, write_outcomes
from training.outputs import check_output

logger = logging.getLogger("training.evaluate")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m training.evaluate", description="Score a saved model on a dataset."
    )
    add_dataset_arguments(parser)
    add = parser.add_argument
    add("--model", metavar="NAME_OR_DIR", help="default: the shipped model")
    add("--encoder", metavar="DIR", help="a folder that stands in for the model's hub encoder")
    add("--engine", choices=ENGINES, default="tensorflow")
    add("--split", choices=("test", "validation", "all"), default="test")
    add("--fold", type=at_least(0), default=0, help="the fold that is the test set (default: 0)")
    add("--folds", type=at_least(2), default=5, metavar="K", help="default: 5")
    add("--output", type=Path, metavar="DIR", help="write metrics.json and predictions.jsonl here")
    arguments = parser.parse_args(argv)
    require("sklearn", "train")
    if arguments.output:
        check_output(arguments.output, folder=True)
        if (arguments.output / "config.json").exists():
            raise UsageError(f"{arguments.output} holds a run or a model. Name another --output.")

    info = read_info(find_model(arguments.model), arguments.encoder)
    dataset = load_dataset(arguments.dataset, len(info.config.discourse_labels) == len(FIVE_LABELS))
    dataset = replace(dataset, documents=dataset.documents[: arguments.max_documents])
    known = info.config.discourse_labels if dataset.task == DISCOURSE else info.config.labels
    if set(known) != set(dataset.labels):
        raise UsageError(
            f"{info.full_name} does not predict {', '.join(dataset.labels)}. "
            "Name another model or dataset."
        )
    if arguments.split == "all":
        documents = dataset.documents + dataset.validation + dataset.test
    else:
        try:
            split = split_dataset(dataset, arguments.fold, arguments.folds)
        except InputError as error:
            raise InputError(f"{error} Or score all of it with --split all.") from error
        documents = getattr(split, arguments.split)
        logger.info(
            "Scoring the %s split, %d documents; --split all scores every one.",
            *(arguments.split, len(documents)),
        )
    if seen := count_seen(info.card, documents):
        logger.warning(
            "%s was trained on %d of these %d documents, so the scores are too high.",
            *(info.full_name, seen, len(documents)),
        )

    engine = open_engine(arguments.model, arguments.engine, arguments.encoder)
    has_phrases = dataset.has_phrases and info.config.phrases
    outcomes = predict_outcomes(engine, documents, dataset.task, has_phrases)
    if not outcomes:
        raise InputError(f"{dataset.name} has no labels to score against. Name a labelled dataset.")
    metrics = compute_metrics(outcomes, dataset.labels)
    print(format_metrics(metrics))
    if arguments.output:
        write_outcomes(arguments.output / "predictions.jsonl", outcomes)
        write_json(arguments.output / "metrics.json", metrics)
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
