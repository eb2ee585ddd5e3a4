"""`python -m training.run`: train a model, score it and save it."""

import argparse
import logging
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentex_tf.commands import run_command
from sentex_tf.errors import require
from sentex_tf.files import write_json
from sentex_tf.models.folder import find_model, read_info
from training.arguments import build_parser, chosen_settings
from training.cluster import explaining_lost_workers, together
from training.datasets import Dataset, Split, load_dataset, split_dataset
from training.describe import count_seen, describe_model
from training.metrics import (
    compute_metrics,
    format_metrics,
    pooled_metrics,
    read_outcomes,
    write_outcomes,
)
from training.run_folder import check_folder, check_same, default_folder, write_config
from training.settings import Settings, preset_settings
from training.strategies import (
    add_strategy_arguments,
    has_accelerator,
    is_chief,
    open_strategy,
    using_precision,
)

if TYPE_CHECKING:
    from sentex_tf.backend import tf

logger = logging.getLogger("training.run")

_PREDICTIONS, _BEFORE = "predictions.jsonl", "predictions-before.jsonl"


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    add_strategy_arguments(parser)
    arguments = parser.parse_args(argv)
    for module in ("sklearn", "tensorboard", "matplotlib"):
        require(module, "train")
    dataset = load_dataset(arguments.dataset, arguments.five_labels)
    dataset = replace(dataset, documents=dataset.documents[: arguments.max_documents])
    if arguments.folds:
        # Cross-validation leaves a source's own test set alone and rotates through the rest.
        dataset = replace(dataset, test=())
    splits = [split_dataset(dataset, k, arguments.folds or 5) for k in range(arguments.folds or 1)]

    strategy = open_strategy(arguments.strategy, arguments.devices)
    with explaining_lost_workers(strategy), using_precision(arguments.precision) as precision:
        hardware = {"replicas": strategy.num_replicas_in_sync, "precision": precision}
        settings, folder = _prepare(arguments, dataset, splits, strategy, hardware)
        metrics = run(settings, dataset, splits, folder, strategy, arguments.xla)
    if metrics:
        print(format_metrics(metrics))
        logger.info("Try it: sentex extract --model %s PAPER", folder / "model")
    return 0


def _prepare(
    arguments: argparse.Namespace,
    dataset: Dataset,
    splits: Sequence[Split],
    strategy: "tf.distribute.Strategy",
    hardware: dict[str, Any],
) -> tuple[Settings, Path]:
    """Settle what to train and where to write it, with the chief's folder for every worker."""
    preset, reason = arguments.preset, ""
    if preset is None:
        preset = "paper" if has_accelerator() and not arguments.init else "cpu"
        reason = (
            " (the default with --init)" if arguments.init else " (the default on this machine)"
        )
    settings = preset_settings(preset, dataset, **chosen_settings(arguments))
    config = {
        "dataset": dataset.name,
        "data_hash": dataset.content_hash(),
        "folds": arguments.folds,
    }
    config |= asdict(settings)
    check_same(together(strategy, lambda: config | hardware))

    def choose_folder() -> str:
        chosen = arguments.output or default_folder(dataset.name, arguments.resume)
        if is_chief(strategy):
            check_folder(chosen, config, arguments.resume)
        return str(chosen)

    folder = Path(together(strategy, choose_folder)[0])
    info = describe_model(settings, dataset)
    logger.info(
        "Preset %s%s: %s on %s, %s tuning, %d epoch(s). Writing to %s.",
        *(preset, reason, settings.architecture, info.encoder.hub_id or info.encoder.folder),
        *(settings.tuning, settings.epochs, folder),
    )
    if hardware != {"replicas": 1, "precision": "float32"}:
        logger.info("Training on %(replicas)d device(s), in %(precision)s.", hardware)
    cards = {settings.init: info.card}
    if settings.teacher:
        cards[settings.teacher] = read_info(find_model(settings.teacher)).card
    for name, card in cards.items():
        if seen := sum(count_seen(card, split.test) for split in splits):
            logger.warning(
                "%s was trained on %d of the test documents, so the scores will be too high.",
                *(name, seen),
            )
    if is_chief(strategy):
        # The hardware is only recorded: a run may resume on other devices.
        write_config(folder, config | {"hardware": hardware})
    return settings, folder


def run(
    settings: Settings,
    dataset: Dataset,
    splits: Sequence[Split],
    folder: Path,
    strategy: "tf.distribute.Strategy",
    xla: bool = False,
) -> dict[str, Any] | None:
    """Train on each split that has no result in `folder` yet; the chief returns the metrics.

    The first split's model and log are in `folder` itself, the others' in `folds/K/`. Only the
    chief reads or writes there, so workers need not share a disk.
    """
    from training.board import Board
    from training.fit import CHECKPOINT, fit

    results = [folder / "folds" / str(number) for number in range(len(splits))]
    finished = together(strategy, lambda: [(r / _PREDICTIONS).exists() for r in results])[0]
    for number, (split, result) in enumerate(zip(splits, results, strict=True)):
        if finished[number]:
            continue
        sizes = (len(split.train), len(split.validation), len(split.test))
        logger.info("Fold %d: %d training, %d validation and %d test documents.", number, *sizes)
        home = result if number else folder
        fitted = fit(settings, dataset, split, home if is_chief(strategy) else None, strategy, xla)
        if is_chief(strategy):
            model = fitted.model
            scores = compute_metrics(fitted.outcomes, dataset.labels)
            model.info = replace(model.info, card={"scores": scores, **model.info.card})
            model.save(home / "model")
            board = Board(home / "tensorboard")
            board.scores("test", scores, settings.epochs)
            board.flush()
            if fitted.before:
                write_outcomes(result / _BEFORE, fitted.before)
            # Last, because it marks the fold as done.
            write_outcomes(result / _PREDICTIONS, [{**o, "fold": number} for o in fitted.outcomes])
            (home / CHECKPOINT).unlink(missing_ok=True)
    # A worker that left while the chief still scores would count as lost.
    together(strategy, lambda: None)
    if not is_chief(strategy):
        return None

    folds = [read_outcomes(result / _PREDICTIONS) for result in results]
    metrics = pooled_metrics(folds, dataset.labels)
    if before := [o for r in results if (r / _BEFORE).exists() for o in read_outcomes(r / _BEFORE)]:
        metrics["before"] = compute_metrics(before, dataset.labels)
    write_outcomes(folder / _PREDICTIONS, [outcome for fold in folds for outcome in fold])
    write_json(folder / "metrics.json", metrics)
    return metrics


if __name__ == "__main__":
    sys.exit(run_command(main))
