"""Padded sequences, picked out of vectors that were computed once."""

from sentex_tf.backend import keras, ops, tf


@keras.saving.register_keras_serializable(package="sentex")
class GatherSequences(keras.layers.Layer):
    """Looks up vectors by their flat position.

    Takes `vectors` `(..., width)` and `indexes` `(batch, length)` into their flattened leading
    axes, with -1 for padding. Returns the sequences `(batch, length, width)`, zero at padding,
    and their padding mask `(batch, length)`.
    """

    def call(self, vectors: tf.Tensor, indexes: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        flat = ops.reshape(vectors, (-1, vectors.shape[-1]))
        mask = indexes >= 0
        gathered = tf.gather(flat, ops.maximum(indexes, 0))
        return gathered * ops.cast(mask, gathered.dtype)[..., None], mask

    def compute_output_spec(
        self, vectors: keras.KerasTensor, indexes: keras.KerasTensor
    ) -> tuple[keras.KerasTensor, keras.KerasTensor]:
        return (
            keras.KerasTensor((*indexes.shape, vectors.shape[-1]), self.compute_dtype),
            keras.KerasTensor(indexes.shape, "bool"),
        )
