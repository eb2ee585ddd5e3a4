"""Augmenters that turn words into `_`: the step that they share, and `random`."""

from abc import abstractmethod
from collections.abc import Sequence

from training.augmenters.base import Augmented, Augmenter, Original
from training.augmenters.words import MASK, Word, budget, find_words, with_replacements

Expression = Sequence[Word]


class Masking(Augmenter):
    """Masks the expressions that `select` finds, longest first, as far as the limit allows."""

    @abstractmethod
    def select(self, originals: Sequence[Original]) -> list[list[Expression]]:
        """Return each sentence's expressions, which do not overlap."""

    def propose(self, originals: Sequence[Original]) -> list[Augmented]:
        proposed = []
        for original, found in zip(originals, self.select(originals), strict=True):
            for draw in self.draws(original.text):
                room = budget(original.text, self.options.max_change)
                masked: list[Word] = []
                for words in sorted(draw.sample(found, len(found)), key=len, reverse=True):
                    # Of an expression that does not fit, a run of words that does.
                    length = min(len(words), room - len(masked))
                    start = draw.randint(0, len(words) - length)
                    masked += words[start : start + length]
                proposed.append(with_replacements(original, dict.fromkeys(masked, MASK)))
        return proposed


class RandomMasking(Masking):
    """`random`: any word may be masked."""

    def select(self, originals: Sequence[Original]) -> list[list[Expression]]:
        return [[(word,) for word in find_words(original.text)] for original in originals]
