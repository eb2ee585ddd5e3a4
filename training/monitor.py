"""Watches a run: validation scores after each epoch, and the TensorBoard log."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from sentex_tf.document import Document
from sentex_tf.engines.local import LocalEngine
from training.attention_views import context_figure, passage_rows, pooling_figure, read_attention
from training.board import Board
from training.datasets import DISCOURSE, Dataset
from training.metrics import compute_metrics, predict_outcomes
from training.settings import Settings

logger = logging.getLogger(__name__)

# The same in every run, so that runs can be compared: a problem, a method and a result.
PROBE = (
    "However, parsing long sentences remains slow and inaccurate.",
    "We propose a graph network that prunes unlikely arcs.",
    "Our results show that accuracy improves by two points.",
)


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
        self._board = Board(folder) if folder else None
        if self._board:
            self._board.hyperparameters({"dataset": dataset.name, **asdict(settings)})

    def after_step(self, step: int, losses: dict[str, float]) -> None:
        if self._board:
            self._board.scalars({f"loss/{name}": value for name, value in losses.items()}, step)

    def after_epoch(self, epoch: int) -> float | None:
        score = self._validate(epoch)
        if self._board:
            self._log_attention(self._board, epoch)
            self._board.flush()
        return score

    def _validate(self, epoch: int) -> float | None:
        dataset = self._dataset
        outcomes = predict_outcomes(self._engine, self._validation, dataset.task)
        if not outcomes:
            return None
        metrics = compute_metrics(outcomes, dataset.labels)
        logger.info(
            "Epoch %d: validation accuracy %.3f, macro F1 %.3f",
            *(epoch, metrics["accuracy"], metrics["macro_f1"]),
        )
        if self._board:
            self._board.scores("validation", metrics, epoch)
        return float(metrics["accuracy" if dataset.task == DISCOURSE else "macro_f1"])

    def _log_attention(self, board: Board, epoch: int) -> None:
        for number, view in enumerate(read_attention(self._engine, passage_rows(PROBE)), 1):
            board.figure(f"pooling/sentence_{number}", pooling_figure({"": view}), epoch)
            if maps := context_figure(view):
                board.figure(f"context/sentence_{number}", maps, epoch)
