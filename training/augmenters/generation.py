"""`llm-generate`: a language model names problems and methods, then writes sentences with them."""

import random
from collections.abc import Sequence

from sentex_tf.document import PHRASE_KINDS, Sentence
from training.augmenters.base import Augmented, Augmenter, Original
from training.augmenters.prompts import entities_prompt, list_items, sentence_prompt
from training.augmenters.words import find_phrases
from training.datasets.labels import label_of
from training.llm import Client

_SENTENCES_A_LIST = 5
_EXAMPLES = 3
_MOST_ENTITY_WORDS = 6
_LEAST_OTHER_WORDS = 3


def parse_entities(reply: str) -> list[str] | None:
    items = [item.rstrip(".,;") for item in list_items(reply) if ":" not in item]
    named = [item for item in items if any(map(str.isalpha, item)) and item not in PHRASE_KINDS]
    return [item for item in named if len(item.split()) <= _MOST_ENTITY_WORDS] or None


def parse_sentence(entities: list[tuple[str, str]], reply: str) -> Sentence | None:
    """Return the reply as a sentence if it is one line and has the entities, which label it."""
    lines = list_items(reply)
    phrases = find_phrases(lines[0], entities) if len(lines) == 1 else None
    if not phrases:
        return None
    text = lines[0]
    if len(text.split()) < sum(len(phrase.text.split()) for phrase in phrases) + _LEAST_OTHER_WORDS:
        return None
    label = label_of(phrases)
    return Sentence(text, 0, len(text), label=label, label_source="model", phrases=tuple(phrases))


class Generation(Augmenter):
    """Asks for one sentence for each original that has a problem or a method, with its label."""

    client: Client

    def prepare(self) -> None:
        self.client = Client(self.options.llm_endpoint())

    def propose(self, originals: Sequence[Original]) -> list[Augmented]:
        draw = random.Random(self.seed)
        entities = {kind: self._entities(kind, originals, draw) for kind in PHRASE_KINDS}
        wanted = []
        for original in [*originals] * self.options.copies:
            kinds = [kind for kind in PHRASE_KINDS if original.sentence.label in (kind, "both")]
            if kinds and all(entities[kind] for kind in kinds):
                wanted.append([(kind, draw.choice(entities[kind])) for kind in kinds])
        sentences = self.client.ask(
            [sentence_prompt(pairs, draw.getrandbits(31)) for pairs in wanted],
            lambda index, reply: parse_sentence(wanted[index], reply),
        )
        return [Augmented(sentence, None) for sentence in sentences if sentence]

    def _entities(self, kind: str, originals: Sequence[Original], draw: random.Random) -> list[str]:
        """Ask for lists of entities, showing a few of the dataset's sentences to give the field."""
        texts = [o.text for o in originals if o.sentence.label in (kind, "both")]
        prompts = [
            entities_prompt(
                kind, draw.sample(texts, min(_EXAMPLES, len(texts))), draw.getrandbits(31)
            )
            for _ in range(0, len(texts) * self.options.copies, _SENTENCES_A_LIST)
        ]
        lists = self.client.ask(prompts, lambda _, reply: parse_entities(reply))
        return list(dict.fromkeys(entity for found in lists for entity in found or ()))
