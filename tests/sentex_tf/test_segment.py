import random

import pytest

from sentex_tf.segment import split_sentences

# "‖" stands for the space between two sentences.
CASES = [
    "Okoro et al. [2019] ignore drift.‖We follow Lind et al.‖Our data differ.",
    "Growth of X. oryzae pv. oryzae slows [Fig. 3(b)].‖We added vitamin D.‖Yield rose.",
    "Relapse is common.4,5‖We test a dose of 2.5 mg.[6]‖It is safe.",
    "We rank the\nWikipedia pages.‖Recall doubles.",
    "1) Sort rows.‖2) Sort rows.‖See Table ??",
    "1. Sort rows.‖2. Merge them.",
    "Relapse is common.⁴˒⁵‖Trials are few. [7, 8]‖We ran one.",
    "Drift is common.‖[3] ignore it.",
    "Lind et al. (2020) and Lind et al.12 agree, i.e. BERT helps.‖See Eq. (3) and Fig. S2.",
    "Some models, e.g. BERT, fail vs. LSTMs.‖No. 5 did not.‖The answer is no.‖We stop.",
    "It is sold in the U.S. Midwest.‖It is banned in the U.K.‖We ask why.",
    "A proof by J. R. Author is in Appendix A.‖Proofs are short.",
    "Levels fell.‖mRNA rose.‖p53 did not.‖β-actin was the control.",
    "We enrolled adults.‖40 left (see Ref. 3. It lists them) early.",
    "It is in Table. 1.‖See Figure. 2b and Section. IV.‖Read the Table.‖40 adults left.",
    "Suppl. Table 2 is from SPSS v. 25.‖Bars are mean ± s.d.‖Mice got 5 mg i.v. PBS daily.",
    "Does it scale?‖It does!‖They said “it works.”‖We agree.",
    "It took 5 ms.‖Peaks were read by LC-MS.‖Samples were kept at 4 °C.‖Cells grew.",
    "The mean was 3.5 Gy (p = 0.05).‖Bacillus sp. AB1 grew on rice, oats, etc.‖Growth was slow.",
    "We saw two things.‖(i) Loss fell.‖(ii) Recall rose.",
    "we parse text .‖it works .",
    "It is known [@a2020; @b2021].‖We use node.js and scikit-learn.org data.",
]


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize("case", CASES)
def test_splits_where_a_reader_would(case):
    assert sentences(case.replace("‖", " ")) == case.split("‖")


def test_a_blank_line_ends_a_sentence():
    assert sentences(" Results\n \nRecall doubles.\n") == ["Results", "Recall doubles."]


def test_a_lost_space_does_not_hide_the_boundary():
    assert sentences("Maps age.We redraw them.") == ["Maps age.", "We redraw them."]


@pytest.mark.parametrize("unit", ["1, ", ".", "(", "[1]", " ", "\n", "A. ", ".1", "a", "? "])
def test_long_runs_do_not_stall(unit):
    assert split_sentences("See.[" + unit * 30_000 + "] x")


def test_spans_are_ordered_and_lose_nothing():
    rng = random.Random(0)
    pieces = [*'.?!()[]"\n\t  ', "et al.", "Fig.", " We ", "4,5", "é", "😀", "。", " D. ", "\u00a0"]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randrange(40)))
        edges = [edge for span in split_sentences(text) for edge in span]
        assert edges == sorted(edges)
        assert all(sentence and sentence == sentence.strip() for sentence in sentences(text))
        assert "".join("".join(sentences(text)).split()) == "".join(text.split())
