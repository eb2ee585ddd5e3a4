"""Published papers, which are not part of the repository."""

import runpy
from functools import cache
from pathlib import Path

import pytest

from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf

SHARED = Path(__file__).parents[4].parent / "shared"
pytestmark = pytest.mark.skipif(
    not (SHARED / "papers").is_dir(), reason="the published papers are not in ../shared/papers"
)


@cache
def read(name):
    return read_pdf(SHARED / "papers" / "pdf" / f"{name}.pdf", ReadOptions())


@pytest.mark.parametrize("name", ["bmc-waiting-time", "mdpi-diagnosis", "mdpi-entropy"])
def test_sentences_agree_with_the_publishers_xml(name):
    score = runpy.run_path(str(SHARED / "tools" / "score_pdf.py"))["score"]
    sentences = [sentence.text for sentence in read(name).sentences]
    recall, precision = score(SHARED / "papers" / "jats" / f"{name}.xml", sentences)
    assert recall >= 0.95 and precision >= 0.95


@pytest.mark.parametrize(
    ("name", "title_end", "first_word", "last_word"),
    [
        ("acl-s2orc", "Research Corpus", "We", "text."),
        ("acl-specter", "Transformers", "Representation", "benchmark."),
        ("acm-expository", "Writing Tasks", "Large", "research."),
        ("bmc-waiting-time", "cohort study", "Many", "hospitals."),
        ("cmj-neuropathy", "Various Etiologies", "In", "PN."),
        ("cv-getis-ord", "Gi* Pooling", "That", "segmentation."),
        ("jner-stimulation", "stimulation site", "Functional", "neurorehabilitation."),
        ("mdpi-diagnosis", "Controlled Study", "The", "lists."),
        ("mdpi-entropy", "Deep Learning", "Convolutional", "networks."),
        ("naacl-litgraph", "Semantic Scholar", "We", "www.semanticscholar.org."),
        ("neurips-multilexsum", "Granularities", "With", "mission."),
    ],
)
def test_title_and_abstract(name, title_end, first_word, last_word):
    document = read(name)
    words = " ".join(s.text for s in document.sentences if s.in_abstract).split()
    assert document.title.endswith(title_end)
    assert (words[0], words[-1]) == (first_word, last_word)


def test_a_page_from_the_middle_has_no_title_or_abstract():
    document = read("lncs-otsl-page9")
    assert document.title is None
    assert not any(sentence.in_abstract for sentence in document.sentences)
