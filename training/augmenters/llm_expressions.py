"""`fe-llm`: masks the formulaic expressions that a language model finds in each sentence."""

from collections.abc import Sequence

from training.augmenters.base import Original
from training.augmenters.lexicon import Lexicon
from training.augmenters.masking import Expression, Masking
from training.augmenters.prompts import expressions_prompt, list_items
from training.augmenters.words import find_words
from training.llm import Client


def parse_expressions(text: str, reply: str) -> list[tuple[str, Expression]] | None:
    """Return the reply's expressions that are in `text`; None if it names only what is not."""
    items = list_items(reply)
    if [item.lower().rstrip(".") for item in items] == ["none"]:
        return []
    # A model that repeats the sentence has selected nothing.
    length = len(find_words(text))
    return Lexicon(item for item in items if len(find_words(item)) < length).find(text) or None


class LLMMasking(Masking):
    client: Client

    def prepare(self) -> None:
        self.client = Client(self.options.llm_endpoint())

    def select(self, originals: Sequence[Original]) -> list[list[Expression]]:
        found = self.client.ask(
            [expressions_prompt(original.text) for original in originals],
            lambda index, reply: parse_expressions(originals[index].text, reply),
        )
        self.expressions.update(name for matches in found for name, _ in matches or ())
        return [[words for _, words in matches or ()] for matches in found]
