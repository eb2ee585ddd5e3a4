"""In-context learning (Zhang and Zhang, section 3.3): a language model labels the sentences."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from sentex_tf.document import LABELS, Document
from training.baseline import Place, labelled_places, outcome_at, scored_places
from training.datasets import PROBLEM_METHOD, Split
from training.llm import Client, Prompt
from training.metrics import Outcome

LEVELS = ("sentence", "paragraph")
# A file without paragraphs is one long one, which no prompt would hold.
_LONGEST_PARAGRAPH = 12

_DEFINITIONS = """\
Sentences of scientific papers are of four categories.
problem: names a specific research problem or task, of this paper or of earlier work, or says what \
is still unsolved or hard.
method: names a specific method, such as a model, algorithm, tool, dataset or metric, of this \
paper or of earlier work.
both: names a problem and a method.
neither: names neither. General words such as "method" or "problem" do not count.
"""
_SENTENCE_QUERY = (
    "Which category is the user's sentence? Answer with one word: problem, method, both or neither."
)
_PARAGRAPH_QUERY = (
    "The user gives a paragraph as numbered sentences. Which are problem, method and both "
    'sentences? Answer with three lines, beginning "problem:", "method:" and "both:", each with '
    'the numbers of its sentences or "none".'
)

_LABEL = re.compile(
    r"\W*(?:(?:the )?(?:category|label|answer)(?: is)?\W+)?"
    r"(problem|method|both|neither)(?: sentence)?[^\w?]*"
)
_LIST = re.compile(r"\W*(problem|method|both|neither)(?: sentences?)?[\s*]*:[\s*]*(.*)")
_NUMBERS = re.compile(r"\[?(?:none|\d{1,3}(?:(?:,? and |, ?| )\d{1,3})*)\]?\.?")


def parse_label(reply: str) -> str | None:
    """Return the label that a reply's first line is. One that it only mentions does not count."""
    match = _LABEL.fullmatch(reply.strip().partition("\n")[0].lower())
    return match[1] if match else None


def parse_paragraph(reply: str, count: int) -> list[str] | None:
    """Return the labels of `count` sentences, if the reply has all three lists and they fit."""
    lists: dict[str, set[int]] = {}
    for line in reply.lower().splitlines():
        if match := _LIST.fullmatch(line.strip()):
            if match[1] in lists or not _NUMBERS.fullmatch(match[2]):
                return None
            lists[match[1]] = {int(number) for number in re.findall(r"\d+", match[2])}
    neither = lists.pop("neither", set())
    named = set[int]().union(*lists.values())
    if len(lists) < 3 or named & neither or not named | neither <= set(range(1, count + 1)):
        return None
    lists["both"] |= lists["problem"] & lists["method"]
    return [
        next((label for label in ("both", "problem", "method") if n in lists[label]), "neither")
        for n in range(1, count + 1)
    ]


def icl_outcomes(
    client: Client, split: Split, level: str, shots: int = 1, seed: int = 0
) -> list[Outcome]:
    """Label `split.test` with demonstrations from `split.train`.

    `predicted` is None where the reply could not be parsed, which is scored as an error.

    Args:
        shots: The demonstrations: so many sentences of each label, or so many paragraphs.
    """
    places = scored_places(split.test, PROBLEM_METHOD)
    ask = _ask_sentences if level == "sentence" else _ask_paragraphs
    labels = ask(client, split, places, shots, random.Random(seed))
    pairs = zip(places, labels, strict=True)
    return [outcome_at(place, PROBLEM_METHOD, label) for place, label in pairs]


def _ask_sentences(
    client: Client, split: Split, places: list[Place], shots: int, draw: random.Random
) -> list[str | None]:
    pool = [d.sentences[index] for d, index in labelled_places(split.train, PROBLEM_METHOD)]
    draw.shuffle(pool)
    shown = [
        (sentence.text, label)
        for label in LABELS
        for sentence in [s for s in pool if s.label == label][:shots]
    ]
    draw.shuffle(shown)
    instruction = _DEFINITIONS + _SENTENCE_QUERY
    prompts = [Prompt(instruction, tuple(shown), d.sentences[i].text, 24) for d, i in places]
    return client.ask(prompts, lambda _, reply: parse_label(reply))


def _ask_paragraphs(
    client: Client, split: Split, places: list[Place], shots: int, draw: random.Random
) -> list[str | None]:
    pool = [
        labelled
        for document, indexes in _paragraphs(split.train)
        if (labelled := [s for i in indexes if (s := document.sentences[i]).label])
    ]
    draw.shuffle(pool)
    # A paragraph with every label shows the whole form of an answer.
    pool.sort(key=lambda sentences: -len({sentence.label for sentence in sentences}))
    shown = tuple(
        (_numbered([s.text for s in sentences]), _lists([s.label for s in sentences]))
        for sentences in pool[:shots]
    )
    scored = {(document.id, index) for document, index in places}
    asked = [
        (d, ids) for d, ids in _paragraphs(split.test) if any((d.id, i) in scored for i in ids)
    ]
    instruction = _DEFINITIONS + _PARAGRAPH_QUERY
    answers = client.ask(
        [
            Prompt(instruction, shown, _numbered([d.sentences[i].text for i in indexes]), 96)
            for d, indexes in asked
        ],
        lambda number, reply: parse_paragraph(reply, len(asked[number][1])),
    )
    labels = {
        (document.id, index): label
        for (document, indexes), answer in zip(asked, answers, strict=True)
        for index, label in zip(indexes, answer or (), strict=False)
    }
    return [labels.get((document.id, index)) for document, index in places]


def _paragraphs(documents: Sequence[Document]) -> Iterator[tuple[Document, list[int]]]:
    for document in documents:
        for _, run in groupby(enumerate(document.sentences), lambda pair: pair[1].paragraph):
            indexes = [index for index, _ in run]
            count, parts = len(indexes), -(-len(indexes) // _LONGEST_PARAGRAPH)
            for part in range(parts):
                yield document, indexes[part * count // parts : (part + 1) * count // parts]


def _numbered(texts: Sequence[str]) -> str:
    return "\n".join(f"{number}. {' '.join(text.split())}" for number, text in enumerate(texts, 1))


def _lists(labels: Sequence[str | None]) -> str:
    lines = []
    for name in ("problem", "method", "both"):
        numbers = [str(number) for number, label in enumerate(labels, 1) if label == name]
        lines.append(f"{name}: {', '.join(numbers) or 'none'}")
    return "\n".join(lines)
