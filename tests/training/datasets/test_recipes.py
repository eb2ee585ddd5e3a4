"""Each recipe on a few invented lines in its source's layout."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from sentex_tf.errors import InputError, UsageError
from training.datasets import abstract, discourse, load_dataset, scirex
from training.datasets.labelled_lines import read_labelled_lines
from training.datasets.labels import heading_label
from training.datasets.structured import structured_abstract
from training.datasets.tokens import detokenize, squeeze


def phrases(sentence):
    return [(phrase.kind, sentence.text[phrase.start : phrase.end]) for phrase in sentence.phrases]


@pytest.mark.parametrize(
    ("tokens", "split_hyphens", "text"),
    [
        ("state - of - the - art ( x ) , 5 % .", True, "state-of-the-art (x), 5%."),
        ("a well-known - and old - trick", False, "a well-known - and old - trick"),
        ("It does n't use `` Ann 's rule '' .", False, "It doesn't use \"Ann's rule\"."),
        ('We say " cat " or " dog " .', True, 'We say "cat" or "dog".'),
        ("the users ' view of ` noise ' here", False, "the users' view of 'noise' here"),
    ],
)
def test_tokens_become_printed_text(tokens, split_hyphens, text):
    joined, spans = detokenize(tokens.split(), split_hyphens)
    assert joined == text
    for token, (start, end) in zip(tokens.split(), spans, strict=True):
        assert not token.isalnum() or text[start:end] == token


def conll(*abstracts):
    lines = []
    for sentences in abstracts:
        lines += ["-DOCSTART- NN O O", ""]
        for sentence in sentences:
            lines += [*(f"{token} NN O O" for token in sentence.split()), ""]
    return list(abstract.read_conll(lines))


def test_abstracts_get_their_phrases_from_word_pieces():
    texts = conll(
        ["Nobody tagged this one ."],
        ["We do owl counting -LRB- OC -RRB- with a naïve tally .", "It works .", "Drones help ."],
    )
    tagged = [
        "we do <T>owl count ##ing - lr ##b - oc - rr ##b -</T> with a naive tally . it works .",
        "we do owl count ##ing - lr ##b - oc - rr ##b - with a <M>naive tall ##y</M> .",
        "<M>drones</M> help .",
        "a <M>line</M> from no abstract .",
    ]
    (document,) = abstract.reconstruct(texts, tagged, {squeeze("Drones help."): "problem"})
    first, _, last = document.sentences
    assert [sentence.label for sentence in document.sentences] == ["both", "neither", "problem"]
    assert phrases(first) == [("problem", "owl counting (OC)"), ("method", "naïve tally")]
    assert last.phrases == ()


def scirex_paper(sections, mentions):
    paper = {"doc_id": "p", "words": [], "sentences": [], "sections": [], "ner": []}
    for section in sections:
        start = len(paper["words"])
        for words in map(str.split, section):
            paper["sentences"].append([len(paper["words"]), len(paper["words"]) + len(words)])
            paper["words"] += words
        paper["sections"].append([start, len(paper["words"])])
    for word, length, kind in mentions:
        start = paper["words"].index(word)
        paper["ner"].append([start, start + length, kind])
    return paper


@pytest.mark.parametrize(
    "front",
    [
        [["document : Owl - Net", "We study tracking ."]],
        [["Owl - Net"], ["section : Abstract", "We study tracking ."]],
    ],
)
def test_scirex_headings_become_sections(front):
    body = [
        ["section : Method"],
        ["subsection : Scoring", "As [ reference ] [ reference ] do , we use F - score ."],
        ["section : End", "That is all ."],
    ]
    document = scirex.read_paper(
        scirex_paper(front + body, [("tracking", 1, "Task"), ("F", 3, "Metric")])
    )
    assert document.title == "Owl-Net"
    assert [(s.section, s.label, s.text) for s in document.sentences] == [
        (("Abstract",), "problem", "We study tracking."),
        (("Method", "Scoring"), "method", "As CITE do, we use F-score."),
        (("End",), "neither", "That is all."),
    ]
    assert phrases(document.sentences[1]) == [("method", "F-score")]


def test_samd_moves_give_discourse_and_roles():
    moves = [(0, "GAP"), (1, "PUR"), (0, "IMP")]
    rows = [{"sentence": "Words. ", "offset": offset, "labels": move} for offset, move in moves]
    first, second = discourse.read_samd(rows, five_labels=False)
    assert [(s.discourse, s.roles) for s in first.sentences + second.sentences] == [
        ("background", {"gap": 1.0, "aim": 0.0}),
        ("technique", {"gap": 0.0, "aim": 1.0}),
        ("observation", {"gap": 0.0, "aim": 0.0}),
    ]


def test_csabstruct_other_is_context_only():
    row = {"sentences": ["A.", "B.", "C."], "labels": ["objective", "result", "other"]}
    (document,) = discourse.read_csabstruct([row], "train", five_labels=False)
    assert [s.discourse for s in document.sentences] == ["technique", "observation", None]


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("METHODS AND RESULTS", "result"),
        ("Background and aims", "objective"),
        ("Design, setting, and participants", "method"),
        ("INTERPRETATION", "conclusion"),
        ("TRIAL REGISTRATION", None),
    ],
)
def test_headings(heading, label):
    assert heading_label(heading) == label


def aims(*sections):
    document = structured_abstract("a", sections)
    return [sentence.roles and sentence.roles["aim"] for sentence in document.sentences]


def test_only_headings_that_can_tell_give_an_aim():
    background = ("BACKGROUND", "Gout hurts.")
    assert aims(background, ("RESULTS", "It fell."), ("FUNDING", "None.")) == [None, 0, None]
    assert aims(background, ("OBJECTIVE", "Gout in dancers.")) == [0, 1]
    assert aims(("AIMS", "To date few know. We aimed to count cases. To see why.")) == [None, 1, 1]


def test_a_pinned_file_survives_a_line_without_a_label(caplog):
    lines = ["### 1", "METHODS  \t\tWe weighed", "the mice."]
    (document,) = read_labelled_lines(lines, "big.txt", "big", strict=False)
    assert len(document.sentences) == 1
    assert "left out 1 line" in caplog.text


def test_the_starter_corpus_teaches_both_tasks():
    documents = load_dataset("sample").documents
    sentences = [sentence for document in documents for sentence in document.sentences]
    assert len(documents) == 40
    assert min(Counter(sentence.label for sentence in sentences).values()) > 30
    assert not any(mark in document.text for document in documents for mark in "[]{}")
    assert phrases(sentences[2]) == [
        ("method", "graph-based parser"),
        ("problem", "restores missing verbs"),
    ]
    other = load_dataset("sample-discourse")
    assert {s.discourse for d in other.documents for s in d.sentences} == set(other.labels)


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean fulltext"):
        load_dataset("full-text")


@pytest.mark.parametrize("name", ["cs-ni", "sample-discourse"])
def test_three_labels_cannot_become_five(name):
    with pytest.raises(UsageError, match="three labels only"):
        load_dataset(name, five_labels=True)


def test_datasets_do_not_need_tensorflow():
    code = "import sys, training.datasets; sys.exit('tensorflow' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])
