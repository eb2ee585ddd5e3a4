"""The functional models that read an encoder's token vectors."""

from sentex_tf.backend import keras, ops
from sentex_tf.document import PHRASE_KINDS
from sentex_tf.layers import (
    CRF,
    AttentionPooling,
    BiLSTM,
    ContextAttention,
    JoinContext,
    MaskedMean,
    PhraseEvidence,
)
from sentex_tf.models.config import ABSTRACT_OUTPUTS, DISCOURSE_ARCHITECTURES, TAGS, ModelConfig

Tensors = dict[str, keras.KerasTensor]


def build_label_head(config: ModelConfig, width: int) -> keras.Model:
    """Build one of the five problem/method architectures of Zhang and Zhang.

    Takes `target` `(batch, length, width)` and `target_mask` `(batch, length)`; with context
    also `previous`, `next` and their masks, each of its own length. Vectors are zero at padding.

    Returns `logits` `(batch, labels)` and `pooling` `(batch, length)`; with phrases, `tag_logits`
    `(batch, length, tags)`; if context-enhanced, `context_attention`
    `(batch, heads, length, length)`. With `abstract_outputs`, also `abstract_logits` and
    `abstract_tag_logits`, which the caller takes instead for the sentences of an abstract.
    """
    inputs = _sequence_inputs("target", width)
    if config.uses_context:
        inputs |= _sequence_inputs("previous", width) | _sequence_inputs("next", width)
    vectors, mask = inputs["target"], inputs["target_mask"]
    outputs: Tensors = {}

    if config.architecture in ("context-enhanced", "concat"):
        context = JoinContext(name="join_context")(inputs["previous"], inputs["next"], mask)
        if config.architecture == "concat":
            vectors = ops.concatenate([vectors, context], axis=-1)
        else:
            block = ContextAttention(config.attention_heads, config.dropout, name="context")
            vectors, outputs["context_attention"] = block(vectors, context, mask)

    bilstm = BiLSTM(config.lstm_units, name="bilstm")
    states = bilstm(vectors, mask)
    if config.architecture == "bilstm-trans":
        block = ContextAttention(config.attention_heads, config.dropout, name="self_attention")
        states, _ = block(states, states, mask)
        pool = MaskedMean(name="pooling")
    else:
        pool = AttentionPooling(config.lstm_units, name="pooling")
    sentence, outputs["pooling"] = pool(states, mask)

    if config.architecture == "sequential":
        before, after = (
            pool(bilstm(inputs[side], inputs[f"{side}_mask"]), inputs[f"{side}_mask"])[0]
            for side in ("previous", "next")
        )
        three = ops.stack([before, sentence, after], axis=1)
        present = ops.ones_like(three[:, :, 0], dtype="bool")
        sentence = BiLSTM(config.lstm_units, name="sentence_bilstm")(three, present)[:, 1]

    outputs |= _label_outputs(sentence, states, inputs, config)
    return keras.Model(inputs, outputs, name="label_head")


def _label_outputs(
    sentence: keras.KerasTensor, states: keras.KerasTensor, inputs: Tensors, config: ModelConfig
) -> Tensors:
    """Return the label and tag logits: those of body text, and any that abstracts have."""
    sources = {"logits": (sentence, len(config.labels), "labels")}
    if config.phrases:
        # The encoder's own vectors give the tags' gradient a short way to the encoder.
        both = ops.concatenate([states, inputs["target"]], axis=-1)
        sources["tag_logits"] = both, len(TAGS), "tags"
    outputs = {}
    for output, (vectors, count, name) in sources.items():
        vectors = keras.layers.Dropout(config.dropout, name=f"{name}_dropout")(vectors)
        outputs[output] = keras.layers.Dense(count, dtype="float32", name=name)(vectors)
        if config.abstract_outputs:
            # A difference that starts at zero, so that abstracts start from what body text taught.
            difference = keras.layers.Dense(
                count, kernel_initializer="zeros", dtype="float32", name=f"abstract_{name}"
            )
            outputs[ABSTRACT_OUTPUTS[output]] = outputs[output] + difference(vectors)
    if config.tag_weight:
        evidence = PhraseEvidence(
            [[int(tag.endswith(kind)) for kind in PHRASE_KINDS] for tag in TAGS],
            [[int(label in (kind, "both")) for kind in PHRASE_KINDS] for label in config.labels],
            config.tag_weight,
            name="phrase_evidence",
        )
        for labels, tags in (ABSTRACT_OUTPUTS.keys(), ABSTRACT_OUTPUTS.values()):
            if labels in outputs:
                outputs[labels] = evidence(outputs[labels], outputs[tags], inputs["target_mask"])
    return outputs


