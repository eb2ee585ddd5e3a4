"""How the shipped model is trained: its data, its stages and their settings."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sentex_tf.document import DISCOURSE_LABELS, ROLES, Document
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.encoder_files import find_encoder
from sentex_tf.models.folder import DEFAULT_MODEL, ModelInfo, find_model, read_info, weights_path
from training.augmenters.fold import augment_fold
from training.datasets import DISCOURSE, Dataset, Split, drop_overlap, load_dataset, split_dataset
from training.datasets.scirex import FULLTEXT_PAPERS
from training.describe import with_training_data
from training.examples import abstract_stream, placed, sentence_stream
from training.settings import MINILM, Settings

logger = logging.getLogger(__name__)

VERSION = "3"
CONFIG = ModelConfig(discourse_labels=DISCOURSE_LABELS, roles=ROLES, abstract_outputs=True)
# Set after training, so that the labels and the tags stay two opinions.
TAG_WEIGHT = 0.5


@dataclass(frozen=True)
class Stage:
    """One training run over several datasets; `passes` says how often an epoch reads each.

    The settings' augmenter is applied to `abstract` alone.
    """

    settings: Settings
    passes: Mapping[str, float]


# The first two leave out `abstract`, so that cross-validation on it can start from them.
GENERAL = Stage(
    Settings(epochs=1),
    {"fulltext": 1, "samd": 1, "pubmedqa": 1, "cs-combined": 2},
)
BROAD = Stage(
    Settings(epochs=1),
    {"scirex": 0.2, "samd": 1, "pubmedqa": 0.3, "cs-combined": 2},
)
# `abstract` is labelled by a convention of its own, and alone trains the outputs for abstracts.
# A little of the others keeps the shared layers fit for body text and for the roles.
ABSTRACT = Stage(
    Settings(epochs=3, augmenter="fe-dependency"),
    {"abstract": 1, "scirex": 0.012, "samd": 0.025, "cs-combined": 0.1},
)
# Fits the other outputs to the encoder as it now is. No label or tag of an abstract changes.
HEADS = Stage(
    Settings(epochs=1, encoder_rate=0, head_rate=5e-4),
    {"fulltext": 0.5, "samd": 2, "pubmedqa": 0.5, "cs-combined": 3},
)
STAGES = {"general": GENERAL, "broad": BROAD, "abstract": ABSTRACT, "heads": HEADS}


class Recipe:
    """Trains the stages into `folder`. What is finished there is not done again.

    Args:
        encoder, max_documents: For a quick trial of the recipe.
    """

    def __init__(
        self, folder: Path, encoder: str = MINILM, max_documents: int | None = None
    ) -> None:
        self.folder = folder
        self._encoder = encoder
        self._max_documents = max_documents

    @property
    def description(self) -> dict[str, Any]:
        """What decides the result, to tell a resumed run from a changed one."""
        stages = {
            f"{name} {key}": value
            for name, stage in STAGES.items()
            for key, value in {**asdict(stage.settings), "passes": stage.passes}.items()
        }
        trial = {"encoder": self._encoder, "max_documents": self._max_documents}
        return {**trial, "tag_weight": TAG_WEIGHT, **stages}

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        """All that the stages read. Here `scirex` is only the papers that `fulltext` lacks."""
        names = dict.fromkeys(name for stage in STAGES.values() for name in stage.passes)
        datasets = {}
        for name in names:
            dataset = load_dataset(name)
            documents = dataset.documents[FULLTEXT_PAPERS if name == "scirex" else 0 :]
            datasets[name] = replace(dataset, documents=documents[: self._max_documents])
        return datasets

    @cached_property
    def splits(self) -> dict[str, Split]:
        """The datasets, other than `abstract`, that the model is scored on."""
        return {name: split_dataset(self.datasets[name]) for name in GENERAL.passes}

    @cached_property
    def training_documents(self) -> dict[str, tuple[Document, ...]]:
        """The datasets other than `abstract`, without any text that a test set has."""
        held_out = [d for split in self.splits.values() for d in split.validation + split.test]
        held_out += self.datasets["abstract"].documents + load_dataset("csabstruct").test
        documents = {name: split.train for name, split in self.splits.items()}
        documents["scirex"] = self.datasets["scirex"].documents
        return {name: drop_overlap(some, held_out) for name, some in documents.items()}

    def train(self, name: str, abstracts: Sequence[Document]) -> Path:
        """Run the stages that train the encoder, the last on `abstracts`; return the folder."""
        documents = self.training_documents
        general = self._train_stage("general", GENERAL, documents, None)
        broad = self._train_stage("broad", BROAD, documents, general)
        return self._train_stage(name, ABSTRACT, {**documents, "abstract": abstracts}, broad)

    def refit(self, trained: Path) -> Path:
        """Run the stage of the other outputs on a model from `train`; return the new folder."""
        name = f"{trained.parent.name}-heads"
        return self._train_stage(name, HEADS, self.training_documents, trained)

    def _train_stage(
        self,
        name: str,
        stage: Stage,
        documents: Mapping[str, Sequence[Document]],
        init: Path | None,
    ) -> Path:
        from training.fit import CHECKPOINT, starting_model
        from training.refit import keeping_abstracts
        from training.trainer import Trainer

        folder = self.folder / name
        if weights_path(folder / "model").exists():
            return folder / "model"
        logger.info("Training %s.", folder)
        settings = replace(stage.settings, init=str(init) if init else None)
        card = read_info(find_model(init)).card if init else {}
        recipe = {"settings": asdict(stage.settings), "passes": stage.passes}
        card["stages"] = [*card.get("stages", ()), recipe]
        streams = []
        for source, passes in stage.passes.items():
            if all(entry["dataset"] != source for entry in card.get("trained_on", ())):
                card = with_training_data(card, source, documents[source])
            if self.datasets[source].task == DISCOURSE:
                streams.append(abstract_stream(documents[source], passes))
                continue
            variants = None
            if source == "abstract":
                split = Split(tuple(documents[source]), (), ())
                variants = augment_fold(settings, self.datasets[source], split).variants
            stream = sentence_stream(documents[source], settings.window, True, variants, passes)
            # The abstracts of full texts are labelled like their bodies.
            streams.append(stream if source == "abstract" else placed(stream, in_abstract=False))
        info = ModelInfo(CONFIG, find_encoder(self._encoder), DEFAULT_MODEL, VERSION, card)
        model = starting_model(info, settings)
        with nullcontext() if settings.encoder_rate else keeping_abstracts(model):
            Trainer(model, streams, settings).fit(folder / CHECKPOINT)
        model.save(folder / "model")
        (folder / CHECKPOINT).unlink()
        return folder / "model"
