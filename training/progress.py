"""How far training is: a bar on a terminal, and plain lines anywhere else."""

import logging
import sys
import time
from statistics import fmean

from tqdm import tqdm

logger = logging.getLogger(__name__)

LINE_SECONDS = 30


class StepDisplay:
    """Shows steps from `done` up to `total`, unless it is `silent`. Close it afterwards."""

    def __init__(self, done: int, total: int, epochs: int, silent: bool = False) -> None:
        self._done, self._total, self._epochs = done, total, epochs
        self._lines = not silent and not sys.stderr.isatty()
        self._bar = tqdm(
            total=total,
            initial=done,
            unit="step",
            smoothing=0.02,
            mininterval=0.5,
            leave=False,
            disable=silent or self._lines,
        )
        self._losses: list[float] = []
        self._since: float | None = None

    def advance(self, epoch: int, loss: float) -> None:
        self._done += 1
        self._bar.set_description(f"Epoch {epoch}/{self._epochs}", False)
        self._bar.set_postfix_str(f"loss {loss:.3f}", False)
        self._bar.update()
        if self._lines:
            self._note(epoch, loss)

    def close(self) -> None:
        self._bar.close()

    def _note(self, epoch: int, loss: float) -> None:
        self._losses.append(loss)
        now = time.monotonic()
        left = ""
        # The first step includes tracing, so it says nothing about the pace.
        if self._since is not None and self._done < self._total:
            if now - self._since < LINE_SECONDS:
                return
            seconds = (now - self._since) / len(self._losses) * (self._total - self._done)
            left = f", {tqdm.format_interval(seconds)} left"
        logger.info(
            "Epoch %d/%d, step %d/%d: loss %.3f%s",
            *(epoch, self._epochs, self._done, self._total, fmean(self._losses), left),
        )
        self._losses, self._since = [], now
