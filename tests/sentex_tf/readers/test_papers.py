import gzip

import pytest

from sentex_tf.citations import mask_citations
from sentex_tf.errors import InputError
from sentex_tf.readers import ReadOptions, find_files, read, read_text
from sentex_tf.readers.language import looks_english
from tests.sentex_tf.readers.inputs import (
    EXAMPLES,
    example,
    example_word_document,
    placed,
    read_content,
    tarred,
    texts,
    zipped,
)

PROJECT = {
    "src/main.tex": example("paper.tex").replace("We train a", "\\input{parts/model}"),
    "src/parts/model.tex": "We train a % a\n",
    "src/figure.tex": "\\documentclass{standalone}",
}
PAPERS = {
    **{path.name: path.read_bytes() for path in sorted(EXAMPLES.glob("paper*"))},
    "docx": example_word_document(),
    "tar.gz": gzip.compress(tarred(PROJECT)),
    "zip": zipped(PROJECT),
}


def jats(body):
    return f"<article><body>{body}</body></article>"


def latex(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


@pytest.mark.parametrize("name", PAPERS)
def test_every_format_gives_the_same_paper(tmp_path, name):
    (document,) = read_content(tmp_path, PAPERS[name])
    assert document.title == "Keeping flood maps current"
    assert [(section, mask_citations(text).text) for section, text in placed(document)] == [
        ("Abstract", "Flood maps age quickly."),
        ("Abstract", "We redraw them from radar."),
        ("Introduction", "Surveys are slow CITE."),
        ("Introduction", "No method yet copes with cloud cover."),
        ("Methods > Model", "We train a U-Net on Sentinel-1 images."),
    ]


@pytest.mark.parametrize("name", ["paper-jats.xml", "paper.tei.xml"])
def test_xml_metadata(name):
    (paper,) = read(EXAMPLES / name)
    assert (paper.doi, paper.year, paper.authors) == ("10.0000/example.1", 2021, ("Author, A.",))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We rank the\nWikipedia pages.\n\nResults\n\nRecall doubles.",
            [("", "We rank the Wikipedia pages."), ("Results", "Recall doubles.")],
        ),
        ("We map floods", [("Abstract", "We map floods")]),
        (
            "METHODS\n\nParticipants\n\nWe enrolled 40 adults.",
            [("Methods > Participants", "We enrolled 40 adults.")],
        ),
        (
            "a b s t r a c t\n\nWe map floods.\n\nKeywords: maps\n\nFlood maps age quickly.",
            [("Abstract", "We map floods."), ("", "Flood maps age quickly.")],
        ),
        (
            "Abstract\nBackground\nMaps age.\nMethods\nWe map.\nBackground\nFloods recur.",
            [
                ("Abstract > Background", "Maps age."),
                ("Abstract > Methods", "We map."),
                ("Background", "Floods recur."),
            ],
        ),
        (
            "We mea-\nsure what graph-\nbased tools measure.",
            [("Abstract", "We measure what graph-based tools measure.")],
        ),
        (
            "Methods\n\nWe map.\n\nReferences\n\nAuthor, A. Maps.\n\nAppendix A\n\nWe prove it.",
            [("Methods", "We map."), ("Appendix A", "We prove it.")],
        ),
        (
            "Maps\nA. Author1\n\nAbstract\nWe map.\nKeywords: maps\n1. Introduction\nMaps age.",
            [("Abstract", "We map."), ("Introduction", "Maps age.")],
        ),
        (" \n", []),
    ],
)
def test_plain_text(text, expected):
    assert placed(read_text(text)) == expected


def test_one_sentence_a_line():
    options = ReadOptions(sentence_per_line=True)
    assert texts(read_text("We map\nit works. Well.\n", options=options)) == [
        "We map",
        "it works. Well.",
    ]


@pytest.mark.parametrize(
    "text",
    ["Title, author, year\nand more are read.", "[1] is cited here.", "Text, however, is hard."],
)
def test_prose_is_not_taken_for_data(tmp_path, text):
    assert texts(read_content(tmp_path, text)[0]) == [text.replace("\n", " ")]


def test_markdown_front_matter_and_formulas(tmp_path):
    content = (
        "---\ntitle: Maps\nabstract: We map.\ndate: 2021-01-02\n---\n"
        "We minimise\n\n$$a_b$$\n\nwhere a is cost."
    )
    (paper,) = read_content(tmp_path, content)
    assert (paper.title, paper.year) == ("Maps", 2021)
    assert placed(paper) == [
        ("Abstract", "We map."),
        ("", "We minimise [formula] where a is cost."),
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<p>It is rare (<xref ref-type="bibr">1</xref>–<xref ref-type="bibr">3</xref>).</p>',
            ["It is rare [1–3]."],
        ),
        (
            "<p>It is rare.<sup>4,5</sup> We sow 2 m<sup>2</sup>.</p>",
            ["It is rare.[4,5]", "We sow 2 m2."],
        ),
        (
            "<p>We minimise</p><disp-formula><label>(3)</label>L = a,</disp-formula>"
            "<p>where <inline-formula><tex-math>\\documentclass{minimal}\\usepackage{amsmath}"
            "\\begin{document}$$\\alpha$$\\end{document}</tex-math></inline-formula> is cost.</p>",
            ["We minimise [formula], where α is cost."],
        ),
    ],
)
def test_jats_paragraphs(tmp_path, body, expected):
    assert texts(read_content(tmp_path, jats(body))[0]) == expected


