"""BERT's tokenization as TensorFlow operations, so that it can run inside an export."""

from collections.abc import Sequence

import numpy as np
import tokenizers

from sentex_tf.backend import tf
from sentex_tf.models.tokens import MAX_PIECES, Tokens, encodable, marker_ids

# Outside these there are only points that stay as they are, and the two private planes.
_RANGES = ((0, 0xD800), (0xE000, 0x2FA20), (0xE0000, 0xE0200))
_PRIVATE_PLANES, _PRIVATE_POINT = 0xF0000, 0xE000
# It stays as it is, ends no word, and is part of no other character's decomposition.
_SEPARATOR = "0"
# A table takes most of a second to make, and there are only a few kinds of normalization.
_tables: dict[str, tuple[np.ndarray, ...]] = {}


class WordPieceTokenizer:
    """tensorflow-text's WordPiece, behind the reference tokenizer's own way of finding words.

    `FastBertNormalizer` also folds compatibility characters such as "ß", "µ" and "²", which
    the encoders were trained to tell apart, and tensorflow-text has another idea of what is
    punctuation. A table of what the reference does to each code point gives its exact ids, and
    offsets in code points as well.
    """

    def __init__(self, vocabulary: tokenizers.Tokenizer, max_length: int = MAX_PIECES) -> None:
        import tensorflow_text

        ids = vocabulary.get_vocab(with_added_tokens=False)
        names = {index: name for name, index in ids.items()}
        # A vocabulary file that repeats a line leaves a gap in the ids.
        self.pieces = [names.get(index, f"[gap{index}]") for index in range(max(names) + 1)]
        self._longest_word = vocabulary.model.max_input_chars_per_word
        self._splitter = tensorflow_text.FastWordpieceTokenizer(
            self.pieces,
            max_bytes_per_word=4 * self._longest_word,
            token_out_type=tf.int32,
            unknown_token=vocabulary.model.unk_token,
            no_pretokenization=True,
        )
        self._first, self._last = marker_ids(vocabulary)
        self._room = max_length - 2
        rules = repr((vocabulary.normalizer, vocabulary.pre_tokenizer))
        if rules not in _tables:
            _tables[rules] = _character_table(vocabulary)
        self._apart, self._changed, self._replacements = _tables[rules]
        signature = [tf.TensorSpec([None], tf.string)]
        self._traced = tf.function(self, input_signature=signature, autograph=False)

    def __call__(self, texts: tf.Tensor) -> dict[str, tf.RaggedTensor | tf.Tensor]:
        """Tokenize strings `(batch,)`. Bytes that are not UTF-8 are dropped.

        Returns ragged `ids`, `starts` and `ends` `(batch, None)`, as `Tokens` describes them,
        and `truncated` `(batch,)`.
        """
        points = tf.strings.unicode_decode(texts, "UTF-8").with_row_splits_dtype(tf.int32)
        # The last two points of a plane are not private, but non-characters.
        private = (points.values >= _PRIVATE_PLANES) & (points.values % 0x10000 < 0xFFFE)
        points = points.with_values(tf.where(private, _PRIVATE_POINT, points.values))
        place = tf.minimum(tf.searchsorted(self._changed, points.values), len(self._changed) - 1)
        characters = tf.strings.unicode_encode(points.values[:, None], "UTF-8")
        apart = tf.searchsorted(self._apart, points.values, "right") % 2 == 1
        characters = tf.where(
            tf.gather(self._changed, place) == points.values,
            tf.gather(self._replacements, place),
            tf.where(apart, " " + characters + " ", characters),
        )
        normalized = tf.strings.unsorted_segment_join(
            characters, points.value_rowids(), tf.size(texts)
        )
        ids, starts, ends = self._split(normalized)
        truncated = ids.row_lengths() > self._room
        ids, starts, ends = (pieces[:, : self._room] for pieces in (ids, starts, ends))

        byte_ends = tf.cumsum(tf.strings.length(characters))
        text_bytes = tf.cumsum(tf.strings.length(normalized), exclusive=True)
        rows = ids.value_rowids()

        def to_code_points(offsets: tf.RaggedTensor, side: str) -> tf.RaggedTensor:
            at = offsets.values + tf.gather(text_bytes, rows)
            found = tf.searchsorted(byte_ends, at, side) - tf.gather(points.row_starts(), rows)
            return ids.with_values(found)

        def framed(pieces: tf.RaggedTensor, first: int, last: int) -> tf.RaggedTensor:
            column = [tf.size(texts), 1]
            return tf.concat([tf.fill(column, first), pieces, tf.fill(column, last)], axis=1)

        return {
            "ids": framed(ids, self._first, self._last),
            "starts": framed(to_code_points(starts, "right"), 0, 0),
            "ends": framed(to_code_points(ends, "left") + 1, 0, 0),
            "truncated": truncated,
        }

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        if not texts:
            return []
        result = self._traced(tf.constant([encodable(text) for text in texts]))
        cuts = result["ids"].row_splits.numpy()[1:-1]
        ids = np.split(result["ids"].values.numpy(), cuts)
        offsets = np.split(np.stack([result["starts"].values, result["ends"].values], -1), cuts)
        return list(map(Tokens, ids, offsets, result["truncated"].numpy().tolist()))

    def _split(self, texts: tf.Tensor) -> tuple[tf.RaggedTensor, ...]:
        """Return the pieces' ids, and their starts and ends in bytes, each `(batch, None)`."""
        words = tf.strings.split(texts, " ")
        sizes = tf.strings.length(words.values)
        before = tf.cumsum(sizes + 1, exclusive=True)
        word_starts = before - tf.gather(
            before, tf.gather(words.row_starts(), words.value_rowids())
        )
        # The reference's limit is in characters, the splitter's in bytes. A space is unknown too.
        too_long = tf.strings.length(words.values, unit="UTF8_CHAR") > self._longest_word
        ids, starts, ends = self._splitter.tokenize_with_offsets(
            tf.where(too_long, " ", words.values)
        )
        word = ids.value_rowids()
        starts, ends = (tf.cast(offsets.values, tf.int32) for offsets in (starts, ends))
        ends = tf.where(tf.gather(too_long, word), tf.gather(sizes, word), ends)
        shift = tf.gather(word_starts, word)
        splits = tf.gather(ids.row_splits, words.row_splits)
        return tuple(
            tf.RaggedTensor.from_row_splits(values, splits, validate=False)
            for values in (ids.values, starts + shift, ends + shift)
        )


def _character_table(vocabulary: tokenizers.Tokenizer) -> tuple[np.ndarray, ...]:
    """Return what the reference does to each code point, such that words end at spaces only.

    These are the bounds of the ranges that stand apart as words, like punctuation and
    ideographs; the sorted points that change in another way; and what each of those becomes.
    """
    characters = [chr(p) for bounds in _RANGES for p in range(*bounds) if chr(p) != _SEPARATOR]
    text = vocabulary.normalizer.normalize_str(_SEPARATOR.join(["", *characters, ""]))
    words = (word for word, _ in vocabulary.pre_tokenizer.pre_tokenize_str(text))
    results = " ".join(words).split(_SEPARATOR)[1:-1]
    bounds: set[int] = set()
    changes = {}
    for character, result in zip(characters, results, strict=True):
        if result == f" {character} ":
            # The bound between two neighbours cancels out.
            bounds ^= {ord(character), ord(character) + 1}
        elif result != character:
            changes[ord(character)] = result
    points = (np.array(one, np.int32) for one in (sorted(bounds), list(changes)))
    return *points, np.array(list(changes.values()), object)
