"""The losses of one batch, as `training.pipeline.Batcher` lays it out."""

from sentex_tf.backend import keras, tf
from sentex_tf.models.config import ABSTRACT_OUTPUTS
from sentex_tf.models.network import Network
from training.datasets import PROBLEM_METHOD

Tensors = dict[str, tf.Tensor]


class TaskLoss:
    """Runs only the part of a network that one task needs, and scores it.

    Args:
        from_vectors: Start from the batch's cached `vectors` instead of running the encoder.
    """

    def __init__(
        self, network: Network, task: str, phrase_weight: float, from_vectors: bool = False
    ) -> None:
        self._network = network
        self._phrase_weight = phrase_weight
        inputs = {name: network.input[name] for name in ("token_ids", "positions")}
        if from_vectors:
            inputs = {"vectors": network.encoder.output}
        if task == PROBLEM_METHOD:
            indexes = ["target", "previous", "next"]
            outputs = [*ABSTRACT_OUTPUTS, *ABSTRACT_OUTPUTS.values()]
        else:
            indexes, outputs = ["target", "abstracts"], ["emissions", "role_logits"]
        inputs |= {name: network.input[name] for name in indexes if name in network.input}
        self._input_names = list(inputs)
        wanted = {name: value for name, value in network.output.items() if name in outputs}
        self._model = keras.Model(list(inputs.values()), wanted)

    def __call__(self, batch: Tensors) -> Tensors:
        """Return each weighted loss: this replica's share of the mean over the step."""
        outputs = self._model([batch[name] for name in self._input_names], training=True)
        for name, own in ABSTRACT_OUTPUTS.items():
            if own in outputs:
                chosen = batch["in_abstract"][(..., *[None] * (outputs[own].shape.rank - 1))]
                outputs[name] = tf.where(chosen, outputs[own], outputs[name])
        labels, tags, roles = tf.unstack(tf.maximum(batch["counts"], 1.0), num=3)
        losses = {}
        if "logits" in outputs:
            losses["label"] = _cross_entropy(batch["labels"], outputs["logits"]) / labels
        if "tag_logits" in outputs:
            total = _cross_entropy(batch["tags"], outputs["tag_logits"])
            losses["phrase"] = self._phrase_weight * total / tags
        if "emissions" in outputs:
            losses["discourse"] = self._discourse(batch, outputs["emissions"]) / labels
        if "role_logits" in outputs:
            each = tf.nn.sigmoid_cross_entropy_with_logits(batch["roles"], outputs["role_logits"])
            losses["role"] = tf.reduce_sum(tf.where(batch["roles"] >= 0, each, 0.0)) / roles
        return losses

    def _discourse(self, batch: Tensors, emissions: tf.Tensor) -> tf.Tensor:
        mask = batch["abstracts"] >= 0
        gold = tf.where(mask, tf.gather(batch["labels"], tf.maximum(batch["abstracts"], 0)), -1)
        if "crf" in self._network.config.without:
            return _cross_entropy(gold, emissions)
        head = self._network.abstract_head
        assert head is not None
        crf = head.get_layer("crf")
        return -tf.reduce_sum(crf.log_likelihood(emissions, gold, mask))


def _cross_entropy(gold: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    """Sum over the positions whose gold is not -1, for which `one_hot` gives zeros."""
    return -tf.reduce_sum(tf.one_hot(gold, logits.shape[-1]) * tf.nn.log_softmax(logits))