def test_a_set_of_jats_articles(tmp_path):
    content = f"<pmc-articleset>{jats('<p>One.</p>')}{jats('<p>Two.</p>')}</pmc-articleset>"
    assert [paper.text for paper in read_content(tmp_path, content)] == ["One.", "Two."]


def test_latex_macros_and_includes(tmp_path):
    (tmp_path / "part.tex").write_text("We propose \\sys{XL}. % old draft\n")
    (tmp_path / "old.tex").write_text("This was cut.")
    content = latex(
        "\\input{part}\n%\\input{old}\n\\input{lost}", "\\newcommand{\\sys}[1]{\\textsc{Fern}-#1}"
    )
    (paper,) = read_content(tmp_path, content)
    assert texts(paper) == ["We propose Fern-XL."]
    assert "lost was not found" in paper.warnings[0]


@pytest.mark.parametrize(
    ("preamble", "body", "expected"),
    [
        (
            "",
            "We minimise\n\\[ L = a, \\]\nwhere $a$ is 5\\%.",
            "We minimise [formula], where a is 5%.",
        ),
        (
            "",
            "We \\iffalse do not \\fi use \\texttt{gcc} (\\href{http://a/%20}{site}).",
            "We use gcc (site).",
        ),
        (
            "\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}",
            "Let \\be x. \\ee",
            "Let [formula].",
        ),
        (
            "\\newcommand{\\hi}[2][big]{#1 #2}",
            "A \\hi{map}, \\hi[old]{sea}.",
            "A big map, old sea.",
        ),
        ("\\newif\\iflong\\longtrue", "A \\iflong long\\else short\\fi{} map.", "A long map."),
        (
            "\\def\\size#1{\\lvert#1\\rvert}",
            "At $\\size{x}$, \\SI{5}{\\metre}.",
            "At |x|, 5 metre.",
        ),
        ("\\renewcommand{\\emph}[1]{\\emph{#1}}", "We \\emph{map}.", "We map."),
        ("", "As \\citet[p.~2]{a_b} and Section~\\ref{s} say.", "As [@a_b] and Section [ref] say."),
    ],
)
def test_latex_prose(tmp_path, preamble, body, expected):
    assert texts(read_content(tmp_path, latex(body, preamble))[0]) == [expected]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("1. Journal.\n\nWe map.\n\nPMID: 1\n\n2. Journal.", "laid out for people"),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        ("<?xml version='1.0'?><feed/>", "root <feed>"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a format"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (jats(""), "no abstract or body"),
        (example("paper.tex")[:400], "cut short"),
        (zipped({"a.png": ""}), "no LaTeX paper"),
        ("title,abstract\n", "no records"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(InputError, match=f"input.txt.*{message}"):
        read_content(tmp_path, content)


def test_a_gzipped_pdf_keeps_its_own_name(tmp_path):
    content = gzip.compress((EXAMPLES.parent / "sample-paper.pdf").read_bytes())
    (paper,) = read_content(tmp_path, content, "study.pdf.gz")
    assert (paper.id, paper.source) == ("study", str(tmp_path / "study.pdf.gz"))
    assert paper.sentences[0].boxes


@pytest.mark.parametrize(
    "content",
    [
        latex("\\section{Methods}We map.\n\\appendix\n\\section{Proofs}It holds."),
        latex(
            "\\section{Methods}We map."
            "\\begin{appendices}\\section{Proofs}It holds.\\end{appendices}"
        ),
        "<article><body><sec><title>Methods</title><p>We map.</p></sec></body><back><app-group>"
        "<app><title>Proofs</title><p>It holds.</p></app></app-group></back></article>",
        "<TEI><text><body><div><head>Methods</head><p>We map.</p></div></body><back>"
        '<div type="annex"><div><head>Proofs</head><p>It holds.</p></div></div>'
        "</back></text></TEI>",
        "# Methods\n\nWe map.\n\n# References\n\nAuthor.\n\n# A Notes\n\n# Proofs\n\nIt holds.",
    ],
)
def test_an_appendix_says_so_in_its_path(tmp_path, content):
    (paper,) = read_content(tmp_path, content)
    assert placed(paper) == [("Methods", "We map."), ("Appendix > Proofs", "It holds.")]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.ris: no such file"):
        list(read(tmp_path / "absent.ris"))


def test_a_folder_counts_a_latex_project_once(tmp_path):
    root = latex("\\input{parts/a}\\bibliography{refs}")
    files = {"b/main.tex": root, "b/parts/a.tex": "\\includegraphics[width=1cm]{figs/plot}"}
    skipped = "b/refs.bib b/main.pdf b/figs/plot.pdf b/main.aux .git/a.txt a/photo.JPG ~$draft.docx"
    wanted = ["a/export.bib", "a/notes.tex", "b/main.tex", "b/other.pdf", "c.pdf"]
    for name in [*skipped.split(), *wanted, *files]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(files.get(name, ""))
    (tmp_path / "loop").symlink_to(tmp_path)
    assert list(find_files(tmp_path)) == [tmp_path / name for name in wanted]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        (example("paper.txt"), True),
        ("TNF-α, IL-6", True),
        ("Die Karten veralten schnell, und wir zeichnen sie mit Radar in einem Tag neu.", False),
        ("Los mapas envejecen pronto, por lo que los dibujamos de nuevo con un radar.", False),
        ("洪水地图很快就会过时，我们用 U-Net 重新绘制。", False),
    ],
)
def test_language(text, english):
    assert looks_english(text) is english
