"""What the augmenters ask a language model, and how its replies are read.

The demonstrations are invented. A user's sentence is always a message of its own, never part of
an instruction.
"""

import re

from training.llm import Prompt

_EXPRESSIONS = (
    "Please extract formulaic expressions from the sentences I provide below. A formulaic "
    "expression is stock wording that scientific papers use whatever their topic. Copy each one "
    "exactly, one a line, and write nothing else. If there is none, write: none"
)
_EXPRESSION_EXAMPLES = (
    (
        "In this paper we propose a lattice tagger, which is based on character trigrams.",
        "In this paper we propose a\nwhich is based on",
    ),
    (
        "Little is known about how dialect affects the recognition of place names.",
        "Little is known about how",
    ),
    ("Basque verbs agree with three arguments.", "none"),
    (
        "To address this issue, we make use of spectral clustering in order to group the senses.",
        "To address this issue\nwe make use of\nin order to",
    ),
)

_TRANSLATION = (
    "Translate the user's sentence from {} into {}. Leave the word CITE as it is. Write the "
    "translation and nothing else."
)
_ENGLISH = "We evaluate the tagger of CITE on three languages."
_GERMAN = "Wir evaluieren den Tagger von CITE an drei Sprachen."

_ENTITIES = (
    "The user gives a kind, problem or method, and sentences from scientific papers. Name five "
    "more specific research {0}s of the same field, as short noun phrases, one a line. Write "
    "nothing else."
)
_ENTITY_EXAMPLES = {
    "problem": (
        "Tracking objects through occlusion remains difficult.",
        "depth estimation\nimage denoising\nscene segmentation\nface alignment\nmotion blur",
    ),
    "method": (
        "We smooth the trajectories with a Kalman filter.",
        "particle filter\noptical flow\ngraph cuts\nbundle adjustment\nrandom forest",
    ),
}
_SENTENCE = (
    "Write one sentence of a scientific paper. It contains the user's phrases word for word, and "
    "names no other research problem or method. Write the sentence and nothing else."
)
_SENTENCE_EXAMPLES = (
    ("problem: face alignment", "Despite much effort, face alignment is still far from solved."),
    ("method: graph cuts", "We rely on graph cuts because they are fast and exact."),
    (
        "problem: depth estimation\nmethod: random forest",
        "This paper applies a random forest to depth estimation.",
    ),
)

_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_QUOTED = re.compile(r'["“„]([^"“”„]*)["”“]')


def expressions_prompt(text: str) -> Prompt:
    return Prompt(_EXPRESSIONS, _EXPRESSION_EXAMPLES, text, _room_for(text))


def translation_prompt(text: str, to_german: bool, seed: int | None = None) -> Prompt:
    step = 1 if to_german else -1
    source, target = (_ENGLISH, _GERMAN)[::step]
    instruction = _TRANSLATION.format(*("English", "German")[::step])
    return Prompt(instruction, ((source, target),), text, _room_for(text), seed)


def entities_prompt(kind: str, sentences: list[str], seed: int) -> Prompt:
    question, answer = _ENTITY_EXAMPLES[kind]
    example = (f"{kind}\n{question}", answer)
    return Prompt(_ENTITIES.format(kind), (example,), "\n".join([kind, *sentences]), 80, seed)


def sentence_prompt(entities: list[tuple[str, str]], seed: int) -> Prompt:
    question = "\n".join(f"{kind}: {entity}" for kind, entity in entities)
    return Prompt(_SENTENCE, _SENTENCE_EXAMPLES, question, 100, seed)


def list_items(reply: str) -> list[str]:
    """Return a reply's lines without bullets, quotation marks and a lead-in such as "Here:"."""
    items = []
    for line in reply.splitlines():
        item = " ".join(_LIST_MARK.sub("", line).split())
        quoted = _QUOTED.fullmatch(item)
        items.append(quoted[1].strip() if quoted else item)
    items = [item for item in items if item and item.isprintable()]
    return items[1:] if len(items) > 1 and items[0].endswith(":") else items


def _room_for(text: str) -> int:
    """Return tokens enough to say the text again in any language."""
    return 32 + len(text) // 2
