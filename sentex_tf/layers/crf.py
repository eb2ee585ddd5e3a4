"""A linear-chain conditional random field."""

from typing import Any

from sentex_tf.backend import keras, tf


@keras.saving.register_keras_serializable(package="sentex")
class CRF(keras.layers.Layer):
    """Scores whole label sequences: each position's own score, plus learned transitions.

    Every method takes `emissions` `(batch, length, labels)` and `padding_mask` `(batch, length)`.
    Calling the layer decodes. It computes in float32 under any precision policy, with core
    TensorFlow operations only, so it can be exported.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})

    def build(self, emissions_shape: tuple) -> None:
        labels = emissions_shape[-1]
        # transitions[i, j] scores label j straight after label i.
        self.transitions = self.add_weight((labels, labels), "zeros", name="transitions")
        self.start = self.add_weight((labels,), "zeros", name="start")
        self.end = self.add_weight((labels,), "zeros", name="end")

    def call(self, emissions: tf.Tensor, padding_mask: tf.Tensor) -> tf.Tensor:
        """Return the best sequence (Viterbi), `(batch, length)`, with -1 at padding."""
        best = self._forward(emissions, padding_mask, tf.reduce_max)
        into = tf.transpose(self.transitions)

        def step(following: tf.Tensor, item: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
            scores, real = item
            onward = tf.gather(into, tf.maximum(following, 0))
            onward = tf.where(following[:, None] < 0, tf.convert_to_tensor(self.end), onward)
            return tf.where(real, tf.argmax(scores + onward, -1, output_type=tf.int32), -1)

        past_end = tf.fill(tf.shape(emissions)[:1], -1)
        path = tf.scan(step, (best, tf.transpose(padding_mask)), past_end, reverse=True)
        return tf.transpose(path)

    def log_likelihood(
        self, emissions: tf.Tensor, labels: tf.Tensor, padding_mask: tf.Tensor
    ) -> tf.Tensor:
        """Return the log probability `(batch,)` of `labels` `(batch, length)`.

        A label of -1 is unknown and is summed over. A row of padding gives zero.
        """
        chosen = tf.one_hot(labels, emissions.shape[-1], on_value=True, off_value=False)
        allowed = tf.where(chosen | (labels[..., None] < 0), emissions, -1e4)
        result = self._log_total(allowed, padding_mask) - self._log_total(emissions, padding_mask)
        return tf.where(padding_mask[:, 0], result, 0.0)

    def marginals(self, emissions: tf.Tensor, padding_mask: tf.Tensor) -> tf.Tensor:
        """Return each label's probability at each position, `(batch, length, labels)`."""
        emissions = tf.convert_to_tensor(emissions)
        # The gradient of the log partition function is the forward-backward algorithm.
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(emissions)
            total = self._log_total(emissions, padding_mask)
        return tf.where(padding_mask[..., None], tape.gradient(total, emissions), 0.0)

    def _log_total(self, emissions: tf.Tensor, padding_mask: tf.Tensor) -> tf.Tensor:
        last = self._forward(emissions, padding_mask, tf.reduce_logsumexp)[-1]
        return tf.reduce_logsumexp(last + self.end, axis=-1)

    def _forward(self, emissions: tf.Tensor, padding_mask: tf.Tensor, combine: Any) -> tf.Tensor:
        """Return `(length, batch, labels)`: the paths that end in each label, combined."""
        by_step = tf.transpose(emissions, [1, 0, 2])
        transitions = tf.convert_to_tensor(self.transitions)
        # Step 0 keeps the initial scores, so a sequence of one still gives the loop a turn.
        moves = tf.transpose(padding_mask) & (tf.range(tf.shape(by_step)[0]) > 0)[:, None]

        def step(scores: tf.Tensor, item: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
            emission, move = item
            moved = combine(scores[:, :, None] + transitions, axis=1) + emission
            return tf.where(move[:, None], moved, scores)

        return tf.scan(step, (by_step, moves), by_step[0] + self.start)

    def compute_output_spec(
        self, emissions: keras.KerasTensor, padding_mask: keras.KerasTensor
    ) -> keras.KerasTensor:
        return keras.KerasTensor(emissions.shape[:-1], "int32")
