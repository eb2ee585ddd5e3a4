"""Title, abstract, sections and metadata, in the layouts of several kinds of publisher."""

import pytest

from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf
from tests.sentex_tf.readers.pdf.typeset import (
    BOLD,
    FILLER,
    FILLER_SENTENCES,
    ITALIC,
    RIGHT,
    ROMAN,
    SAMPLE,
)

TITLE = "Mapping Floods from Space"
SUMMARY = """Maps of floods are made by hand and are out of date within days of a storm.
We draw them from radar pictures with a small network that runs on a laptop."""


def outline(document):
    return [(s.section, s.text) for s in document.sentences if s.text not in FILLER_SENTENCES]


def paths(document):
    return list(dict.fromkeys(s.section for s in document.sentences))


def test_the_sample_paper():
    document = read_pdf(SAMPLE, ReadOptions())
    assert (document.id, document.source) == ("sample-paper", str(SAMPLE))
    assert document.title == "Layout-Aware Tagging of Named Entities in Noisy Historical Newspapers"
    assert sum(s.in_abstract for s in document.sentences) == 5
    assert ("Method", "Consistency training") in paths(document)
    assert "invented" not in document.text.lower() and "Noisiest" not in document.text
    assert all(document.text[s.start : s.end] == s.text for s in document.sentences)


def test_the_body_can_follow_the_keywords_without_a_heading(paper):
    paper.write(TITLE, size=18).write("a b s t r a c t", skip=10).write("We map floods.")
    paper.write("Keywords: flood, radar").write("Flood maps age quickly.\n" + FILLER, skip=10)
    assert outline(paper.read()) == [
        (("Abstract",), "We map floods."),
        ((), "Flood maps age quickly."),
    ]


def test_an_abstract_beside_the_article_info_under_a_journal_banner(paper):
    paper.write("Water and Land Research", 220, 60, size=16)
    paper.write("journal homepage: www.example.org", 220, size=8).write(TITLE, y=130, size=14)
    paper.write("a r t i c l e  i n f o", y=200).write("Keywords:\nFlood\nRadar", size=7, skip=5)
    paper.write("a b s t r a c t", 220, 200).write(SUMMARY, 220, size=8, skip=5)
    paper.write("© 2021 The Authors. All rights reserved.", 380, size=8)
    paper.heading("1. Introduction", y=300).write(FILLER).write(FILLER, RIGHT, 300)
    document = paper.read()
    assert (document.title, document.year) == (TITLE, 2021)
    assert [section for section, _ in outline(document)] == [("Abstract",)] * 2
    assert len(document.sentences) == 6


@pytest.mark.parametrize("style", [{"font": BOLD}, {"size": 11}])
def test_an_abstract_without_a_label_is_known_by_its_type(paper, style):
    paper.write(TITLE, size=18).write("Ada North^{1}, Bo South^{2} & Cy West^{1}", skip=8)
    paper.write(SUMMARY, skip=15, **style).write(f"{FILLER}\n{FILLER}", skip=15)
    document = paper.read()
    assert [s.in_abstract for s in document.sentences] == [True] * 2 + [False] * 4
    assert document.authors == ("Ada North", "Bo South", "Cy West")


@pytest.mark.parametrize("form", ["*{%s:} ", "%s: ", "*{%s} ", "*{%s}\n"])
def test_a_structured_abstract_has_its_parts_in_the_path(paper, form):
    paper.write(TITLE, size=18).heading("Abstract")
    parts = {"Background": "Maps age.", "Methods": "We use radar.", "Conclusions": "It works."}
    for label, text in parts.items():
        paper.write(form % label + text)
    document = paper.heading("Background").write(FILLER).read()
    assert outline(document) == [(("Abstract", label), text) for label, text in parts.items()]
    assert document.sentences[-1].section == ("Background",)


