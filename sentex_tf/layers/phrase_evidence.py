"""A second opinion on a sentence's label, read off its phrase tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sentex_tf.backend import keras, ops, tf

_LEAST_CHANCE = 1e-4


@keras.saving.register_keras_serializable(package="sentex")
class PhraseEvidence(keras.layers.Layer):
    """Mixes label logits with those that follow from which kinds of phrase a sentence holds.

    A kind is as likely to be present as its likeliest token is, and kinds are taken to be
    independent. The first and last real positions are the encoder's markers, and do not count.

    Takes `logits` `(batch, labels)`, `tag_logits` `(batch, length, tags)` and `padding_mask`
    `(batch, length)`. Returns `(batch, labels)`.

    Args:
        tag_kinds: `(tags, kinds)`, 1 where a tag marks a phrase of that kind.
        label_kinds: `(labels, kinds)`, 1 where a label means that the sentence has that kind.
        weight: The tags' share of the result, from 0 to 1.
    """

    def __init__(
        self,
        tag_kinds: Sequence[Sequence[int]],
        label_kinds: Sequence[Sequence[int]],
        weight: float = 0.5,
        **kwargs: Any,
    ) -> None:
        # Chances this close to 1 are lost in half precision.
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.tag_kinds = [list(row) for row in tag_kinds]
        self.label_kinds = [list(row) for row in label_kinds]
        self.weight = weight

    def call(
        self,
        logits: tf.Tensor,
        tag_logits: tf.Tensor,
        padding_mask: tf.Tensor,
        training: bool = False,
    ) -> tf.Tensor:
        if training:
            # Labels without phrases would otherwise pull the tags anywhere that suits them.
            tag_logits = ops.stop_gradient(tag_logits)
        real = ops.cast(padding_mask, "int32")
        place, length = ops.cumsum(real, axis=1), ops.sum(real, axis=1, keepdims=True)
        inside = ops.logical_and(ops.less(1, place), ops.less(place, length))
        by_token = ops.matmul(ops.softmax(tag_logits), np.array(self.tag_kinds, "float32"))
        chance = ops.max(ops.where(inside[..., None], by_token, 0.0), axis=1)
        chance = ops.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
        odds = ops.log(chance / (1 - chance))
        evidence = ops.matmul(odds, np.array(self.label_kinds, "float32").T)
        return logits * (1 - self.weight) + evidence * self.weight

    def compute_output_shape(self, logits_shape: tuple) -> tuple:
        return logits_shape

    def get_config(self) -> dict[str, Any]:
        own = {"tag_kinds": self.tag_kinds, "label_kinds": self.label_kinds, "weight": self.weight}
        return {**super().get_config(), **own}
