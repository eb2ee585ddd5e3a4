"""Tokenized sentences, and the tokenizer that needs no TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import tokenizers

MAX_PIECES = 512


@dataclass(frozen=True, slots=True)
class Tokens:
    """A sentence's word pieces, between the encoder's two marker tokens.

    Attributes:
        ids: `(length,)`.
        offsets: `(length, 2)`, the code points that each piece covers; `(0, 0)` for a marker.
        truncated: Whether pieces were cut off the end.
    """

    ids: np.ndarray
    offsets: np.ndarray
    truncated: bool = False

    def __len__(self) -> int:
        return len(self.ids)


class Tokenizer(Protocol):
    def tokenize(self, texts: Sequence[str]) -> list[Tokens]: ...


def encodable(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold, without moving any offset."""
    return text.encode("utf-8", "replace").decode("utf-8")


def marker_ids(vocabulary: tokenizers.Tokenizer) -> tuple[int, int]:
    """Return the ids that open and close a sentence."""
    names = ("[CLS]", "[SEP]") if is_word_piece(vocabulary) else ("<s>", "</s>")
    first, last = map(vocabulary.token_to_id, names)
    if first is None or last is None:
        raise ValueError(f"it lacks {names[0]} or {names[1]}")
    return first, last


def is_word_piece(vocabulary: tokenizers.Tokenizer) -> bool:
    return isinstance(vocabulary.model, tokenizers.models.WordPiece)


class ReferenceTokenizer:
    """Tokenizes with Hugging Face's library, which also knows RoBERTa's byte pairs."""

    def __init__(self, vocabulary: tokenizers.Tokenizer, max_length: int = MAX_PIECES) -> None:
        self._vocabulary = vocabulary
        self._first, self._last = marker_ids(vocabulary)
        self._room = max_length - 2

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        encodings = self._vocabulary.encode_batch(
            [encodable(text) for text in texts], add_special_tokens=False
        )
        return [
            Tokens(
                np.array([self._first, *encoding.ids[: self._room], self._last], np.int32),
                np.array([(0, 0), *encoding.offsets[: self._room], (0, 0)], np.int32),
                truncated=len(encoding) > self._room,
            )
            for encoding in encodings
        ]
