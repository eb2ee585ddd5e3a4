"""The augmenters that ask a language model."""

import pytest

from tests.training.augmenters.sentences import augment, dataset_of, sentence
from tests.training.chat_server import serve
from training.augmenters.augmentation import Augmentation
from training.augmenters.base import Augmented
from training.augmenters.llm_expressions import parse_expressions

TEXT = "To cut the cost of parsing long recipes, we make use of a small beam search."
BOTH = sentence(TEXT, problem="parsing", method="beam search")
GERMAN = "Um die Kosten beim Parsen langer Rezepte zu senken, nutzen wir eine Strahlsuche."


@pytest.fixture
def server(monkeypatch, tmp_path):
    yield from serve(monkeypatch, tmp_path)


def test_fe_llm_masks_what_the_model_names_after_four_demonstrations(server):
    server.reply = lambda _: 'Here they are:\n1. "make use of"\n2. in order to'
    augmenter, [new] = augment("fe-llm", dataset_of(BOTH), endpoint=server.endpoint())
    assert new.text == TEXT.replace("make use of", "_ _ _")
    assert augmenter.expressions == {"make use of": 1}
    [messages] = [body["messages"] for body in server.bodies]
    assert [turn["role"] for turn in messages].count("assistant") == 4
    assert messages[-1]["content"] == TEXT


@pytest.mark.parametrize(("reply", "found"), [("None.", []), (TEXT, None), ("Sorry, no.", None)])
def test_no_expression_differs_from_no_answer(reply, found):
    assert parse_expressions(TEXT, reply) == found


@pytest.mark.parametrize(
    ("back", "phrases"),
    [
        (
            "We use a small Beam search to lower the cost of parsing long recipes.",
            ["Beam search", "parsing"],
        ),
        ("We use a small ray search to lower the cost of parsing long recipes.", []),
    ],
)
def test_back_translation_goes_through_german(server, back, phrases):
    server.reply = lambda messages: {TEXT: GERMAN, GERMAN: back}[messages[-1]]
    _, [new] = augment("back-translation", dataset_of(BOTH), endpoint=server.endpoint())
    assert (new.text, new.label) == (back, "both")
    assert [new.text[p.start : p.end] for p in new.phrases] == phrases
    assert "into German" in server.bodies[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    "back", ["No.", GERMAN, "We evaluate the tagger of CITE on three languages.", f"{TEXT}\nMore?"]
)
def test_what_is_no_translation_gets_no_label(server, back):
    server.reply = lambda messages: {TEXT: GERMAN, GERMAN: back}[messages[-1]]
    augmenter, made = augment("back-translation", dataset_of(BOTH), endpoint=server.endpoint())
    assert (made, augmenter.client.counts["unparsed"]) == ([], 1)


def test_generation_writes_sentences_around_its_entities(server):
    replies = {
        "problem": "- word alignment",
        "method": "1. suffix array",
        "problem: word alignment\nmethod: suffix array": "A suffix array speeds up word alignment.",
        "method: suffix array": "This sentence forgets its entity.",
    }
    server.reply = lambda turns: replies.get(turns[-1]) or replies[turns[-1].split("\n")[0]]
    dataset = dataset_of(BOTH, sentence("We use a trie.", method="trie"), sentence("See below."))
    augmenter, [new] = augment("llm-generate", dataset, endpoint=server.endpoint())
    assert (new.label, new.label_source) == ("both", "model")
    assert [(p.kind, p.text) for p in new.phrases] == [
        ("method", "suffix array"),
        ("problem", "word alignment"),
    ]
    assert augmenter.client.counts["unparsed"] == 1
    augmentation = Augmentation([Augmented(new, None)])
    assert [document.sentences for document in augmentation.documents] == [(new,)]
    assert not augmentation.variants
