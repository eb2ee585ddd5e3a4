"""The one training loop, for any task and distribution strategy.

It runs steps through `strategy.run`, because Keras 3's `fit` fails with several workers.
"""

import logging
import math
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol

from sentex_tf.backend import keras, tf
from sentex_tf.errors import SentexError, UsageError
from sentex_tf.models.model import Model
from training.checkpoint import Progress, resume, save_checkpoint
from training.cluster import together
from training.examples import Stream
from training.frozen import frozen_vectors, is_cacheable
from training.losses import TaskLoss, Tensors
from training.optimizer import LinearSchedule, SummedAdam
from training.pipeline import Batcher
from training.progress import StepDisplay
from training.schedule import plan_steps
from training.settings import Settings
from training.strategies import is_chief, needs_fixed_shapes

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60


class Monitor(Protocol):
    """Watches a run, on the chief only."""

    def after_step(self, step: int, losses: dict[str, float]) -> None: ...

    def after_epoch(self, epoch: int) -> float | None:
        """Return the model's validation score, if there is one."""


class Trainer:
    """Trains `model`, which was built in the scope of `strategy`, in place.

    Args:
        xla: Compile the forward and backward pass. A TPU compiles the whole step anyway.
    """

    def __init__(
        self,
        model: Model,
        streams: Sequence[Stream],
        settings: Settings,
        strategy: tf.distribute.Strategy | None = None,
        xla: bool = False,
    ) -> None:
        self._model = model
        self._settings = settings
        self._strategy = strategy or tf.distribute.get_strategy()
        self._xla = xla
        examples = [example for stream in streams for group in stream.groups for example in group]
        texts = sorted({text for e in examples for text in (e.text, e.previous, e.next)})
        tokens = dict(zip(texts, model.tokenizer.tokenize(texts), strict=True))
        vectors = frozen_vectors(model, texts) if is_cacheable(model) else None
        fixed_shapes = xla or needs_fixed_shapes(self._strategy)
        self.batcher = Batcher(model.info.config, tokens, vectors, fixed_shapes)
        self.steps = plan_steps(
            streams, settings.epochs, settings.batch_size, settings.seed, lambda t: len(tokens[t])
        )
        self._fingerprint = [len(self.steps), zlib.crc32(ascii(texts).encode())]
        self._variables = model.network.trained_weights()
        with self._strategy.scope():
            self._optimizers = self._build_optimizers()
            self.step_functions = {
                task: self._step_function(
                    TaskLoss(model.network, task, settings.phrase_weight, vectors is not None)
                )
                for task in sorted({stream.task for stream in streams})
            }

    def fit(self, checkpoint: Path | None = None, monitor: Monitor | None = None) -> None:
        """Run every step that is left. With a `checkpoint` path, resume from it and keep it."""
        chief = is_chief(self._strategy)
        if any(f != self._fingerprint for f in together(self._strategy, lambda: self._fingerprint)):
            raise UsageError("The workers have different training sentences. Give all the same.")
        progress = resume(checkpoint, self._state(), self._strategy)
        if progress.step:
            logger.info("Resuming at step %d of %d.", progress.step, len(self.steps))
        left = self.steps[progress.step :]
        batches = self._strategy.distribute_datasets_from_function(
            partial(self.batcher.dataset, left)
        )
        saved_at = time.monotonic()
        display = StepDisplay(progress.step, len(self.steps), self._settings.epochs, not chief)
        with closing(display):
            for step, batch in zip(left, batches, strict=False):
                losses = {k: float(v) for k, v in self.step_functions[step.task](batch).items()}
                progress.step += 1
                if not math.isfinite(sum(losses.values())):
                    raise SentexError(
                        f"The loss is not a number at step {progress.step}. "
                        "Train again with a lower --encoder-rate and --head-rate."
                    )
                display.advance(step.epoch + 1, sum(losses.values()))
                if not chief:
                    continue
                upcoming = self.steps[progress.step : progress.step + 1]
                ends_epoch = not upcoming or upcoming[0].epoch != step.epoch
                if monitor:
                    monitor.after_step(progress.step, losses)
                    if ends_epoch:
                        self._note_score(monitor.after_epoch(step.epoch + 1), progress)
                if checkpoint and (ends_epoch or time.monotonic() - saved_at > CHECKPOINT_SECONDS):
                    save_checkpoint(checkpoint, self._state(), progress)
                    saved_at = time.monotonic()
        self._model.set_weights(progress.best_weights)

    def _note_score(self, score: float | None, progress: Progress) -> None:
        if self._settings.keep_best and score is not None and score > progress.best_score:
            progress.best_score, progress.best_weights = score, self._model.get_weights()

    def _build_optimizers(self) -> list[tuple[keras.optimizers.Optimizer, list[str]]]:
        """Return an optimizer for the encoder and one for the heads, with their variables."""
        settings = self._settings
        warmup = int(settings.warmup * len(self.steps))
        optimizers = []
        for in_encoder, peak in ((True, settings.encoder_rate), (False, settings.head_rate)):
            names = [name for name in self._variables if name.startswith("encoder/") == in_encoder]
            if names:
                schedule = LinearSchedule(peak, warmup, len(self.steps) if settings.decay else 0)
                optimizer = SummedAdam(schedule)
                optimizer.build([self._variables[name] for name in names])
                optimizers.append((optimizer, names))
        return optimizers

    def _step_function(self, task_loss: TaskLoss) -> Callable[[Tensors], Tensors]:
        # An encoder that stays as it is needs no backward pass, which is half of a step.
        sources = {
            name: variable
            for name, variable in self._variables.items()
            if self._settings.encoder_rate or not name.startswith("encoder/")
        }

        def gradients(batch: Tensors) -> tuple[Tensors, Tensors]:
            with tf.GradientTape() as tape:
                losses = task_loss(batch)
                total = tf.add_n(list(losses.values()))
            found = tape.gradient(total, {k: v.value for k, v in sources.items()})
            return losses, {k: tf.convert_to_tensor(g) for k, g in found.items() if g is not None}

        compute = gradients
        if self._xla:
            compute = tf.function(gradients, jit_compile=True, autograph=False)

        def replica_step(batch: Tensors) -> Tensors:
            losses, found = compute(batch)
            if self._strategy.num_replicas_in_sync > 1:
                losses, found = tf.distribute.get_replica_context().all_reduce(
                    "SUM", (losses, found)
                )
            clipped, _ = tf.clip_by_global_norm(list(found.values()), self._settings.clip_norm)
            found = dict(zip(found, clipped, strict=True))
            for optimizer, names in self._optimizers:
                used = [name for name in names if name in found]
                optimizer.apply([found[n] for n in used], [self._variables[n] for n in used])
            return losses

        def step(batch: Tensors) -> Tensors:
            losses = self._strategy.run(replica_step, args=(batch,))
            return self._strategy.experimental_local_results(losses)[0]

        # One trace for all shapes, except on a TPU, which compiles a program for each.
        signature = None
        if not needs_fixed_shapes(self._strategy):
            signature = [
                self._strategy.distribute_datasets_from_function(
                    partial(self.batcher.dataset, [])
                ).element_spec
            ]
        return tf.function(step, input_signature=signature, autograph=False)

    def _state(self) -> dict[str, keras.Variable]:
        """Return every variable that a step changes, by its name in a checkpoint."""
        network = self._model.network
        weights = {id(variable) for variable in network.weights}
        seeds = [variable for variable in network.variables if id(variable) not in weights]
        state = dict(self._variables) | {f"seed/{i}": seed for i, seed in enumerate(seeds)}
        for number, (optimizer, _) in enumerate(self._optimizers):
            state |= {f"optimizer/{number}/{i}": v for i, v in enumerate(optimizer.variables)}
        return state
