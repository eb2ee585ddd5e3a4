"""From a run's settings to the description of the model that it trains. No TensorFlow."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sentex_tf.document import ROLES, Document
from sentex_tf.errors import ModelError, UsageError
from sentex_tf.models.config import DISCOURSE_ARCHITECTURES, SENTENCE_ARCHITECTURES, ModelConfig
from sentex_tf.models.encoder_files import EncoderFiles, find_encoder
from sentex_tf.models.folder import ModelInfo, find_model, read_info
from training.augmenters.catalogue import open_augmenter
from training.datasets import DATASETS, DISCOURSE, Dataset, fingerprints
from training.settings import MINILM, SCIBERT, Settings

_LABEL_HEAD = ("labels", "phrases", "tag_weight", "abstract_outputs", "abstract_temperature")


def describe_model(settings: Settings, dataset: Dataset) -> ModelInfo:
    """Return the model to train, with its encoder at hand, or say what stands in the way."""
    config = ModelConfig(
        architecture=settings.architecture,
        labels=(),
        phrases=False,
        tuning=settings.tuning,
        adapter_rank=settings.adapter_rank,
        lstm_units=settings.lstm_units,
        dropout=settings.dropout,
        without=settings.without,
    )
    card: dict[str, Any] = {}
    encoder = None
    if settings.init:
        earlier = read_info(find_model(settings.init), settings.encoder)
        encoder = earlier.encoder
        card, old = earlier.card, earlier.config
        # The earlier model's other heads stay, so that it still fills every field of a record.
        config = replace(
            config,
            discourse_labels=old.discourse_labels,
            roles=old.roles,
            attention_heads=old.attention_heads,
            temperature=old.temperature,
        )
        if settings.architecture in SENTENCE_ARCHITECTURES:
            config = replace(config, **{name: getattr(old, name) for name in _LABEL_HEAD})

    if dataset.task != DISCOURSE:
        _require_architecture(settings, dataset, SENTENCE_ARCHITECTURES)
        phrases = config.phrases or (dataset.has_phrases and settings.phrase_weight > 0)
        config = replace(config, labels=dataset.labels, phrases=phrases)
        reviewed = any(s.label_source == "user" for d in dataset.documents for s in d.sentences)
        # Tags that do not learn from the new labels would keep voting for the old ones.
        if reviewed or not (dataset.has_phrases and settings.phrase_weight > 0):
            config = replace(config, tag_weight=0.0)
        # Likewise outputs for abstracts, which the sentences of a table, say, never reach.
        if not any(s.label and s.in_abstract for d in dataset.documents for s in d.sentences):
            config = replace(config, abstract_outputs=False, abstract_temperature=1.0)
    else:
        if not config.labels:
            _require_architecture(settings, dataset, DISCOURSE_ARCHITECTURES)
        config = replace(config, discourse_labels=dataset.labels)
        known = {r for d in dataset.documents for s in d.sentences for r in s.roles or ()}
        # A record has all roles or none, so a new role head needs labels for each.
        if settings.architecture != "hsln" and known.issuperset(ROLES):
            config = replace(config, roles=ROLES)
    if settings.without and settings.architecture not in DISCOURSE_ARCHITECTURES:
        raise UsageError("--without is for the hsln architectures. Leave it out.")
    if "token" in settings.without and settings.architecture != "hsln":
        raise UsageError("--without token is for word vectors. Add --architecture hsln.")
    if settings.architecture == "hsln" and settings.tuning == "adapters":
        remedy = "Start from an hsln model" if settings.init else "Use --tuning frozen or full"
        raise UsageError(f"The word vectors of hsln take no adapters. {remedy}.")
    _check_self_training(settings, dataset)
    if settings.augmenter:
        augmenter = open_augmenter(settings.augmenter, dataset, settings.augmenter_options)
        # Without a test set of its own, any document is scored in one fold or another.
        augmenter.check_held_out(dataset.test or dataset.documents)
    history = {key: value for key, value in card.items() if key in ("trained_on", "fingerprints")}
    return ModelInfo(
        config, encoder or _encoder(settings.encoder or MINILM), name=dataset.name, card=history
    )


def with_training_data(
    card: dict[str, Any], name: str, documents: Sequence[Document]
) -> dict[str, Any]:
    """Return `card` with a dataset added to its history, and one hash for each document."""
    entry = {"dataset": name, "documents": len(documents)}
    hashes = {min(found) for document in documents if (found := fingerprints(document))}
    hashes.update(card.get("fingerprints", "").split())
    history = [*card.get("trained_on", ()), entry]
    return {**card, "trained_on": history, "fingerprints": " ".join(sorted(hashes))}


def count_seen(card: dict[str, Any], documents: Sequence[Document]) -> int:
    """Return how many of `documents` the card's model was trained on."""
    hashes = set(card.get("fingerprints", "").split())
    return sum(not hashes.isdisjoint(fingerprints(document)) for document in documents)


def _check_self_training(settings: Settings, dataset: Dataset) -> None:
    source = settings.self_train
    if source and source not in DATASETS and not Path(source).is_file():
        raise UsageError(f"{source}: no such file or dataset. Name abstracts for --self-train.")
    if not settings.teacher:
        return
    if not source:
        raise UsageError("--teacher labels the abstracts of --self-train. Name those too.")
    teacher = read_info(find_model(settings.teacher)).config
    labels = teacher.discourse_labels if dataset.task == DISCOURSE else teacher.labels
    if set(labels) != set(dataset.labels):
        raise UsageError(
            f"{settings.teacher} does not predict {', '.join(dataset.labels)}. "
            "Name a --teacher that does."
        )


def _require_architecture(settings: Settings, dataset: Dataset, suited: tuple[str, ...]) -> None:
    if settings.architecture not in suited:
        raise UsageError(
            f"{dataset.name} has {dataset.task} labels, which {settings.architecture} does not "
            f"learn. Choose --architecture {' or '.join(suited)}."
        )


def _encoder(name: str) -> EncoderFiles:
    try:
        files = find_encoder(name)
    except ModelError as error:
        if name != SCIBERT:
            raise
        raise ModelError(
            f"{error} Or use --encoder google-bert/bert-base-uncased, or --preset cpu."
        ) from error
    # Reading these now finds a broken folder before any work is done.
    _ = files.config, files.vocabulary, files.weights_path
    return files
