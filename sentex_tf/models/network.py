"""The whole network: one encoder pass that feeds every head."""

from sentex_tf.backend import keras
from sentex_tf.layers import GatherSequences
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.encoders import Encoder
from sentex_tf.models.heads import (
    Tensors,
    build_abstract_head,
    build_label_head,
    build_sentence_head,
)


class Network(keras.Model):
    """A functional model over a batch in which each distinct sentence stands once.

    Inputs, all int32, with -1 as padding in the indexes:
        token_ids, positions: `(rows, length)`, packed as `Encoder` describes.
        target: `(batch, length)`, where each sentence's tokens lie in the flattened rows.
        previous, next: The same for its neighbours, if the architecture reads them.
        abstracts: `(abstracts, sentences)`, indexes into the batch, with a discourse head.

    Outputs: those of the heads in `sentex_tf.models.heads`. Engines call the parts one after
    another instead, each on batches of similar length.

    Attributes:
        encoder, label_head, sentence_head, abstract_head: The parts; a missing head is None.
    """

    def __init__(self, config: ModelConfig, encoder: Encoder) -> None:
        inputs: Tensors = {}

        def given(name: str) -> keras.KerasTensor:
            inputs[name] = keras.Input((None,), dtype="int32", name=name)
            return inputs[name]

        def gathered(name: str, vectors: keras.KerasTensor, indexes: str) -> Tensors:
            values, mask = GatherSequences(name=f"gather_{name}")(vectors, given(indexes))
            return {name: values, f"{name}_mask": mask}

        tokens = encoder(given("token_ids"), given("positions"))
        target = gathered("target", tokens, "target")
        outputs: Tensors = {}
        label_head = sentence_head = abstract_head = None
        if config.discourse_labels or config.roles:
            sentence_head = build_sentence_head(config, encoder.width)
            outputs |= sentence_head(target)
        if config.discourse_labels:
            abstract_head = build_abstract_head(config, outputs["sentence"].shape[-1])
            outputs |= abstract_head(gathered("sentences", outputs["sentence"], "abstracts"))
        if config.labels:
            label_head = build_label_head(config, encoder.width)
            sequences = dict(target)
            for side in ("previous", "next") if config.uses_context else ():
                sequences |= gathered(side, tokens, side)
            outputs |= label_head(sequences)

        super().__init__(inputs, outputs, name="sentex")
        self.config = config
        self.encoder = encoder
        self.label_head = label_head
        self.sentence_head = sentence_head
        self.abstract_head = abstract_head

    def named_weights(self) -> dict[str, keras.Variable]:
        """Return every variable under the name that it has in a model folder."""
        weights = {f"encoder/{name}": v for name, v in self.encoder.named_weights().items()}
        for head in (self.label_head, self.sentence_head, self.abstract_head):
            if head is not None:
                weights |= {f"{head.name}/{v.path}": v for v in head.weights}
        return weights

    def trained_weights(self) -> dict[str, keras.Variable]:
        """Return the variables that training changes, which are all that a folder stores."""
        return {name: v for name, v in self.named_weights().items() if v.trainable}
