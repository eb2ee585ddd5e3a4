import random

import pytest

from sentex_tf.citations import mask_citations

# What stands between « and » is a citation.
CITED = [
    "Parsers drift «[3]», as do taggers «[4–6], [9]».",
    "It is known «[ reference ]».",
    "See «[3, Theorem 2]» and «[Abc84]».",
    "We extend prior work «(Ito 2020; Roy 2021)» to audio.",
    "It fails «(e.g., Author et al., 2019a,b; van der Writer & Editor, 2020, p. 4)».",
    "«Author et al. (2019)» and «Writer and Editor [4]» ignore drift.",
    "«Author et al.12» ignore drift.",
    "It is rare «(World Health Organization, 2020)».",
    "It is rare (reviewed in «Author and Writer, 2020»; Figure 2).",
    "It is rare «(Řeka and Łąka, 2010)».",
    "Relapse is common.«4,5»",
    "Relapse is common,«⁴˒⁵» but mild.",
    "Attention helps «[@first2017; @DBLP:conf/x/Y18]».",
    "Attention helps «\\cite{first}».",
    "Methods include adaptation «[12,13,[14][15]» and fusion.",
    "It began in 2019 «[3, 4]».",
]
UNCITED = [
    "Scores lie in [0, 1] or [0.5, 2].",
    "We draw k ∈ [1, 5] and n in the range [2, 10].",
    "Median age was 45 [32–60].",
    "We read x[1] first.",
    "The plot covers 3 m² and holds 10⁶ cells.",
    "The trial began (March 2020) at a workshop (SemEval 2010).",
    "See Eq. (3) and Fig.4",
    "The dose was 2.5",
]


@pytest.mark.parametrize("case", CITED)
def test_citations_become_one_mark(case):
    pieces = case.replace("»", "«").split("«")
    assert mask_citations("".join(pieces)).text == "CITE".join(pieces[::2])


@pytest.mark.parametrize("text", UNCITED)
def test_numbers_and_names_stay(text):
    assert mask_citations(text).text == text


def test_spans_map_both_ways():
    masked = mask_citations("BERT[3] beats LSTMs (Author, 2019) easily.")
    assert masked.text == "BERT CITE beats LSTMs CITE easily."
    assert masked.original_span(16, 21) == (14, 19)
    assert masked.masked_span(35, 41) == (27, 33)
    assert masked.original_span(23, 25) == (20, 34)


def test_text_outside_citations_is_untouched():
    rng = random.Random(0)
    pieces = ["[1]", " ", "(", ")", "Author", " et al.", ", ", "2019", "word", "[", "4", ".", "²"]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=15))
        masked = mask_citations(text)
        restored = masked.text
        for start, end, original_start, original_end in reversed(masked.replacements):
            restored = restored[:start] + text[original_start:original_end] + restored[end:]
        assert restored == text


@pytest.mark.parametrize("unit", ["1, ", "[1", "(Author, 2019; ", "Author, ", "Aa ", "[@", "A"])
def test_long_runs_do_not_stall(unit):
    assert mask_citations("See [" + unit * 2000).text.startswith("See ")
