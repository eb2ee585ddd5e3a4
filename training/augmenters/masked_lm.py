"""`masked-lm`: random words give way to what BERT's pretrained head would put in their place."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sentex_tf.errors import ModelError
from sentex_tf.models.encoder_files import find_encoder
from training.augmenters.base import Augmented, Augmenter, Original
from training.augmenters.words import budget, cased_like, find_words, sample, with_replacements
from training.cache import cached_map, file_digest

if TYPE_CHECKING:
    from training.augmenters.word_predictor import WordPredictor

_TOP = 100

# A sentence, its blanks as `(start, end)`, and for each the rank of the word to take, from 0 to 1.
_Task = tuple[str, list[tuple[int, int]], list[float]]


class MaskedLMReplacement(Augmenter):
    def prepare(self) -> None:
        try:
            self._files = find_encoder(self.options.masked_lm)
        except ModelError as error:
            raise ModelError(str(error).replace("--encoder", "--masked-lm")) from error
        if self._files.config["model_type"] != "bert":
            raise ModelError(f"{self.options.masked_lm} is no BERT. Name one with --masked-lm.")

    def propose(self, originals: Sequence[Original]) -> list[Augmented]:
        plans = []
        # Sentences of like length make batches with little padding.
        for number, original in sorted(enumerate(originals), key=lambda pair: len(pair[1].text)):
            words, room = find_words(original.text), budget(original.text, self.options.max_change)
            for draw in self.draws(original.text) if room else ():
                chosen = sample(words, room, draw)
                blanks = [(word.start, word.end) for word in chosen]
                task = (original.text, blanks, [draw.random() for _ in chosen])
                plans.append((number, chosen, task))
        scope = self._files.revision or file_digest(self._files.weights_path)
        filled = cached_map("masked-lm", scope, [task for _, _, task in plans], self._fill)
        return [
            with_replacements(
                originals[number],
                {old: cased_like(new, old) for old, new in zip(chosen, fill, strict=True) if new},
            )
            for (number, chosen, _), fill in sorted(
                zip(plans, filled, strict=True), key=lambda pair: pair[0][0]
            )
        ]

    @cached_property
    def _predictor(self) -> "WordPredictor":
        from training.augmenters.word_predictor import WordPredictor

        return WordPredictor(self._files)

    def _fill(self, tasks: list[_Task]) -> list[list[str]]:
        ranked = self._predictor.predict([(text, blanks) for text, blanks, _ in tasks], _TOP + 1)
        filled = []
        for (text, blanks, ranks), candidates in zip(tasks, ranked, strict=True):
            fill = []
            for (start, end), rank, words in zip(blanks, ranks, candidates, strict=True):
                others = [w for w in words if w.lower() != text[start:end].lower()][:_TOP]
                fill.append(others[int(rank * len(others))] if others else "")
            filled.append(fill)
        return filled
