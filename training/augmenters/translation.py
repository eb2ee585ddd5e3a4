"""`back-translation`: a language model takes each sentence into German and back."""

from collections.abc import Sequence

from training.augmenters.base import Augmented, Augmenter, Original
from training.augmenters.prompts import list_items, translation_prompt
from training.augmenters.words import find_phrases, find_words, reworded
from training.llm import Client

# A reply that is so many times longer or shorter than its source is no translation of it.
_LENGTH_RATIO = 2
# Nor is one that keeps a smaller share of its longer words, and the label would not fit it.
_LEAST_KEPT = 0.4


def parse_translation(source: str, reply: str) -> str | None:
    lines = list_items(reply)
    fits = len(lines) == 1 and 1 / _LENGTH_RATIO <= len(lines[0]) / len(source) <= _LENGTH_RATIO
    return lines[0] if fits else None


class BackTranslation(Augmenter):
    """The first copy takes the likeliest German; further ones are sampled."""

    client: Client

    def prepare(self) -> None:
        self.client = Client(self.options.llm_endpoint())

    def propose(self, originals: Sequence[Original]) -> list[Augmented]:
        sources = [
            (original, draw.getrandbits(31) if copy else None)
            for original in originals
            for copy, draw in enumerate(self.draws(original.text))
        ]
        german = self.client.ask(
            [translation_prompt(original.text, True, seed) for original, seed in sources],
            lambda index, reply: parse_translation(sources[index][0].text, reply),
        )
        halfway = [(o, text) for (o, _), text in zip(sources, german, strict=True) if text]
        english = self.client.ask(
            [translation_prompt(text, False) for _, text in halfway],
            lambda index, reply: _back(*halfway[index], reply),
        )
        return [new for new in english if new]


def _back(original: Original, german: str, reply: str) -> Augmented | None:
    text = parse_translation(original.text, reply)
    if text is None or text == german != original.text:
        return None
    before, after = (
        {word.text.lower()[:5] for word in find_words(each) if len(word.text) > 3}
        for each in (original.text, text)
    )
    if len(before & after) < _LEAST_KEPT * len(before):
        return None
    # With a phrase reworded, the tags would be incomplete; without any, they count for nothing.
    phrases = find_phrases(text, [(p.kind, p.text) for p in original.sentence.phrases]) or ()
    return Augmented(reworded(original.sentence, text, phrases), original)
