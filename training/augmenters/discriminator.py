"""The sentence-quality discriminator: a `bilstm-att` trained on the training fold alone."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sentex_tf.citations import mask_citations
from sentex_tf.document import Document
from sentex_tf.engines import Engine, Row
from sentex_tf.files import atomic_path, cache_dir
from sentex_tf.models.folder import find_model, weights_path
from sentex_tf.models.weight_files import read_safetensors, write_safetensors
from training.augmenters.options import AugmenterOptions
from training.cache import cached_map, digest, file_digest
from training.datasets import Dataset, Split
from training.describe import describe_model
from training.settings import Settings

if TYPE_CHECKING:
    from sentex_tf.backend import tf

logger = logging.getLogger(__name__)


def documents_digest(documents: Sequence[Document]) -> str:
    """Return a hash of all that training sees of the documents."""
    return digest(
        [
            [(s.text, s.label, [(p.kind, p.start, p.end) for p in s.phrases]) for s in d.sentences]
            for d in documents
        ]
    )


def _without_sections(documents: Sequence[Document]) -> tuple[Document, ...]:
    return tuple(
        replace(d, sentences=tuple(replace(s, section=()) for s in d.sentences)) for d in documents
    )


class Discriminator:
    """Labels sentences. Its weights and its verdicts are cached, whichever augmenter asks.

    Args:
        settings: The run's own, of which it takes the encoder, the tuning and the schedule.
        folder: Where its checkpoint lies while it trains.
    """

    def __init__(
        self,
        settings: Settings,
        dataset: Dataset,
        documents: Sequence[Document],
        folder: Path | None = None,
        strategy: "tf.distribute.Strategy | None" = None,
    ) -> None:
        self._settings = replace(
            settings,
            architecture="bilstm-att",
            # Choosing an epoch would bring in the validation data.
            keep_best=False,
            augmenter=None,
            discriminator="none",
            augmenter_options=AugmenterOptions(),
            max_sentences=None,
            self_train=None,
            teacher=None,
        )
        # It judges a sentence by its text alone, so it learns no outputs for abstracts.
        self._dataset = replace(dataset, documents=_without_sections(dataset.documents))
        self._documents = _without_sections(documents)
        self._folder = folder
        self._strategy = strategy
        self._info = describe_model(self._settings, self._dataset)
        encoder = self._info.encoder
        # By content, since a folder can be retrained under the same name.
        sources = [encoder.revision or encoder.config, encoder.hub_id]
        if settings.init:
            sources.append(file_digest(weights_path(find_model(settings.init))))
        if not encoder.revision and not (settings.init and settings.tuning == "full"):
            sources.append(file_digest(encoder.weights_path))
        ignored = ("preset", "encoder", "init", "augmenter_options")
        recipe = {k: v for k, v in asdict(self._settings).items() if k not in ignored}
        self._key = digest(recipe, asdict(self._info.config), sources, documents_digest(documents))

    def labels(self, texts: Sequence[str]) -> list[str]:
        return cached_map("verdicts", self._key, texts, self._predict)

    def _predict(self, texts: list[str]) -> list[str]:
        predictions = self._engine.predict([Row(mask_citations(text).text) for text in texts])
        scores = [prediction.scores or {} for prediction in predictions]
        return [max(each, key=each.__getitem__) for each in scores]

    @cached_property
    def _engine(self) -> Engine:
        from training.fit import fit, starting_model
        from training.frozen import training_engine

        path = cache_dir("discriminators") / f"{self._key}.safetensors"
        if path.is_file():
            logger.info("The discriminator for this fold is in the cache.")
            model = starting_model(self._info, self._settings)
            model.set_weights(read_safetensors(path))
            return training_engine(model)
        logger.info("Training the discriminator, a bilstm-att, on the training fold.")
        split = Split(self._documents, (), ())
        model = fit(self._settings, self._dataset, split, self._folder, self._strategy).model
        with atomic_path(path) as draft:
            write_safetensors(draft, model.get_weights())
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        return training_engine(model)
