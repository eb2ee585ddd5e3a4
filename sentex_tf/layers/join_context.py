"""A sentence's neighbours, laid over its own positions."""

from sentex_tf.backend import keras, ops, tf


@keras.saving.register_keras_serializable(package="sentex")
class JoinContext(keras.layers.Layer):
    """Cuts or zero-pads both neighbours to each target's own length, and joins their features.

    Takes `previous` and `following`, each `(batch, any length, width)` and zero at padding, and
    the targets' `padding_mask` `(batch, length)`. Returns `(batch, length, 2 * width)`, zero
    past each target's end.
    """

    def call(self, previous: tf.Tensor, following: tf.Tensor, padding_mask: tf.Tensor) -> tf.Tensor:
        length = tf.shape(padding_mask)[1]

        def fit(vectors: tf.Tensor) -> tf.Tensor:
            cut = vectors[:, :length]
            padded = tf.pad(cut, [[0, 0], [0, length - tf.shape(cut)[1]], [0, 0]])
            return tf.ensure_shape(padded, [None, None, vectors.shape[-1]])

        joined = ops.concatenate([fit(previous), fit(following)], axis=-1)
        return joined * ops.cast(padding_mask, joined.dtype)[..., None]

    def compute_output_shape(
        self, previous_shape: tuple, following_shape: tuple, padding_mask_shape: tuple
    ) -> tuple:
        return (*padding_mask_shape, previous_shape[-1] + following_shape[-1])
