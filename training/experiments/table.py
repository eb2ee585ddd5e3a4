"""A table of cells: running what is missing, and summing up what is there."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from sentex_tf.errors import SentexError
from training.datasets import DISCOURSE
from training.experiments.cells import Cell, Grid
from training.experiments.statistics import label_scores, paired_bootstrap, score

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """One line of a table.

    Attributes:
        paper: The paper's figure for it, in percent.
        against: The name of the row that it is tested against.
        series, x: Its curve and its place on it, where the table is plotted over a size.
    """

    name: str
    cell: Cell
    paper: float | None = None
    against: str | None = None
    series: str | None = None
    x: int | None = None


def run_rows(grid: Grid, rows: Sequence[Row], everything: Sequence[Row]) -> int:
    """Run what `rows` still lack; return how many could not be run."""
    needed = [other for row in everything for other in (row.cell.start, row.cell.teacher)]
    failures = 0
    for row in rows:
        try:
            for seed, fold in grid.runs(row.cell):
                if grid.stored(row.cell, seed, fold) is None:
                    grid.run(row.cell, seed, fold, keep_model=row.cell in needed)
        except SentexError as error:
            logger.warning("%s was not run: %s", row.name, error)
            failures += 1
    return failures


def summarize(grid: Grid, rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Return each row's scores, pooled over folds and averaged over seeds, if it is complete."""
    counts = {row.name: _counts(grid, row.cell) for row in rows}
    summaries = []
    for row in rows:
        dataset = grid.dataset(row.cell)
        metric = "accuracy" if dataset.task == DISCOURSE else "macro_f1"
        summary: dict[str, Any] = {"name": row.name, "metric": metric, "paper": row.paper}
        if row.series:
            summary |= {"series": row.series, "x": row.x}
        summaries.append(summary)
        if (by_fold := counts[row.name]) is None:
            continue
        pooled = np.concatenate(by_fold, axis=1).sum(1)
        folds = [float(score(fold.sum(1), metric).mean()) for fold in by_fold]
        by_label = {name: values.mean(0) for name, values in label_scores(pooled).items()}
        summary |= {
            "accuracy": float(score(pooled, "accuracy").mean()),
            "macro_f1": float(score(pooled, "macro_f1").mean()),
            "folds": folds,
            "seeds": score(pooled, metric).tolist(),
            "labels": {
                label: {name: float(values[index]) for name, values in by_label.items()}
                for index, label in enumerate(dataset.labels)
            },
            "confusion_matrix": pooled[0, :, :-1].tolist(),
        }
        if row.against and (other := counts[row.against]) is not None:
            system, baseline = (np.concatenate(folds, axis=1) for folds in (by_fold, other))
            found = paired_bootstrap(system, baseline, metric)
            summary["difference"] = {"against": row.against, **asdict(found)}
    return summaries


def _counts(grid: Grid, cell: Cell) -> list[np.ndarray] | None:
    """Return `(seeds, documents, labels, labels + 1)` for each fold; None if incomplete."""
    folds: dict[int, list[list[np.ndarray]]] = {}
    for seed, fold in grid.runs(cell):
        if (stored := grid.stored(cell, seed, fold)) is None:
            return None
        folds.setdefault(fold, []).append([stored[name] for name in sorted(stored)])
    return [np.array(seeds) for seeds in folds.values()]
