"""How the shipped model is trained: its data, its two stages and their settings."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sentex_tf.document import DISCOURSE_LABELS, ROLES, Document
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.encoder_files import find_encoder
from sentex_tf.models.folder import DEFAULT_MODEL, ModelInfo, find_model, read_info, weights_path
from training.datasets import DISCOURSE, Dataset, Split, drop_overlap, load_dataset, split_dataset
from training.describe import with_training_data
from training.examples import abstract_stream, sentence_stream
from training.settings import MINILM, Settings

logger = logging.getLogger(__name__)

VERSION = "1"
CONFIG = ModelConfig(discourse_labels=DISCOURSE_LABELS, roles=ROLES)


@dataclass(frozen=True)
class Stage:
    """One training run over several datasets; `passes` says how often an epoch reads each."""

    settings: Settings
    passes: Mapping[str, float]


# Everything but `abstract`, so that cross-validation on it can start from this stage.
GENERAL = Stage(
    Settings(epochs=1),
    {"fulltext": 1, "samd": 1, "pubmedqa": 1, "cs-combined": 2},
)
# Small shares of the other datasets keep the shared adapters from forgetting them.
ABSTRACT = Stage(
    Settings(epochs=4),
    {"abstract": 1, "fulltext": 0.03, "samd": 0.025, "pubmedqa": 0.04, "cs-combined": 0.25},
)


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
            for name, stage in (("general", GENERAL), ("abstract", ABSTRACT))
            for key, value in {**asdict(stage.settings), "passes": stage.passes}.items()
        }
        return {"encoder": self._encoder, "max_documents": self._max_documents, **stages}

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        loaded = (load_dataset(name) for name in ABSTRACT.passes)
        return {d.name: replace(d, documents=d.documents[: self._max_documents]) for d in loaded}

    @cached_property
    def splits(self) -> dict[str, Split]:
        """The datasets other than `abstract`, with no training text that any test set has."""
        splits = {name: split_dataset(self.datasets[name]) for name in GENERAL.passes}
        held_out = [d for split in splits.values() for d in split.validation + split.test]
        held_out += self.datasets["abstract"].documents + load_dataset("csabstruct").test
        return {n: replace(s, train=drop_overlap(s.train, held_out)) for n, s in splits.items()}

    def train(self, name: str, abstracts: Sequence[Document]) -> Path:
        """Run both stages, the second on `abstracts`; return the model's folder."""
        documents = {dataset: split.train for dataset, split in self.splits.items()}
        general = self._train_stage("general", GENERAL, documents, None)
        return self._train_stage(name, ABSTRACT, {**documents, "abstract": abstracts}, general)

    def _train_stage(
        self,
        name: str,
        stage: Stage,
        documents: Mapping[str, Sequence[Document]],
        init: Path | None,
    ) -> Path:
        from training.fit import CHECKPOINT, starting_model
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
            else:
                window = settings.window
                streams.append(sentence_stream(documents[source], window, True, passes=passes))
        info = ModelInfo(CONFIG, find_encoder(self._encoder), DEFAULT_MODEL, VERSION, card)
        model = starting_model(info, settings)
        Trainer(model, streams, settings).fit(folder / CHECKPOINT)
        model.save(folder / "model")
        (folder / CHECKPOINT).unlink()
        return folder / "model"
