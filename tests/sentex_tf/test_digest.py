from dataclasses import replace

import pytest

from sentex_tf import Digest, KeyPhrases
from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.cues import section_kind
from sentex_tf.digest import with_digest
from tests.sentex_tf.fake_engine import ABSTRACT_TEXT, paper


def texts(document, part):
    return [document.sentences[index].text for index in getattr(document.digest, part)]


def body(**sections):
    return [Paragraph(text, (name.replace("_", " "),)) for name, text in sections.items()]


def test_each_part_leads_with_the_sentence_that_plays_its_role():
    digest = paper().digest

    assert (digest.problem[0], digest.aim, digest.finding) == (0, (1,), (3,))
    assert {1, 2} <= set(digest.method)


def test_top_cuts_the_ranking():
    document = paper()

    assert with_digest(document, 1).digest.method == document.digest.method[:1]


def test_a_stated_gap_beats_a_mention_of_the_task():
    gap = "It is unclear whether old maps can still be trusted."
    sections = body(Introduction=f"Flood mapping is a popular task in remote sensing. {gap}")

    assert texts(paper(abstract="", body=sections), "problem")[0] == gap


def test_little_is_known_is_a_gap_whatever_the_model_says():
    gap = "Little is currently known about the nests of forest owls."
    sections = body(Introduction=f"Flood mapping is a popular task in remote sensing. {gap}")

    assert texts(paper(abstract="", body=sections), "problem")[0] == gap


def test_the_papers_own_limitation_is_not_its_problem():
    gap = "It is unclear whether old maps can still be trusted."
    sections = body(Introduction=f"One limitation is that it is unclear how we scale. {gap}")

    assert texts(paper(abstract="", body=sections), "problem")[0] == gap


def test_own_work_beats_related_work_and_back_matter_is_left_out():
    own = "We fit a sparse regression to the gauge readings."
    sections = body(
        Related_work="A deep network was used for rivers before [3].",
        Methods=own,
        Acknowledgements="We thank the makers of the pretrained transformer.",
    )

    assert texts(paper(abstract="", body=sections), "method") == [own]


def test_a_restated_sentence_is_left_out_of_every_part():
    again = body(Introduction="In this paper, we propose radar networks for flood mapping.")
    digest = paper(body=again).digest

    assert digest.aim == (1,)
    assert 4 not in digest.method


def test_lists_are_empty_where_nothing_fits():
    document = paper(abstract="", body=body(Results="Water levels rise and fall with the moon."))

    assert (document.digest, document.key_phrases) == (Digest(), KeyPhrases())
    assert with_digest(assemble("empty", [])).digest == Digest()


def test_a_code_notice_is_not_a_key_sentence():
    notice = "Code for our radar network is available at https://example.org/floods."
    document = paper(abstract=f"{ABSTRACT_TEXT} {notice}", body=())

    assert document.sentences[4].discourse == "code"
    assert 4 not in document.digest.method


@pytest.mark.parametrize("without", [("roles",), ("roles", "discourse"), ("scores", "roles")])
def test_a_model_that_lacks_heads_still_gives_a_digest(without):
    digest = paper(without=without).digest

    assert (digest.problem[0], digest.aim) == (0, (1,))
    assert 2 in digest.method
    assert digest.finding == (() if "discourse" in without else (3,))


@pytest.mark.parametrize("vague", ["our proposed approach", "reduce"])
def test_key_phrases_merge_variants_and_drop_generic_ones(vague):
    sections = body(Methods="Radar networks scale. The network is small. Deep taggers do not.")
    document = paper(body=sections)
    last = document.sentences[-1]
    generic = replace(last, phrases=(replace(last.phrases[0], text=vague),))
    document = with_digest(replace(document, sentences=(*document.sentences[:-1], generic)))

    assert document.key_phrases == KeyPhrases(
        ("flood mapping",), ("radar network", "random forest")
    )


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("Abstract/Results", "abstract"),
        ("1 Background", "introduction"),
        ("1 Introduction/1.2 Related Work", "related"),
        ("MATERIALS AND METHODS/Evaluation", "methods"),
        ("Results and discussion", "results"),
        ("4 Discussion", "conclusion"),
        ("Conclusions and future work", "conclusion"),
        ("Discussion/Limitations", "outlook"),
        ("Authors' contributions", "back_matter"),
        ("Learning from preferences", "other"),
    ],
)
def test_sections_are_known_by_their_headings(path, kind):
    assert section_kind(tuple(path.split("/"))) == kind
