"""Fitting the outputs for body text again, without changing what abstracts get."""

from collections.abc import Iterator
from contextlib import contextmanager

from sentex_tf.models.model import Model

_OUTPUT_LAYERS = ("labels", "tags")


@contextmanager
def keeping_abstracts(model: Model) -> Iterator[None]:
    """Hold the label head still but for its output layers, while the encoder does not train.

    An abstract's logits are those of body text plus a difference. Afterwards that difference
    takes back whatever the output layers have gained.
    """
    head = model.network.label_head
    assert head is not None
    before = {name: head.get_layer(name).get_weights() for name in _OUTPUT_LAYERS}
    held = [layer for layer in head.layers if layer.name not in before]
    for layer in held:
        layer.trainable = False
    yield
    for layer in held:
        layer.trainable = True
    for name, weights in before.items():
        body, difference = head.get_layer(name), head.get_layer(f"abstract_{name}")
        for own, old, new in zip(difference.weights, weights, body.get_weights(), strict=True):
            own.assign_add(old - new)
