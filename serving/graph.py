"""The serving signatures: strings in, and inside what `sentex_tf.engines.local` does in Python."""

from collections.abc import Callable
from dataclasses import dataclass

from sentex_tf.backend import keras, tf
from sentex_tf.document import LABELS
from sentex_tf.engines.wire import FORMAT_VERSION
from sentex_tf.models.config import ABSTRACT_OUTPUTS, END, START
from sentex_tf.models.model import Model
from sentex_tf.models.word_piece import WordPieceTokenizer
from serving.sequences import Sequences, map_by_length

Tensors = dict[str, tf.Tensor]

_TEXTS = [tf.TensorSpec([None], tf.string, name) for name in ("text", "previous", "next")]
_POSITION = tf.TensorSpec([None], tf.int32, "abstract_position")
_PER_SENTENCE = ("logits", "abstract_logits", "role_logits", "sentence")
# Context attention grows with the square of the longest sentence. This many floats are 64 MiB.
_MAX_ATTENTION = 2**24


@dataclass(frozen=True)
class _Encoded:
    """A request's rows: the token vectors of each column, and the targets' word pieces."""

    vectors: dict[str, Sequences]
    pieces: dict[str, Sequences]
    truncated: tf.Tensor


class ServingGraph:
    """Builds the signatures. Every output has one row for each input row, as batching needs.

    Args:
        batch_tokens: The most tokens, padding included, that go through a part at once.
    """

    def __init__(self, model: Model, batch_tokens: int) -> None:
        self._name = model.info.full_name
        self._config = model.info.config
        self._batch_tokens = batch_tokens
        files, network = model.info.encoder, model.network
        tokenizer = WordPieceTokenizer(files.vocabulary, files.max_length)
        self._vocabulary = tokenizer.pieces

        # Each part is traced once, and the signatures share it.
        self._tokenize = _traced(tokenizer.__call__, tf.TensorSpec([None], tf.string))
        ids = tf.TensorSpec([None, None], tf.int32)
        self._encoder = _traced(lambda *inputs: network.encoder(*inputs), ids, ids)
        self._heads = {
            name: _traced_head(head)
            for name in ("label_head", "sentence_head", "abstract_head")
            if (head := getattr(network, name)) is not None
        }

    def signatures(self) -> dict[str, Callable[..., Tensors]]:
        signatures = {
            "annotate": _signature(self._annotate, [*_TEXTS, _POSITION]),
            "attention": _signature(self._attention, _TEXTS),
        }
        if self._config.labels:
            signatures["serving_default"] = _signature(self._classify, _TEXTS)
        return signatures

    def _classify(self, inputs: Tensors) -> Tensors:
        head = self._run_head("label_head", self._encode(inputs).vectors, "logits")
        return self._scores(head["logits"].firsts() / self._config.temperature)

    def _annotate(self, inputs: Tensors) -> Tensors:
        config, encoded = self._config, self._encode(inputs)

        def each_row(value: object) -> tf.Tensor:
            return tf.repeat(tf.constant(value)[None], tf.size(inputs["text"]), axis=0)

        # An answer describes its own model, so a version swap cannot mislabel it.
        outputs = {"model": each_row(self._name), "format_version": each_row(FORMAT_VERSION)}
        outputs |= _piece_outputs(encoded)
        heads: dict[str, Sequences] = {}
        if "sentence_head" in self._heads:
            names = ("sentence", "role_logits", "pooling")
            heads |= self._run_head("sentence_head", _target(encoded), *names)
        if config.labels:
            wanted = (*ABSTRACT_OUTPUTS, *ABSTRACT_OUTPUTS.values(), "pooling")
            heads |= self._run_head("label_head", encoded.vectors, *wanted)
            in_abstract = inputs["abstract_position"] >= 0
            for name, own in ABSTRACT_OUTPUTS.items():
                if own in heads:
                    heads[name] = heads[own].where(in_abstract, heads[name])
            temperatures = [float(config.label_temperature(inside)) for inside in (True, False)]
            logits = heads["logits"].firsts() / tf.where(in_abstract[:, None], *temperatures)
            outputs |= self._scores(logits) | {"known_labels": each_row(config.labels)}
        if "tag_logits" in heads:
            outputs["tags"] = tf.argmax(heads["tag_logits"].padded()[0], -1, output_type=tf.int32)
        if config.roles:
            outputs["roles"] = tf.sigmoid(heads["role_logits"].firsts())
            outputs["role_names"] = each_row(config.roles)
        if config.discourse_labels:
            sentences = heads["sentence"].firsts()
            outputs["discourse"] = self._discourse(sentences, inputs)
        return outputs | {"pooling": heads["pooling"].padded()[0]}

    def _attention(self, inputs: Tensors) -> Tensors:
        config, encoded = self._config, self._encode(inputs)
        ids, mask = encoded.pieces["ids"].padded()
        outputs = _piece_outputs(encoded)
        outputs["pieces"] = tf.where(mask, tf.gather(self._vocabulary, ids), "")
        if not config.labels:
            heads = self._run_head("sentence_head", _target(encoded), "pooling")
        elif config.architecture != "context-enhanced":
            heads = self._run_head("label_head", encoded.vectors, "pooling")
        else:
            rows, longest = tf.unstack(tf.shape(mask, tf.int64))
            fits = rows * config.attention_heads * longest**2 <= _MAX_ATTENTION
            refusal = "The attention maps would be over 64 MiB. Send fewer rows at a time."
            with tf.control_dependencies([tf.Assert(fits, [refusal])]):
                names = ("pooling", "context_attention")
                heads = self._run_head("label_head", encoded.vectors, *names)
            maps, _ = heads["context_attention"].padded()
            outputs["context_attention"] = tf.transpose(maps, [0, 2, 1, 3])
        return outputs | {"pooling": heads["pooling"].padded()[0]}

    def _encode(self, inputs: Tensors) -> _Encoded:
        columns = {"target": inputs["text"]}
        if self._config.uses_context:
            for side, edge in (("previous", START), ("next", END)):
                columns[side] = tf.where(inputs[side] == "", edge, inputs[side])
        distinct, places = tf.unique(tf.concat(list(columns.values()), axis=0))
        indexes = dict(zip(columns, tf.split(places, len(columns)), strict=True))
        tokens = self._tokenize(distinct)
        lengths = tf.cast(tokens["ids"].row_lengths(), tf.int32)
        pieces = {
            name: Sequences.end_to_end(tokens[name].values, lengths)
            for name in ("ids", "starts", "ends")
        }

        def run(batch: tf.Tensor) -> Tensors:
            ids, mask = pieces["ids"].take(batch).padded()
            positions = tf.where(mask, tf.range(tf.shape(mask)[1]), 0)
            return {"vectors": self._encoder(ids, positions)}

        vectors = map_by_length(run, lengths, self._batch_tokens)["vectors"]
        return _Encoded(
            {name: vectors.take(indexes[name]) for name in columns},
            {name: pieces[name].take(indexes["target"]) for name in pieces},
            tf.gather(tokens["truncated"], indexes["target"]),
        )

    def _run_head(
        self, head: str, columns: dict[str, Sequences], *wanted: str
    ) -> dict[str, Sequences]:
        """Return those of the `wanted` outputs that this head has."""
        lengths = next(iter(columns.values())).lengths
        # Only the sequential model reads a neighbour past the target's length.
        if self._config.architecture != "sequential":
            columns = {name: column.cut(lengths) for name, column in columns.items()}

        def run(batch: tf.Tensor) -> Tensors:
            inputs = {}
            for name, column in columns.items():
                inputs[name], inputs[f"{name}_mask"] = column.take(batch).padded()
            outputs = {k: v for k, v in self._heads[head](inputs).items() if k in wanted}
            if "context_attention" in outputs:
                # Each position gets a `(heads, longest)` block, of one size in every batch.
                maps = tf.transpose(outputs["context_attention"], [0, 2, 1, 3])
                missing = tf.reduce_max(lengths) - tf.shape(maps)[3]
                outputs["context_attention"] = tf.pad(maps, [[0, 0], [0, 0], [0, 0], [0, missing]])
            return outputs

        return map_by_length(run, lengths, self._batch_tokens, _PER_SENTENCE)

    def _scores(self, logits: tf.Tensor) -> Tensors:
        """Return `scores` `(batch, 4)` in the order of `LABELS`, and the best `label`."""
        known = self._config.labels
        chances = tf.nn.softmax(logits)
        # A label that the model never learnt takes the added column of zeros.
        columns = [known.index(label) if label in known else len(known) for label in LABELS]
        scores = tf.gather(tf.pad(chances, [[0, 0], [0, 1]]), columns, axis=1)
        return {"scores": scores, "label": tf.gather(LABELS, tf.argmax(scores, axis=1))}

    def _discourse(self, sentences: tf.Tensor, inputs: Tensors) -> tf.Tensor:
        """Return a label `(batch,)` for `sentences` `(batch, width)`; "" outside an abstract."""
        positions = inputs["abstract_position"]
        inside = tf.cast(tf.where(positions >= 0)[:, 0], tf.int32)
        counts = tf.gather(positions, inside)
        # Only the very next position continues an abstract, so another caller's cannot join it.
        begins = counts != tf.concat([[-2], counts], axis=0)[:-1] + 1
        begins |= tf.gather(_stray_copies(inputs), inside)
        starts = tf.cast(tf.where(begins)[:, 0], tf.int32)
        lengths = tf.concat([starts, [tf.size(inside)]], axis=0)[1:] - starts
        abstracts = Sequences(tf.gather(sentences, inside), starts, lengths)
        labels = self._run_head("abstract_head", {"sentences": abstracts}, "discourse")["discourse"]
        chosen = tf.gather(
            labels.values, tf.ragged.range(labels.starts, labels.starts + lengths).values
        )
        spread = tf.scatter_nd(inside[:, None], chosen + 1, tf.shape(positions))
        return tf.gather(("", *self._config.discourse_labels), spread)


