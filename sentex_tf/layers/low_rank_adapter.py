"""A trainable low-rank update to a frozen dense layer."""

import math
from typing import Any

from sentex_tf.backend import keras, ops, tf


@keras.saving.register_keras_serializable(package="sentex")
class LowRankAdapter(keras.layers.Layer):
    """Computes a built `Dense` or `EinsumDense` with `down @ up` added to its kernel (LoRA).

    Keras's `enable_lora` forms the summed kernel, so each step pays for the gradient of a full
    matrix. Here the update is a branch of its own, and the frozen kernel gets no gradient.

    Takes `(batch, length, *input features)` and returns what the wrapped layer would.

    Args:
        dense: The layer to adapt.
        rank: The inner size of the update, which starts at zero.
        input_axes: How many of the kernel's leading axes meet the input.
    """

    def __init__(
        self, dense: keras.layers.Layer, rank: int, input_axes: int = 1, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.dense = dense
        self.rank = rank
        self.input_axes = input_axes
        shape = tuple(dense.kernel.shape)
        self._inputs, self._output_shape = math.prod(shape[:input_axes]), shape[input_axes:]
        self.down = self.add_weight((self._inputs, rank), "lecun_uniform", name="down")
        self.up = self.add_weight((rank, math.prod(self._output_shape)), "zeros", name="up")
        self.built = True

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        flat = ops.reshape(inputs, (-1, self._inputs))
        base = ops.matmul(flat, ops.reshape(self.dense.kernel, (self._inputs, -1)))
        base = tf.nn.bias_add(base, ops.reshape(self.dense.bias, (-1,)))
        outputs = self.dense.activation(base + ops.matmul(ops.matmul(flat, self.down), self.up))
        return ops.reshape(outputs, (*ops.shape(inputs)[:2], *self._output_shape))

    def compute_output_shape(self, inputs_shape: tuple) -> tuple:
        return (*inputs_shape[:2], *self._output_shape)

    def get_config(self) -> dict[str, Any]:
        dense = keras.layers.serialize(self.dense)
        own = {"dense": dense, "rank": self.rank, "input_axes": self.input_axes}
        return {**super().get_config(), **own}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "LowRankAdapter":
        return cls(**{**config, "dense": keras.layers.deserialize(config["dense"])})