def build_sentence_head(config: ModelConfig, width: int) -> keras.Model:
    """Build what sums a sentence up without its neighbours, for discourse and roles.

    Takes `target` `(batch, length, width)` and `target_mask` `(batch, length)`. Returns
    `sentence` `(batch, any width)` and its `pooling` `(batch, length)`; with roles,
    `role_logits` `(batch, roles)`.
    """
    inputs = _sequence_inputs("target", width)
    vectors, mask = inputs["target"], inputs["target_mask"]
    if "sentence" in config.without:
        pool = MaskedMean(name="sentence_pooling")
    else:
        pool = AttentionPooling(config.lstm_units, name="sentence_pooling")
        # Beside a label head, whose BiLSTM already reads every token, attention alone is used.
        if config.architecture in DISCOURSE_ARCHITECTURES:
            vectors = keras.layers.Dropout(config.dropout, name="token_dropout")(vectors)
            vectors = BiLSTM(config.lstm_units, name="token_bilstm")(vectors, mask)
    sentence, weights = pool(vectors, mask)
    outputs = {"sentence": sentence, "pooling": weights}
    if config.roles:
        outputs["role_logits"] = _scores(sentence, len(config.roles), config, "roles")
    return keras.Model(inputs, outputs, name="sentence_head")


def build_abstract_head(config: ModelConfig, width: int) -> keras.Model:
    """Build the upper half of Banerjee et al.'s model: a BiLSTM over an abstract, and a CRF.

    Takes `sentences` `(abstracts, length, width)` and `sentences_mask` `(abstracts, length)`.
    Returns `emissions` `(abstracts, length, labels)` and the chosen labels, `discourse`
    `(abstracts, length)`.
    """
    inputs = _sequence_inputs("sentences", width)
    vectors, mask = inputs["sentences"], inputs["sentences_mask"]
    if "abstract" not in config.without:
        vectors = keras.layers.Dropout(config.dropout, name="sentence_dropout")(vectors)
        vectors = BiLSTM(config.lstm_units, name="abstract_bilstm")(vectors, mask)
    emissions = _scores(vectors, len(config.discourse_labels), config, "discourse")
    if "crf" in config.without:
        chosen = ops.argmax(emissions, axis=-1)
    else:
        chosen = CRF(name="crf")(emissions, mask)
    return keras.Model(inputs, {"emissions": emissions, "discourse": chosen}, name="abstract_head")


def _sequence_inputs(name: str, width: int) -> Tensors:
    dtype = keras.config.dtype_policy().compute_dtype
    return {
        name: keras.Input((None, width), dtype=dtype, name=name),
        f"{name}_mask": keras.Input((None,), dtype="bool", name=f"{name}_mask"),
    }


def _scores(
    vectors: keras.KerasTensor, count: int, config: ModelConfig, name: str
) -> keras.KerasTensor:
    vectors = keras.layers.Dropout(config.dropout, name=f"{name}_dropout")(vectors)
    # Losses need float32 logits under mixed precision.
    return keras.layers.Dense(count, dtype="float32", name=name)(vectors)
