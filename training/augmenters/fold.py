"""Augmenting one training fold: make sentences, filter them, and say what was kept."""

import json
import logging
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentex_tf.errors import InputError, UsageError
from sentex_tf.files import write_json
from training.augmenters.augmentation import (
    FORMAT_VERSION,
    Augmentation,
    read_sentences,
    write_sentences,
)
from training.augmenters.base import Augmenter
from training.augmenters.catalogue import open_augmenter
from training.augmenters.discriminator import Discriminator, documents_digest
from training.augmenters.options import DISCRIMINATORS
from training.cache import digest
from training.datasets import Dataset, Split
from training.settings import Settings

if TYPE_CHECKING:
    from sentex_tf.backend import tf

logger = logging.getLogger(__name__)

SENTENCES, REPORT = "augmented.jsonl", "augmentation.json"
_REPORTED_EXPRESSIONS = 10


def augment_fold(
    settings: Settings,
    dataset: Dataset,
    split: Split,
    folder: Path | None = None,
    strategy: "tf.distribute.Strategy | None" = None,
) -> Augmentation:
    """Return what the settings' augmenter adds to `split.train`; nothing if there is none.

    Args:
        folder: Gets the sentences and the report, and gives them back to a resumed run.
    """
    if settings.augmenter is None:
        return Augmentation()
    ids = [document.id for document in split.train]
    key = digest(asdict(settings), ids, documents_digest(split.train))
    if folder and (stored := _stored(folder, key, split)):
        return stored
    augmenter = open_augmenter(
        settings.augmenter, dataset, settings.augmenter_options, settings.seed
    )
    augmenter.check_held_out(split.validation + split.test)
    result = run_augmenter(augmenter, settings, split, folder, strategy)
    if folder and (strategy is None or strategy.extended.should_checkpoint):
        write_sentences(folder / SENTENCES, result.sentences)
        # Last, because it marks the sentences as complete.
        write_json(folder / REPORT, {"format_version": FORMAT_VERSION, "key": key, **result.report})
    return result


def run_augmenter(
    augmenter: Augmenter,
    settings: Settings,
    split: Split,
    folder: Path | None = None,
    strategy: "tf.distribute.Strategy | None" = None,
) -> Augmentation:
    """Augment `split.train`, keep what the settings' discriminator lets through, and log it."""
    rule, dataset = settings.discriminator, augmenter.dataset
    if rule not in DISCRIMINATORS:
        raise UsageError(f"There is no discriminator {rule!r}. Use {', '.join(DISCRIMINATORS)}.")
    kept = made = augmenter.augment(split.train)
    if rule != "none" and made:
        home = folder / "discriminator" if folder else None
        discriminator = Discriminator(settings, dataset, split.train, home, strategy)
        verdicts = discriminator.labels([new.sentence.text for new in made])
        pairs = zip(made, verdicts, strict=True)
        kept = [new for new, label in pairs if (label == new.sentence.label) == (rule == "true")]

    counts = {
        "original": Counter(s.label for document in split.train for s in document.sentences),
        "made": Counter(new.sentence.label for new in made),
        "kept": Counter(new.sentence.label for new in kept),
    }
    report: dict[str, Any] = {
        "augmenter": settings.augmenter,
        "discriminator": rule,
        "labels": {label: {n: c[label] for n, c in counts.items()} for label in dataset.labels},
    }
    if augmenter.expressions:
        report["expressions"] = dict(augmenter.expressions.most_common(_REPORTED_EXPRESSIONS))
    if augmenter.client:
        report["llm"] = dict(augmenter.client.counts)
    each = (f"{x} {counts['kept'][x]} of {counts['made'][x]}" for x in dataset.labels)
    logger.log(
        logging.INFO if kept else logging.WARNING,
        "%s made %d sentences, and discriminator %s kept %d: %s.",
        *(settings.augmenter, len(made), rule, len(kept), ", ".join(each)),
    )
    return Augmentation(kept, report)


def _stored(folder: Path, key: str, split: Split) -> Augmentation | None:
    if not (folder / REPORT).is_file():
        return None
    try:
        report = dict(json.loads((folder / REPORT).read_text(encoding="utf-8")))
        if (report.pop("format_version"), report.pop("key")) != (FORMAT_VERSION, key):
            return None
        return Augmentation(read_sentences(folder / SENTENCES, split.train), report)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{folder}: {REPORT} or {SENTENCES} is damaged ({error}). Delete both and run again."
        ) from error