def _stray_copies(inputs: Tensors) -> tf.Tensor:
    """Mark `(batch,)` what fills up a batch: a row seen before, away from its predecessor."""
    text, previous = inputs["text"], inputs["previous"]
    keys, places = tf.unique(tf.strings.join([text, previous], "\n"))
    rows = tf.range(tf.size(text))
    first = tf.gather(tf.math.unsorted_segment_min(rows, places, tf.size(keys)), places)
    return (first < rows) & (previous != "") & (previous != tf.concat([[""], text[:-1]], axis=0))


def _target(encoded: _Encoded) -> dict[str, Sequences]:
    return {"target": encoded.vectors["target"]}


def _piece_outputs(encoded: _Encoded) -> Tensors:
    return {
        "length": encoded.pieces["ids"].lengths,
        "starts": encoded.pieces["starts"].padded()[0],
        "ends": encoded.pieces["ends"].padded()[0],
        "truncated": encoded.truncated,
    }


def _traced(function: Callable, *specs: object) -> Callable:
    return tf.function(function, input_signature=specs, autograph=False)


def _traced_head(head: keras.Model) -> Callable[[Tensors], Tensors]:
    specs = {name: tf.TensorSpec(one.shape, one.dtype) for name, one in head.input.items()}
    return _traced(lambda inputs: head(inputs), specs)


def _signature(
    compute: Callable[[Tensors], Tensors], specs: list[tf.TensorSpec]
) -> Callable[..., Tensors]:
    names = [spec.name for spec in specs]

    def serve(*columns: tf.Tensor) -> Tensors:
        rows = tf.size(columns[0])
        even = tf.reduce_all([tf.size(column) == rows for column in columns])
        refusal = f"The inputs differ in length. Give each of {', '.join(names)} one value a row."
        with tf.control_dependencies([tf.Assert(even, [refusal])]):
            # An empty request is computed as one blank row, so that no kernel meets size zero.
            blank = [[0, tf.maximum(1 - rows, 0)]]
            filled = [
                tf.pad(one, blank, constant_values=tf.zeros([], one.dtype)) for one in columns
            ]
        outputs = compute(dict(zip(names, filled, strict=True)))
        return {name: value[:rows] for name, value in outputs.items()}

    return _traced(serve, *specs)
