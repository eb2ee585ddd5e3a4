"""BERT with its pretrained masked-language-model head."""

from collections.abc import Sequence

import numpy as np

from sentex_tf.backend import keras
from sentex_tf.errors import ModelError
from sentex_tf.models.backbone import build_backbone, load_checkpoint
from sentex_tf.models.encoder_files import WORD_EMBEDDINGS, EncoderFiles
from sentex_tf.models.encoders import TransformerEncoder
from sentex_tf.models.tokens import encodable, marker_ids

_BATCH = 16
_HEAD = "cls.predictions"

Blanked = tuple[str, Sequence[tuple[int, int]]]


class WordPredictor:
    """Ranks whole words for the blanks of a sentence, all of which are masked at once."""

    def __init__(self, files: EncoderFiles) -> None:
        weights = files.read_weights()
        self._files = files
        pieces = {i: piece for piece, i in files.vocabulary.get_vocab().items() if piece.isalpha()}
        ids = sorted(pieces)
        self._words = [pieces[i] for i in ids]
        try:
            self._mask = files.vocabulary.get_vocab()["[MASK]"]
            self._dense, self._norm = (
                [weights[f"{_HEAD}.transform.{layer}.{part}"] for part in ("weight", "bias")]
                for layer in ("dense", "LayerNorm")
            )
            # The decoder is usually tied to the word vectors, and then not stored.
            self._decoder = weights.get(f"{_HEAD}.decoder.weight", weights[WORD_EMBEDDINGS])[ids]
            self._bias = weights[f"{_HEAD}.bias"][ids]
            backbone = build_backbone(files.config, dropout=0.0)
            load_checkpoint(backbone, weights)
        except (LookupError, ValueError) as error:
            raise ModelError(
                f"{files.hub_id or files.folder} is not a BERT with a masked-LM head ({error} is "
                "missing or unfit). Give --masked-lm one such as google-bert/bert-base-uncased."
            ) from error
        self._encoder = TransformerEncoder(backbone)

    def predict(self, sentences: Sequence[Blanked], count: int) -> list[list[list[str]]]:
        """Return the `count` likeliest words for each blank; none for one past BERT's length."""
        results = []
        for start in range(0, len(sentences), _BATCH):
            rows = [self._token_ids(*sentence) for sentence in sentences[start : start + _BATCH]]
            ids = np.zeros((len(rows), max(map(len, rows))), np.int32)
            positions = np.zeros_like(ids)
            for number, row in enumerate(rows):
                ids[number, : len(row)], positions[number, : len(row)] = row, range(len(row))
            vectors = np.asarray(self._encoder(ids, positions))[ids == self._mask]
            ranked = iter(np.argsort(-self._logits(vectors), kind="stable")[:, :count])
            for row, (_, blanks) in zip(rows, sentences[start:], strict=False):
                found = [
                    [self._words[i] for i in next(ranked)] for _ in range(row.count(self._mask))
                ]
                results.append(found + [[]] * (len(blanks) - len(found)))
        return results

    def _token_ids(self, text: str, blanks: Sequence[tuple[int, int]]) -> list[int]:
        vocabulary = self._files.vocabulary
        edges = [0, *(edge for blank in blanks for edge in blank), len(text)]
        ids = []
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            ids += vocabulary.encode(encodable(text[start:end]), add_special_tokens=False).ids
            ids.append(self._mask)
        first, last = marker_ids(vocabulary)
        return [first, *ids[:-1][: self._files.max_length - 2], last]

    def _logits(self, vectors: np.ndarray) -> np.ndarray:
        """Take `(blanks, width)` to `(blanks, words)`."""
        hidden = np.asarray(keras.activations.gelu(vectors @ self._dense[0].T + self._dense[1]))
        hidden = hidden - hidden.mean(axis=1, keepdims=True)
        hidden /= np.sqrt(hidden.var(axis=1, keepdims=True) + 1e-12)
        return (hidden * self._norm[0] + self._norm[1]) @ self._decoder.T + self._bias
