"""Watches a run: validation scores after each epoch, and the TensorBoard log."""

import logging
from collections.abc import Sequence
from pathlib import Path

from sentex_tf.backend import tf
from sentex_tf.document import Document
from sentex_tf.engines.local import LocalEngine
from training.datasets import DISCOURSE, Dataset
from training.metrics import compute_metrics, predict_outcomes
from training.settings import Settings

logger = logging.getLogger(__name__)


class RunMonitor:
    """A `training.trainer.Monitor` that logs into `folder`, if there is one."""

    def __init__(
        self,
        folder: Path | None,
        engine: LocalEngine,
        dataset: Dataset,
        validation: Sequence[Document],
        settings: Settings,
    ) -> None:
        self._engine = engine
        self._dataset = dataset
        self._validation = validation
        self._settings = settings
        self._writer = (
            tf.summary.create_file_writer(str(folder))
            if folder
            else tf.summary.create_noop_writer()
        )

    def after_step(self, step: int, losses: dict[str, float]) -> None:
        with self._writer.as_default(step):
            for name, value in losses.items():
                tf.summary.scalar(f"loss/{name}", value)

    def after_epoch(self, epoch: int) -> float | None:
        dataset = self._dataset
        outcomes = predict_outcomes(self._engine, self._validation, dataset.task)
        if not outcomes:
            return None
        metrics = compute_metrics(outcomes, dataset.labels)
        logger.info(
            "Epoch %d: validation accuracy %.3f, macro F1 %.3f",
            *(epoch, metrics["accuracy"], metrics["macro_f1"]),
        )
        with self._writer.as_default(epoch):
            for name in ("accuracy", "macro_f1"):
                tf.summary.scalar(f"validation/{name}", metrics[name])
            for label, scores in metrics["labels"].items():
                tf.summary.scalar(f"validation_f1/{label}", scores["f1"])
        self._writer.flush()
        return float(metrics["accuracy" if dataset.task == DISCOURSE else "macro_f1"])
