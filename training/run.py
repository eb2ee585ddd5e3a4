"""`python -m training.run`: train a model, score it and save it."""

import hashlib
import logging
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentex_tf.commands import run_command
from sentex_tf.errors import require
from sentex_tf.files import write_json
from training.arguments import build_parser, chosen_settings
from training.datasets import Dataset, Split, load_dataset, split_dataset
from training.describe import count_seen, describe_model
from training.metrics import (
    compute_metrics,
    format_metrics,
    pooled_metrics,
    read_outcomes,
    write_outcomes,
)
from training.run_folder import check_folder, default_folder, write_config
from training.settings import Settings, preset_settings

if TYPE_CHECKING:
    from sentex_tf.backend import tf

logger = logging.getLogger("training.run")

_PREDICTIONS, _BEFORE = "predictions.jsonl", "predictions-before.jsonl"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    for module in ("sklearn", "tensorboard"):
        require(module, "train")
    dataset = load_dataset(arguments.dataset, arguments.five_labels)
    dataset = replace(dataset, documents=dataset.documents[: arguments.max_documents])
    if arguments.folds:
        # Cross-validation leaves a source's own test set alone and rotates through the rest.
        dataset = replace(dataset, test=())
    splits = [split_dataset(dataset, k, arguments.folds or 5) for k in range(arguments.folds or 1)]

    from sentex_tf.backend import tf
    from training.strategies import has_accelerator, is_chief

    strategy = tf.distribute.get_strategy()
    preset, reason = arguments.preset, ""
    if preset is None:
        preset = "paper" if has_accelerator() and not arguments.init else "cpu"
        reason = (
            " (the default with --init)" if arguments.init else " (the default on this machine)"
        )
    settings = preset_settings(preset, dataset, **chosen_settings(arguments))
    folder = arguments.output or default_folder(dataset.name, arguments.resume)
    config = {"dataset": dataset.name, "data_hash": _hash(dataset), "folds": arguments.folds}
    config |= asdict(settings)
    if is_chief(strategy):
        check_folder(folder, config, arguments.resume)
    info = describe_model(settings, dataset)
    logger.info(
        "Preset %s%s: %s on %s, %s tuning, %d epoch(s). Writing to %s.",
        *(preset, reason, settings.architecture, info.encoder.hub_id or info.encoder.folder),
        *(settings.tuning, settings.epochs, folder),
    )
    if seen := sum(count_seen(info.card, split.test) for split in splits):
        logger.warning(
            "%s was trained on %d of the test documents, so the scores will be too high.",
            *(settings.init, seen),
        )
    if is_chief(strategy):
        write_config(folder, config)
    metrics = run(settings, dataset, splits, folder, strategy)
    if metrics:
        print(format_metrics(metrics))
        logger.info("Try it: sentex extract --model %s PAPER", folder / "model")
    return 0


def run(
    settings: Settings,
    dataset: Dataset,
    splits: Sequence[Split],
    folder: Path,
    strategy: "tf.distribute.Strategy",
    xla: bool = False,
) -> dict[str, Any] | None:
    """Train on each split that has no result in `folder` yet; the chief returns the metrics.

    The first split's model and log are in `folder` itself, the others' in `folds/K/`.
    """
    from training.fit import CHECKPOINT, fit
    from training.strategies import is_chief

    results = [folder / "folds" / str(number) for number in range(len(splits))]
    for number, (split, result) in enumerate(zip(splits, results, strict=True)):
        if (result / _PREDICTIONS).exists():
            continue
        sizes = (len(split.train), len(split.validation), len(split.test))
        logger.info("Fold %d: %d training, %d validation and %d test documents.", number, *sizes)
        home = result if number else folder
        fitted = fit(settings, dataset, split, home, strategy, xla)
        if is_chief(strategy):
            model = fitted.model
            scores = compute_metrics(fitted.outcomes, dataset.labels)
            model.info = replace(model.info, card={"scores": scores, **model.info.card})
            model.save(home / "model")
            if fitted.before:
                write_outcomes(result / _BEFORE, fitted.before)
            # Last, because it marks the fold as done.
            write_outcomes(result / _PREDICTIONS, [{**o, "fold": number} for o in fitted.outcomes])
            (home / CHECKPOINT).unlink(missing_ok=True)
    if not is_chief(strategy):
        return None

    folds = [read_outcomes(result / _PREDICTIONS) for result in results]
    metrics = pooled_metrics(folds, dataset.labels)
    if before := [o for r in results if (r / _BEFORE).exists() for o in read_outcomes(r / _BEFORE)]:
        metrics["before"] = compute_metrics(before, dataset.labels)
    write_outcomes(folder / _PREDICTIONS, [outcome for fold in folds for outcome in fold])
    write_json(folder / "metrics.json", metrics)
    return metrics


def _hash(dataset: Dataset) -> str:
    """Tell a file that was edited between a run's start and its resumption."""
    gold = [(s.text, s.label, s.discourse) for d in dataset.documents for s in d.sentences]
    return hashlib.sha256(ascii(gold).encode()).hexdigest()[:16]


if __name__ == "__main__":
    sys.exit(run_command(main))
