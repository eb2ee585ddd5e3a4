"""A bidirectional LSTM over padded sequences."""

from typing import Any

from sentex_tf.backend import keras, ops, tf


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
        # A graph traced with cuDNN has no CPU kernel, so its export would only run on a GPU.
        lstm = keras.layers.LSTM(
            units, return_sequences=True, use_cudnn=False, dtype=self.dtype_policy, name="lstm"
        )
        self.rnn = keras.layers.Bidirectional(lstm, dtype=self.dtype_policy, name="rnn")

    def build(self, inputs_shape: tuple) -> None:
        self.rnn.build(inputs_shape)

    def call(self, inputs: tf.Tensor, padding_mask: tf.Tensor) -> tf.Tensor:
        states = self.rnn(inputs, mask=padding_mask)
        return states * ops.cast(padding_mask, states.dtype)[..., None]

    def compute_output_shape(self, inputs_shape: tuple) -> tuple:
        return (*inputs_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
