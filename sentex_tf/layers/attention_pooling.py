"""A learned weighted mean over a sequence."""

from typing import Any

from sentex_tf.backend import keras, ops, tf


@keras.saving.register_keras_serializable(package="sentex")
class AttentionPooling(keras.layers.Layer):
    """Feed-forward attention (Raffel and Ellis, 2016).

    Takes `inputs` `(batch, length, width)` and `padding_mask` `(batch, length)`. Returns the
    pooled vectors `(batch, width)` and the weights `(batch, length)`. Padding has weight zero,
    so a row that is all padding pools to zeros.

    Args:
        units: The width of the hidden layer that scores a position.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.hidden = keras.layers.Dense(units, "tanh", dtype=self.dtype_policy, name="hidden")
        self.score = keras.layers.Dense(1, use_bias=False, dtype=self.dtype_policy, name="score")

    def build(self, inputs_shape: tuple) -> None:
        self.hidden.build(inputs_shape)
        self.score.build((*inputs_shape[:-1], self.units))

    def call(self, inputs: tf.Tensor, padding_mask: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        scores = ops.cast(self.score(self.hidden(inputs))[..., 0], "float32")
        weights = ops.softmax(ops.where(padding_mask, scores, -1e9))
        weights = ops.cast(ops.where(padding_mask, weights, 0.0), inputs.dtype)
        return ops.sum(inputs * weights[..., None], axis=1), weights

    def compute_output_shape(self, inputs_shape: tuple) -> tuple[tuple, tuple]:
        batch, length, width = inputs_shape
        return (batch, width), (batch, length)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
