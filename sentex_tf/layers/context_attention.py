"""The context-enhanced transformer block."""

from typing import Any

from sentex_tf.backend import keras, ops, tf


@keras.saving.register_keras_serializable(package="sentex")
class ContextAttention(keras.layers.Layer):
    """A transformer block whose queries come from the context (Zhang and Zhang, 2024, 3.2).

    Keys and values are the target's. The residual adds the target's vectors, where the paper's
    equation 5 writes the projected values. With the target as its own context, this is an
    ordinary self-attention block.

    Takes `target` `(batch, length, width)`, `context` `(batch, length, any width)` and the
    target's `padding_mask` `(batch, length)`. Returns the new vectors `(batch, length, width)`
    and the attention `(batch, heads, context position, target position)`, zero at padded keys.

    Args:
        num_heads: The number of attention heads.
        dropout: The rate on each of the two residual branches.
    """

    def __init__(self, num_heads: int, dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.num_heads = num_heads
        self.dropout = dropout

    def build(self, target_shape: tuple, context_shape: tuple) -> None:
        width = target_shape[-1]
        layers, dtype = keras.layers, self.dtype_policy
        self.attention = layers.MultiHeadAttention(
            self.num_heads,
            key_dim=max(width // self.num_heads, 1),
            output_shape=(width,),
            dtype=dtype,
            name="attention",
        )
        self.attention.build(context_shape, target_shape)
        self.attention_norm = layers.LayerNormalization(
            epsilon=1e-5, dtype=dtype, name="attention_norm"
        )
        self.hidden = layers.Dense(width, "relu", dtype=dtype, name="hidden")
        self.projection = layers.Dense(width, dtype=dtype, name="projection")
        self.output_norm = layers.LayerNormalization(epsilon=1e-5, dtype=dtype, name="output_norm")
        for layer in (self.attention_norm, self.hidden, self.projection, self.output_norm):
            layer.build(target_shape)
        self.drop = layers.Dropout(self.dropout, dtype=dtype, name="drop")

    def call(
        self, target: tf.Tensor, context: tf.Tensor, padding_mask: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        attended, weights = self.attention(
            context,
            target,
            attention_mask=ops.expand_dims(padding_mask, 1),
            return_attention_scores=True,
        )
        vectors = self.attention_norm(target + self.drop(attended, training=training))
        fed = self.projection(self.hidden(vectors))
        return self.output_norm(vectors + self.drop(fed, training=training)), weights

    def compute_output_shape(self, target_shape: tuple) -> tuple[tuple, tuple]:
        batch, length, _ = target_shape
        return target_shape, (batch, self.num_heads, length, length)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_heads": self.num_heads, "dropout": self.dropout}
