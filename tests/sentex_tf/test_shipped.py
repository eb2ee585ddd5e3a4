"""The shipped model on its real encoder."""

import random
from pathlib import Path

import pytest

from sentex_tf import Extractor
from sentex_tf.models.folder import find_model

SAMPLE = Path(__file__).parents[2] / "data" / "sample-paper.pdf"
ABSTRACT = [
    "Sepsis is a leading cause of death in intensive care.",
    "However, little is known about how early it can be detected from routine measurements.",
    "We aimed to predict sepsis six hours before its onset.",
    "We trained a gradient boosting classifier on the records of 9,000 patients.",
    "The classifier found 84% of the cases, far more than the current score.",
    "Our code is available at https://example.org/sepsis.",
]


@pytest.fixture(scope="module")
def extractor():
    return Extractor(engine="tensorflow")


def test_it_fits_the_size_limit():
    assert sum(path.stat().st_size for path in find_model().iterdir()) <= 15_000_000


def test_the_sample_papers_digest_has_its_problem_and_method(extractor):
    (paper,) = extractor.extract(SAMPLE)
    problem, method = (
        " ".join(paper.sentences[index].text for index in part)
        for part in (paper.digest.problem, paper.digest.method)
    )
    assert "existing taggers perform poorly" in problem
    assert "consistency loss" in method
    assert "graph attention network" in paper.key_phrases.method


def test_an_abstract_from_another_field_is_structured(extractor):
    sentences = extractor.extract_sentences(ABSTRACT, abstract=True).sentences
    wanted = {0: "background", 1: "background", 3: "technique", 4: "observation", 5: "code"}
    assert {index: sentences[index].discourse for index in wanted} == wanted
    assert sentences[3].label in ("method", "both")


def test_roles_hold_in_shuffled_body_text(extractor):
    shuffled = random.Random(0).sample(ABSTRACT, len(ABSTRACT))
    sentences = extractor.extract_sentences(shuffled, abstract=False).sentences
    for role, index in (("gap", 1), ("aim", 2)):
        assert max(sentences, key=lambda sentence: sentence.roles[role]).text == ABSTRACT[index]
