"""Training steps as a tf.data pipeline of packed, sharded batches."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sentex_tf.backend import tf
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.tagging import spans_to_tags
from sentex_tf.models.tokens import Tokens
from training.datasets import PROBLEM_METHOD
from training.examples import Example, Group
from training.schedule import Step

Batch = dict[str, np.ndarray]

_MIN_ROW = 48
_MATRICES = ("token_ids", "positions", "target", "previous", "next", "abstracts", "tags")


class Batcher:
    """Builds the inputs of `Network` for one replica's share of a step, with the gold.

    Beside the inputs a batch has `labels` `(batch,)`, `tags` `(batch, length)` and `roles`
    `(batch, roles)`, each -1 where there is no loss, and `counts` `(3,)`: how many of each the
    whole step has, so that the replicas' losses add up to the mean over the step. `in_abstract`
    `(batch,)` marks the sentences of abstracts.

    Args:
        tokens: Every text that the steps mention, tokenized.
        vectors: A frozen encoder's output for each text. Batches then carry `vectors`
            `(rows, length, width)` too.
        fixed_shapes: Round each axis up to a power of two, so that XLA compiles few programs.
    """

    def __init__(
        self,
        config: ModelConfig,
        tokens: Mapping[str, Tokens],
        vectors: Mapping[str, np.ndarray] | None = None,
        fixed_shapes: bool = False,
    ) -> None:
        self._config = config
        self._tokens = tokens
        self._vectors = vectors
        self._fixed_shapes = fixed_shapes

    def dataset(
        self, steps: Sequence[Step], context: tf.distribute.InputContext
    ) -> tf.data.Dataset:
        """Return this worker's batches: for each step, one for each of its replicas."""
        replicas = context.num_replicas_in_sync
        local = replicas // context.num_input_pipelines
        own = range(context.input_pipeline_id * local, (context.input_pipeline_id + 1) * local)

        def batches() -> Iterator[Batch]:
            for step in steps:
                shares = self.shares(step, replicas)
                yield from (shares[replica] for replica in own)

        return tf.data.Dataset.from_generator(batches, output_signature=self.spec).prefetch(4)

    @property
    def spec(self) -> dict[str, tf.TensorSpec]:
        spec = {name: tf.TensorSpec((None, None), tf.int32) for name in _MATRICES}
        spec["labels"] = tf.TensorSpec((None,), tf.int32)
        spec["in_abstract"] = tf.TensorSpec((None,), tf.bool)
        spec["roles"] = tf.TensorSpec((None, len(self._config.roles)), tf.float32)
        spec["counts"] = tf.TensorSpec((3,), tf.float32)
        if self._vectors is not None:
            width = next(iter(self._vectors.values())).shape[-1]
            spec["vectors"] = tf.TensorSpec((None, None, width), tf.float32)
        return spec

    def shares(self, step: Step, replicas: int) -> list[Batch]:
        """Deal a step's groups out to the replicas. With fixed shapes, all get the same shapes."""
        dealt = [step.groups[replica::replicas] for replica in range(replicas)]
        shares = [self.batch(step.task, groups) for groups in dealt]
        if self._fixed_shapes and replicas > 1:
            # Indexes count through the flattened rows, so those cannot be widened afterwards.
            width = max(share["token_ids"].shape[1] for share in shares)
            shares = _padded_alike([self.batch(step.task, groups, width) for groups in dealt])
        counts = np.sum([share["counts"] for share in shares], axis=0)
        return [{**share, "counts": counts} for share in shares]

    def batch(self, task: str, groups: Sequence[Group], min_row: int = _MIN_ROW) -> Batch:
        # A replica without work still has to join the step, with a sentence that has no gold.
        groups = groups or [(Example(next(iter(self._tokens))),)]
        examples = [example for group in groups for example in group]
        config = self._config
        columns = {"target": [example.text for example in examples]}
        if task == PROBLEM_METHOD and config.uses_context:
            columns["previous"] = [example.previous for example in examples]
            columns["next"] = [example.next for example in examples]
        batch, places = self._pack({t for column in columns.values() for t in column}, min_row)

        length = max(len(places[text]) for text in columns["target"])
        cut = None if config.architecture == "sequential" else length
        # One length for all keeps the number of compiled programs small.
        padded = batch["token_ids"].shape[1] if self._fixed_shapes else 0
        for name in ("target", "previous", "next"):
            texts = columns.get(name, columns["target"])
            batch[name] = self._matrix([places[text][:cut] for text in texts], padded)
        ends = np.cumsum([len(group) for group in groups])
        batch["abstracts"] = self._matrix(np.split(np.arange(ends[-1]), ends[:-1]))

        names = config.labels if task == PROBLEM_METHOD else config.discourse_labels
        batch["labels"] = np.full(len(batch["target"]), -1, np.int32)
        batch["in_abstract"] = np.zeros(len(batch["target"]), bool)
        batch["tags"] = np.full_like(batch["target"], -1)
        batch["roles"] = np.full((len(batch["target"]), len(config.roles)), -1, np.float32)
        for row, example in enumerate(examples):
            batch["in_abstract"][row] = example.in_abstract
            if example.label in names:
                batch["labels"][row] = names.index(example.label)
            if example.spans is not None:
                tags = spans_to_tags(example.spans, self._tokens[example.text].offsets)
                batch["tags"][row, : len(tags)] = tags
            batch["roles"][row] = [(example.roles or {}).get(role, -1) for role in config.roles]
        counts = [(batch[name] >= 0).sum() for name in ("labels", "tags", "roles")]
        return {**batch, "counts": np.array(counts, np.float32)}

    def _pack(self, texts: set[str], min_row: int) -> tuple[Batch, dict[str, np.ndarray]]:
        """Lay sentences end to end in few rows; return those and each text's flat positions."""
        longest_first = sorted(texts, key=lambda text: (-len(self._tokens[text]), text))
        lengths = [len(self._tokens[text]) for text in longest_first]
        narrowest = max(lengths[0], min_row)
        widths = [self._size(narrowest)] if self._fixed_shapes else range(narrowest, narrowest + 32)
        layouts = {width: _first_fit(lengths, width) for width in widths}
        width = min(layouts, key=lambda width: width * (max(layouts[width]) // width + 1))
        shape = (self._size(max(layouts[width]) // width + 1), width)

        batch = {"token_ids": np.zeros(shape, np.int32), "positions": np.zeros(shape, np.int32)}
        if self._vectors is not None:
            features = self._vectors[longest_first[0]].shape[-1]
            batch["vectors"] = np.zeros((*shape, features), np.float32)
        places = {}
        for text, start, length in zip(longest_first, layouts[width], lengths, strict=True):
            row, column = divmod(start, width)
            where = row, slice(column, column + length)
            batch["token_ids"][where] = self._tokens[text].ids
            batch["positions"][where] = np.arange(length)
            if self._vectors is not None:
                batch["vectors"][where] = self._vectors[text]
            places[text] = np.arange(start, start + length)
        return batch, places

    def _matrix(self, rows: Sequence[np.ndarray], min_length: int = 0) -> np.ndarray:
        shape = (self._size(len(rows)), self._size(max(min_length, *map(len, rows))))
        matrix = np.full(shape, -1, np.int32)
        for target, row in zip(matrix, rows, strict=False):
            target[: len(row)] = row
        return matrix

    def _size(self, size: int) -> int:
        return max(8, 1 << (size - 1).bit_length()) if self._fixed_shapes else size


def _padded_alike(batches: Sequence[Batch]) -> list[Batch]:
    """Pad each array to the largest of its name."""
    padded: list[Batch] = [{} for _ in batches]
    for name in batches[0]:
        shape = np.max([batch[name].shape for batch in batches], axis=0)
        fill = 0 if name in ("token_ids", "positions", "vectors", "in_abstract") else -1
        for batch, result in zip(batches, padded, strict=True):
            missing = [(0, size) for size in shape - batch[name].shape]
            result[name] = np.pad(batch[name], missing, constant_values=fill)
    return padded


def _first_fit(lengths: Sequence[int], width: int) -> list[int]:
    """Return each length's flat start, in the first row of `width` that still has room for it."""
    used: list[int] = []
    starts = []
    for length in lengths:
        row = next((i for i, taken in enumerate(used) if taken + length <= width), len(used))
        if row == len(used):
            used.append(0)
        starts.append(row * width + used[row])
        used[row] += length
    return starts
