"""BERT's tokenization as TensorFlow operations, so that it can run inside an export."""

from collections.abc import Sequence

import numpy as np
import tokenizers

from sentex_tf.backend import tf
from sentex_tf.models.tokens import MAX_PIECES, Tokens, encodable, marker_ids

# Past these there are only ideographs that stay as they are, and private or unassigned points.
_RANGES = ((0, 0xD800), (0xE000, 0x20000), (0x2F800, 0x2FA20), (0xE0000, 0xE0200))
_SEPARATOR = "|"


class WordPieceTokenizer:
    """tensorflow-text's WordPiece, behind the reference tokenizer's own normalization.

    `FastBertNormalizer` also folds compatibility characters such as "ß", "µ" and "²", which
    the encoders were trained to tell apart. A table of what the reference does to each code
    point gives its exact ids, and offsets in code points as well.
    """

    def __init__(self, vocabulary: tokenizers.Tokenizer, max_length: int = MAX_PIECES) -> None:
        import tensorflow_text

        ids = vocabulary.get_vocab(with_added_tokens=False)
        names = {index: name for name, index in ids.items()}
        # A vocabulary file that repeats a line leaves a gap in the ids.
        self.pieces = [names.get(index, f"[gap{index}]") for index in range(max(names) + 1)]
        self._splitter = tensorflow_text.FastWordpieceTokenizer(
            self.pieces, token_out_type=tf.int32, unknown_token=vocabulary.model.unk_token
        )
        self._first, self._last = marker_ids(vocabulary)
        self._room = max_length - 2
        self._changed, self._replacements = _normalization_table(vocabulary.normalizer)
        self._traced = tf.function(self, input_signature=[tf.TensorSpec([None], tf.string)])

    def __call__(self, texts: tf.Tensor) -> dict[str, tf.RaggedTensor | tf.Tensor]:
        """Tokenize strings `(batch,)`. Bytes that are not UTF-8 are dropped.

        Returns ragged `ids`, `starts` and `ends` `(batch, None)`, as `Tokens` describes them,
        and `truncated` `(batch,)`.
        """
        points = tf.strings.unicode_decode(texts, "UTF-8").with_row_splits_dtype(tf.int32)
        place = tf.minimum(tf.searchsorted(self._changed, points.values), len(self._changed) - 1)
        characters = tf.where(
            tf.gather(self._changed, place) == points.values,
            tf.gather(self._replacements, place),
            tf.strings.unicode_encode(points.values[:, None], "UTF-8"),
        )
        normalized = tf.strings.unsorted_segment_join(
            characters, points.value_rowids(), tf.size(texts)
        )
        ids, starts, ends = self._splitter.tokenize_with_offsets(normalized)
        truncated = ids.row_lengths() > self._room
        ids, starts, ends = (pieces[:, : self._room] for pieces in (ids, starts, ends))

        byte_ends = tf.cumsum(tf.strings.length(characters))
        text_bytes = tf.cumsum(tf.strings.length(normalized), exclusive=True)
        rows = ids.value_rowids()

        def to_code_points(offsets: tf.RaggedTensor, side: str) -> tf.RaggedTensor:
            at = tf.cast(offsets.values, tf.int32) + tf.gather(text_bytes, rows)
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


def _normalization_table(
    normalizer: tokenizers.normalizers.Normalizer,
) -> tuple[np.ndarray, list[str]]:
    """Return the sorted code points that `normalizer` changes, and what each becomes."""
    characters = [chr(p) for bounds in _RANGES for p in range(*bounds) if chr(p) != _SEPARATOR]
    results = normalizer.normalize_str(_SEPARATOR.join(characters)).split(_SEPARATOR)
    # The splitter sets ideographs apart by itself, so the spaces around them are not needed.
    changes = {
        ord(character): result
        for character, result in zip(characters, results, strict=True)
        if result not in (character, f" {character} ")
    }
    return np.array(list(changes), np.int32), list(changes.values())
