"""The plain mean over a sequence's real positions."""

from sentex_tf.backend import keras, ops, tf


@keras.saving.register_keras_serializable(package="sentex")
class MaskedMean(keras.layers.Layer):
    """Pools as `AttentionPooling` does, with equal weights.

    Takes `inputs` `(batch, length, width)` and `padding_mask` `(batch, length)`. Returns the
    means `(batch, width)` and the weights `(batch, length)`; zeros for a row of padding.
    """

    def call(self, inputs: tf.Tensor, padding_mask: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        real = ops.cast(padding_mask, inputs.dtype)
        weights = real / ops.maximum(ops.sum(real, axis=1, keepdims=True), 1)
        return ops.sum(inputs * weights[..., None], axis=1), weights

    def compute_output_shape(self, inputs_shape: tuple) -> tuple[tuple, tuple]:
        batch, length, width = inputs_shape
        return (batch, width), (batch, length)
