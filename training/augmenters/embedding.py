"""`embedding`: random words give way to one of their nearest neighbours among word vectors."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from sentex_tf.errors import ModelError
from sentex_tf.models.glove import read_glove
from training.augmenters.base import Augmented, Augmenter, Original
from training.augmenters.spacy_models import load_pipeline, pipeline_version
from training.augmenters.words import budget, cased_like, find_words, sample, with_replacements
from training.cache import cached_map, file_digest

_TOP = 100
_WAY_OUT = "give --vectors a GloVe text file"


class EmbeddingReplacement(Augmenter):
    def prepare(self) -> None:
        self._path = Path(self.options.vectors).expanduser()
        if self._path.is_file():
            return
        if not (self.options.vectors.isidentifier() or self._path.is_dir()):
            raise ModelError(f"{self._path}: no such file. Give --vectors a GloVe text file.")
        self._version = pipeline_version(self.options.vectors, _WAY_OUT)

    def propose(self, originals: Sequence[Original]) -> list[Augmented]:
        sentences = [find_words(original.text) for original in originals]
        # Numbers are left alone: their neighbours would be words.
        vocabulary = sorted({w.text.lower() for ws in sentences for w in ws if w.text[0].isalpha()})
        scope = file_digest(self._path) if self._path.is_file() else self._version
        found = cached_map("neighbours", scope, vocabulary, self._neighbours)
        neighbours = dict(zip(vocabulary, found, strict=True))
        proposed = []
        for original, words in zip(originals, sentences, strict=True):
            known = [word for word in words if neighbours.get(word.text.lower())]
            for draw in self.draws(original.text):
                replacements = {
                    word: cased_like(draw.choice(neighbours[word.text.lower()]), word)
                    for word in sample(known, budget(original.text, self.options.max_change), draw)
                }
                proposed.append(with_replacements(original, replacements))
        return proposed

    @cached_property
    def _table(self) -> tuple[dict[str, np.ndarray], list[str], np.ndarray]:
        """Every word's vector; the words that may stand in; their unit vectors `(words, width)`."""
        entries: list[tuple[str, int, np.ndarray]]
        if self._path.is_file():
            entries = [(w, row, v) for row, (w, v) in enumerate(read_glove(self._path).items())]
        else:
            vocab = load_pipeline(self.options.vectors).vocab
            table, rows = vocab.vectors.data, vocab.vectors.key2row
            entries = [(vocab.strings[key], row, table[row]) for key, row in rows.items()]
        vectors: dict[str, np.ndarray] = {}
        # spaCy gives many rare words the row of a common one, which comes first and speaks for all.
        owners: dict[int, str] = {}
        for word, row, vector in entries:
            if word.lower() not in vectors:
                vectors[word.lower()] = vector
                if word.isalpha():
                    owners.setdefault(row, word.lower())
        if not owners:
            raise ModelError(
                f"{self.options.vectors} has no word vectors. Use en_core_web_md, or {_WAY_OUT}."
            )
        matrix = np.stack([vectors[word] for word in owners.values()])
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True) + 1e-9
        return vectors, list(owners.values()), matrix

    def _neighbours(self, words: list[str]) -> list[list[str]]:
        vectors, names, matrix = self._table
        known = [word for word in words if word in vectors]
        if not known:
            return [[] for _ in words]
        count = min(_TOP + 1, len(names))
        nearest = {}
        for word, row in zip(known, np.stack([vectors[w] for w in known]) @ matrix.T, strict=True):
            best = np.argpartition(-row, count - 1)[:count]
            nearest[word] = [names[i] for i in best[np.argsort(-row[best])] if names[i] != word]
        return [nearest.get(word, [])[:_TOP] for word in words]
