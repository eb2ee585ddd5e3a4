"""The few training flags of commands that train a model only as a means to their end."""

import argparse
from typing import Any

from sentex_tf.models.config import TUNINGS
from training.arguments import at_least
from training.datasets import Dataset
from training.settings import PRESETS, Settings, preset_settings


def add_model_arguments(parser: argparse.ArgumentParser, title: str) -> None:
    parser.add_argument(
        "--seed", type=at_least(0, below=2**31), default=0, metavar="N", help="default: 0"
    )
    add = parser.add_argument_group(title).add_argument
    add("--preset", choices=PRESETS, default="cpu", help="default: cpu")
    add("--encoder", metavar="HUB_ID_OR_DIR", help="BERT or RoBERTa family")
    add("--tuning", choices=TUNINGS, help="what changes in the encoder")
    add("--epochs", type=at_least(1), metavar="N")


def model_settings(arguments: argparse.Namespace, dataset: Dataset, **defaults: Any) -> Settings:
    """Return the preset's settings without augmentation, under `defaults`, under the flags."""
    names = ("encoder", "tuning", "epochs", "seed")
    flags = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    return preset_settings(arguments.preset, dataset, **{"augmenter": "none", **defaults, **flags})
