"""A bidirectional LSTM over padded sequences."""

from typing import Any

from sentex_tf.backend import keras, ops, tf

States = tuple[tf.Tensor, tf.Tensor]


@keras.saving.register_keras_serializable(package="sentex")
class BiLSTM(keras.layers.Layer):
    """Reads a sequence in both directions, skipping its padding.

    Takes `inputs` `(batch, length, width)` and `padding_mask` `(batch, length)`. Returns
    `(batch, length, 2 * units)`, zero at padding.

    Args:
        units: The size of the state in each direction.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        # Keras's layer only holds the weights. Its own loop multiplies the inputs step by step,
        # which is slower, and a graph traced with its cuDNN kernel would only run on a GPU.
        lstm = keras.layers.LSTM(
            units, return_sequences=True, use_cudnn=False, dtype=self.dtype_policy, name="lstm"
        )
        self.rnn = keras.layers.Bidirectional(lstm, dtype=self.dtype_policy, name="rnn")

    def build(self, inputs_shape: tuple) -> None:
        self.rnn.build(inputs_shape)

    def call(self, inputs: tf.Tensor, padding_mask: tf.Tensor) -> tf.Tensor:
        cells = (self.rnn.forward_layer.cell, self.rnn.backward_layer.cell)
        lengths = tf.reduce_sum(tf.cast(padding_mask, tf.int32), axis=1)

        def reverse(sequences: tf.Tensor) -> tf.Tensor:
            return tf.reverse_sequence(sequences, lengths, seq_axis=0, batch_axis=1)

        by_step = tf.transpose(inputs, [1, 0, 2])
        forward, backward = (ops.matmul(by_step, cell.kernel) + cell.bias for cell in cells)
        recurrent = tf.stack([cell.recurrent_kernel.value for cell in cells])

        def step(state: States, projected: tf.Tensor) -> States:
            hidden, memory = state
            let_in, keep, new, let_out = tf.split(projected + hidden @ recurrent, 4, axis=-1)
            memory = tf.sigmoid(keep) * memory + tf.sigmoid(let_in) * tf.tanh(new)
            return tf.sigmoid(let_out) * tf.tanh(memory), memory

        # Both directions go through one loop, in which the padding comes last for each.
        zeros = tf.zeros([2, tf.shape(inputs)[0], self.units], forward.dtype)
        hidden, _ = tf.scan(step, tf.stack([forward, reverse(backward)], axis=1), (zeros, zeros))
        forward, backward = tf.unstack(hidden, axis=1)
        states = tf.transpose(tf.concat([forward, reverse(backward)], axis=-1), [1, 0, 2])
        return states * ops.cast(padding_mask, states.dtype)[..., None]

    def compute_output_shape(self, inputs_shape: tuple) -> tuple:
        return (*inputs_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
