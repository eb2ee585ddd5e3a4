"""The flags of `training.run`."""

import argparse
import math
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from sentex_tf.models.config import ARCHITECTURES, HSLN_LAYERS, TUNINGS
from training.augmenters.options import add_augmenter_arguments, chosen_options
from training.datasets import DATASETS
from training.settings import PRESETS, Settings


def at_least(minimum: float, kind: type = int, below: float = math.inf) -> Callable[[str], Any]:
    """Return an argparse type for a number in a range."""

    def number(text: str) -> Any:
        if not minimum <= kind(text) < below:
            limit = f" and below {below}" if below < math.inf else ""
            raise argparse.ArgumentTypeError(f"must be at least {minimum}{limit}")
        return kind(text)

    return number


def add_dataset_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dataset",
        required=True,
        metavar="NAME_OR_PATH",
        help=f"a file of your own, or one of: {', '.join(DATASETS)}",
    )
    parser.add_argument(
        "--max-documents", type=at_least(1), metavar="N", help="use only the first N documents"
    )


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m training.run",
        description="Train a model and score it on held-out documents. The dataset decides the "
        "task: problem and method sentences, or abstract discourse.",
    )
    add_dataset_arguments(parser)
    add = parser.add_argument
    add("--preset", choices=PRESETS, help="default: paper with an accelerator, else cpu")
    add("--architecture", choices=ARCHITECTURES)
    add("--encoder", metavar="HUB_ID_OR_DIR", help="BERT or RoBERTa family; for hsln, a GloVe file")
    add("--init", metavar="MODEL", help="start from this model: a folder, or a shipped one's name")
    add("--folds", type=at_least(2), metavar="K", help="cross-validate (default: fold 0 of 5 only)")
    add("--epochs", type=at_least(1), metavar="N")
    add("--seed", type=at_least(0, below=2**31), metavar="N", help="default: 0")
    add("--output", type=Path, metavar="DIR", help="default: a new folder under runs/")
    add("--resume", action="store_true", help="go on with a run that was stopped")

    add = parser.add_argument_group("discourse").add_argument
    add("--five-labels", action="store_true", help="keep PubMed's five labels apart")
    add("--without", action="append", choices=HSLN_LAYERS, help="switch off a layer of hsln")
    add("--self-train", metavar="NAME_OR_PATH", help="label these abstracts and train on them too")
    add("--teacher", metavar="MODEL", help="labels them (default: a model trained without them)")

    add_setting_arguments(parser)
    return parser


def add_setting_arguments(parser: argparse.ArgumentParser) -> None:
    add_augmenter_arguments(parser)
    add = parser.add_argument_group("settings that the preset otherwise chooses").add_argument
    add("--tuning", choices=TUNINGS, help="what changes in the encoder")
    add("--adapter-rank", type=at_least(1), metavar="N")
    add("--lstm-units", type=at_least(1), metavar="N")
    add("--batch-size", type=at_least(1), metavar="N", help="sentences a step, over all devices")
    add("--encoder-rate", type=at_least(0, float), metavar="X", help="peak learning rate")
    add("--head-rate", type=at_least(0, float), metavar="X", help="peak learning rate")
    add("--dropout", type=at_least(0, float, below=1), metavar="X")
    add("--phrase-weight", type=at_least(0, float), metavar="X", help="0: no phrase tagging")
    add("--max-sentences", type=at_least(1), metavar="N", help="train on a sample of N sentences")


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the flags that are fields of `Settings`, other than the preset."""
    chosen = {f.name: getattr(arguments, f.name, None) for f in fields(Settings)}
    chosen["without"] = tuple(chosen["without"]) if chosen["without"] else None
    chosen["augmenter_options"] = chosen_options(arguments)
    del chosen["preset"]
    return chosen
