"""`tfidf`: a sentence's least telling words give way to its most telling ones."""

import math
from collections import Counter
from collections.abc import Sequence

from training.augmenters.base import Augmented, Augmenter, Original
from training.augmenters.words import budget, cased_like, find_words, with_replacements

_TOP = 5


class TfidfReplacement(Augmenter):
    """As in Xie et al. (2020), the lower a word's TF-IDF, the likelier it is to be replaced."""

    def propose(self, originals: Sequence[Original]) -> list[Augmented]:
        sentences = [find_words(original.text) for original in originals]
        counts = [Counter(word.text.lower() for word in words) for words in sentences]
        spread = Counter(word for count in counts for word in count)
        proposed = []
        for original, words, count in zip(originals, sentences, counts, strict=True):
            value = {w: n * math.log((1 + len(counts)) / spread[w]) for w, n in count.items()}
            top = sorted(value, key=value.__getitem__, reverse=True)[:_TOP]
            room = budget(original.text, self.options.max_change) if len(top) > 1 else 0
            for draw in self.draws(original.text):
                # Weighted sampling without replacement: the first to arrive, each at its own rate.
                arrival = {
                    word: draw.expovariate(value[top[0]] - value[word.text.lower()] + 1e-6)
                    for word in words
                }
                replacements = {
                    word: cased_like(draw.choice([w for w in top if w != word.text.lower()]), word)
                    for word in sorted(words, key=arrival.__getitem__)[:room]
                }
                proposed.append(with_replacements(original, replacements))
        return proposed
