"""A GloVe text file as an encoder folder that holds word vectors only."""

import hashlib
from pathlib import Path

import numpy as np

from sentex_tf.errors import ModelError
from sentex_tf.files import atomic_path, cache_dir, write_json
from sentex_tf.models.encoder_files import (
    WORD_EMBEDDINGS,
    WORD_VECTORS,
    EncoderFiles,
    word_piece_vocabulary,
)
from sentex_tf.models.weight_files import WEIGHT_FILES, write_safetensors

# Files list words by frequency, and every model folder gets a copy of the table.
MAX_WORDS = 200_000
_MARKERS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")


def read_glove(path: Path) -> dict[str, np.ndarray]:
    """Read the first `MAX_WORDS` lines of `word number number ...`."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            fields = line.rstrip().split(" ")
            is_header = number == 1 and len(fields) == 2 and all(map(str.isdigit, fields))
            if is_header or fields == [""]:
                continue
            width = width or len(fields) - 1
            try:
                if not 0 < width < len(fields):
                    raise ValueError
                vector = np.array(fields[-width:], np.float32)
            except ValueError:
                raise ModelError(
                    f"{path}, line {number}: not a word and its {width or 'vector of'} numbers. "
                    "Name a GloVe text file, or an encoder's folder."
                ) from None
            vectors.setdefault(" ".join(fields[:-width]), vector)
            if len(vectors) == MAX_WORDS:
                break
    if not vectors:
        raise ModelError(f"{path}: the file is empty. Name a GloVe text file.")
    return vectors


def convert_glove(path: Path) -> EncoderFiles:
    """Convert once, into the cache. Words outside the file get the mean vector."""
    with path.open("rb") as file:
        folder = cache_dir("vectors") / hashlib.file_digest(file, "sha256").hexdigest()[:32]
    if not folder.is_dir():
        vectors = {word: row for word, row in read_glove(path).items() if word not in _MARKERS}
        table = np.stack(list(vectors.values()))
        markers = np.zeros((len(_MARKERS), table.shape[1]), np.float32)
        markers[_MARKERS.index("[UNK]")] = table.mean(axis=0)
        pieces = {word: index for index, word in enumerate([*_MARKERS, *vectors])}
        uncased = all(word == word.lower() for word in vectors)
        with atomic_path(folder) as draft:
            config = {"vocab_size": len(pieces), "hidden_size": table.shape[1]}
            write_json(draft / "config.json", {"model_type": WORD_VECTORS, **config})
            word_piece_vocabulary(pieces, uncased, False).save(str(draft / "tokenizer.json"))
            weights = {WORD_EMBEDDINGS: np.concatenate([markers, table])}
            write_safetensors(draft / WEIGHT_FILES[0], weights)
    return EncoderFiles(folder)