@pytest.mark.parametrize(
    ("section", "subsection"),
    [
        (("METHODS", 10, BOLD), ("Participants", 10, BOLD)),
        (("Methods", 13, BOLD), ("Participants", 11, BOLD)),
        (("Methods", 10, BOLD), ("Participants", 10, ITALIC)),
        (("Methods", 10, BOLD), ("Participants", 10, BOLD)),
        (("2 Methods", 10, BOLD), ("2.1 Participants", 10, BOLD)),
        (("2  |  METHODS", 11, BOLD), ("2.1  |  Participants", 11, BOLD)),
        (("II. METHODS", 10, ROMAN), ("A. Participants", 10, ITALIC)),
    ],
)
def test_a_subsection_knows_its_parent(paper, section, subsection):
    paper.write(FILLER).heading(*section).heading(*subsection).write("We enrolled 40 adults.")
    paper.heading(
        section[0].replace("ETHOD", "ESULT").replace("ethod", "esult").replace("M", "R"),
        *section[1:],
    )
    assert outline(paper.write("All of them stayed.").read()) == [
        (("Methods", "Participants"), "We enrolled 40 adults."),
        (("Results",), "All of them stayed."),
    ]


def test_a_run_in_heading_moves_into_the_path(paper):
    paper.heading("3 Experiments").write(FILLER).write("*{Data.} We use ten rivers.", skip=6)
    assert outline(paper.read()) == [(("Experiments", "Data"), "We use ten rivers.")]


def test_a_run_in_abstract_with_index_terms_and_roman_sections(paper):
    paper.write(TITLE, 180, 70, size=22).write("Ada North and Bo South", 250, size=11)
    paper.write(
        "Abstract—We map floods from radar pictures with a\nsmall network.",
        y=150,
        size=9,
        font=BOLD,
    )
    paper.write("Index Terms—floods, radar", size=9, font=BOLD, skip=6)
    paper.heading("I. INTRODUCTION", 10, ROMAN, x=135).write(FILLER)
    paper.heading("II. PROPOSED NETWORK", 10, ROMAN, x=370, y=150)
    document = paper.heading("A. Layers", 10, ITALIC, x=RIGHT).write(FILLER, RIGHT).read()
    assert document.sentences[0].text.startswith("We map floods")
    assert paths(document) == [("Abstract",), ("Introduction",), ("Proposed network", "Layers")]


def test_a_double_spaced_manuscript_with_a_title_page(paper):
    spaced = {"size": 12, "leading": 2}
    paper.write(TITLE, font=BOLD, **spaced).write("Ada North, Bo South", **spaced)
    paper.write("Department of Water, University of the Hills, Upper Town", **spaced).new_page()
    paper.write("Abstract", font=BOLD, **spaced).write(SUMMARY, **spaced).new_page()
    paper.write("It is faster than drawing them by hand.", **spaced)
    paper.write("Introduction", font=BOLD, **spaced).write(f"{FILLER}\n{FILLER}", **spaced)
    document = paper.read()
    assert (document.title, document.authors) == (TITLE, ("Ada North", "Bo South"))
    assert [s.section[0] for s in document.sentences] == ["Abstract"] * 3 + ["Introduction"] * 4


def test_a_note_beside_the_text_does_not_end_the_introduction(paper):
    paper.heading("Introduction").write(FILLER).heading("Funding", size=8)
    paper.write("The water board paid for this work.", size=8).write(FILLER, RIGHT, 100)
    assert [s.text for s in paper.read().sentences] == FILLER_SENTENCES * 2


@pytest.mark.parametrize(
    ("line", "doi"),
    [
        ("https://doi.org/10.1234/flood.2021.07.", "10.1234/flood.2021.07"),
        ("See 10.1234/one and 10.1234/two", None),
        ("https://doi.org/10.1145/nnnnnnn.nnnnnnn", None),
    ],
)
def test_a_doi_is_given_only_beyond_doubt(paper, line, doi):
    assert paper.write(FILLER).write(line, y=740, size=7).read().doi == doi


def test_a_file_name_and_a_login_in_the_properties_are_not_believed(paper):
    paper.canvas.setTitle("Microsoft Word - final draft version.docx")
    paper.canvas.setAuthor("Office User")
    document = paper.write(TITLE, size=18).heading("Introduction").write(FILLER).read()
    assert (document.title, document.authors, document.year) == (TITLE, (), None)
