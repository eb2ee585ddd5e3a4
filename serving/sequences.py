"""Sequences of unequal length inside a graph, and a loop over them in batches of like length."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sentex_tf.backend import tf

# As in `sentex_tf.engines.batching`: a batch ends where over a tenth of it would be padding.
_REAL_TENTHS = 9
_SMALL_BATCH = 256


@dataclass(frozen=True)
class Sequences:
    """Views into one tensor, so that repeating or reordering sequences copies no vector.

    Attributes:
        values: `(total, ...)`.
        starts, lengths: `(count,)`, the part of `values` that each sequence is.
    """

    values: tf.Tensor
    starts: tf.Tensor
    lengths: tf.Tensor

    @classmethod
    def end_to_end(cls, values: tf.Tensor, lengths: tf.Tensor) -> "Sequences":
        return cls(values, tf.cumsum(lengths, exclusive=True), lengths)

    def take(self, indexes: tf.Tensor) -> "Sequences":
        starts, lengths = tf.gather(self.starts, indexes), tf.gather(self.lengths, indexes)
        return Sequences(self.values, starts, lengths)

    def cut(self, lengths: tf.Tensor) -> "Sequences":
        return replace(self, lengths=tf.minimum(self.lengths, lengths))

    def where(self, chosen: tf.Tensor, other: "Sequences") -> "Sequences":
        """Return these sequences where `chosen` `(count,)` holds, and else those of `other`."""
        return Sequences(
            tf.concat([self.values, other.values], axis=0),
            tf.where(chosen, self.starts, other.starts + tf.shape(self.values)[0]),
            tf.where(chosen, self.lengths, other.lengths),
        )

    def firsts(self) -> tf.Tensor:
        """Return each sequence's first value, `(count, ...)`."""
        return tf.gather(self.values, self.starts)

    def padded(self) -> tuple[tf.Tensor, tf.Tensor]:
        """Return `(count, longest, ...)`, zero at padding, and the mask `(count, longest)`."""
        mask = tf.sequence_mask(self.lengths)
        places = self.starts[:, None] + tf.range(tf.shape(mask)[1])
        values = tf.gather(self.values, tf.where(mask, places, 0))
        wide = mask[(..., *[None] * (self.values.shape.rank - 1))]
        return values * tf.cast(wide, values.dtype), mask


def map_by_length(
    run: Callable[[tf.Tensor], dict[str, tf.Tensor]],
    lengths: tf.Tensor,
    batch_tokens: int,
    per_sequence: tuple[str, ...] = (),
) -> dict[str, Sequences]:
    """Call `run` on batches of indexes into `lengths` `(count,)`, and join its results in order.

    `run` returns padded values `(batch, longest, ...)`, except under the names in
    `per_sequence`: those are `(batch, ...)`, and become sequences of length one.
    """
    order = tf.argsort(lengths, stable=True)
    ascending = tf.gather(lengths, order)

    def unpadded(batch: tf.Tensor) -> dict[str, tf.Tensor]:
        real = tf.where(tf.sequence_mask(tf.gather(lengths, batch)))
        return {
            name: values if name in per_sequence else tf.gather_nd(values, real)
            for name, values in run(batch).items()
        }

    # Traced before the loop, which has to know the types of what it collects.
    step = tf.function(unpadded, autograph=False).get_concrete_function(
        tf.TensorSpec([None], tf.int32)
    )
    empty = {
        name: tf.TensorArray(
            spec.dtype, 0, dynamic_size=True, infer_shape=False, element_shape=spec.shape
        )
        for name, spec in step.structured_outputs.items()
    }

    def body(start: tf.Tensor, turn: tf.Tensor, parts: dict[str, tf.TensorArray]) -> tuple:
        end = start + _batch_size(ascending[start:], batch_tokens)
        results = step(order[start:end])
        return end, turn + 1, {name: parts[name].write(turn, results[name]) for name in parts}

    # One batch at a time: each already uses every core, and more would only hold more memory.
    _, _, parts = tf.while_loop(
        lambda start, *_: start < tf.size(lengths), body, (0, 0, empty), parallel_iterations=1
    )
    back = tf.math.invert_permutation(order)
    joined = {}
    for name, part in parts.items():
        values = tf.ensure_shape(part.concat(), step.structured_outputs[name].shape)
        sizes = tf.ones_like(ascending) if name in per_sequence else ascending
        joined[name] = Sequences.end_to_end(values, sizes).take(back)
    return joined


def _batch_size(ascending: tf.Tensor, batch_tokens: int) -> tf.Tensor:
    """Return how many of these lengths make the next batch: at least one."""
    padded = tf.range(1, tf.size(ascending) + 1) * ascending
    wasteful = (padded > _SMALL_BATCH) & (10 * tf.cumsum(ascending) < _REAL_TENTHS * padded)
    stops = tf.where((padded > batch_tokens) | wasteful)[:, 0]
    first = tf.reduce_min(tf.concat([tf.cast(stops, tf.int32), [tf.size(ascending)]], 0))
    return tf.maximum(first, 1)
