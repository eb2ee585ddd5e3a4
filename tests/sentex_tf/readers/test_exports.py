import csv
import gzip
import io
import json

import pytest

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from sentex_tf.readers import Failure, NoText, read
from sentex_tf.readers.pubmed import AbstractPart, iter_articles
from sentex_tf.records import to_record
from tests.sentex_tf.readers.inputs import (
    EXAMPLES,
    example,
    example_rows,
    placed,
    read_content,
    summary,
    texts,
    workbook,
)

EXPORTS = sorted(path.name for path in EXAMPLES.glob("records*"))
EXPECTED = [
    (
        "Keeping flood maps current",
        "10.0000/example.1",
        2021,
        ("Author, A.", "Writer, B."),
        [
            ("Abstract", "Flood maps age quickly, and redrawing them by hand takes months."),
            ("Abstract", "We train a U-Net on radar images to redraw them in a day."),
            ("Abstract", "Overlap with surveyed maps rises from 0.71 to 0.84."),
        ],
    ),
    (
        "Counting bees from hive sound",
        "10.0000/example.2",
        2022,
        ("Author, C.",),
        [
            ("Abstract > Background", "Opening a hive to count bees disturbs the colony."),
            (
                "Abstract > Methods",
                "We fit a Gaussian process to the sound of 40 hives kept at 35 °C.",
            ),
            ("Abstract > Results", "The “naïve” count’s error fell by 12% (p < 0.05)."),
        ],
    ),
    "Editorial",
]
SAVED_AS = {
    "as is": str.encode,
    "with a byte-order mark and CRLF": lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "gzipped": lambda text: gzip.compress(text.encode()),
    "pasted from a web page": lambda text: text.replace("AB ", "AB\xa0").encode(),
    "after blank lines": lambda text: f"\n\n{text}".encode(),
}


def delimited(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_gives_the_same_records(tmp_path, name, saved):
    assert summary(read_content(tmp_path, SAVED_AS[saved](example(name)))) == EXPECTED


def test_another_encoding_is_named_not_misread(tmp_path):
    content = example("records.csv").encode("cp1252")
    with pytest.raises(InputError, match="--encoding windows-1252"):
        read_content(tmp_path, content)
    assert summary(read_content(tmp_path, content, encoding="windows-1252")) == EXPECTED


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(example("records.ris").encode())))
    assert summary(read("-")) == EXPECTED


@pytest.mark.parametrize("separator", ",;\t|")
def test_untidy_tables(tmp_path, separator):
    header, first, *rest = example_rows()
    header = [f"{name.upper()} " for name in header]
    rows = [["Summary"], ["Search of 1 May", ""], [], header, first, [""] * 6, header, *rest]
    assert summary(read_content(tmp_path, delimited(rows, separator))) == EXPECTED


def test_ieee_xplore(tmp_path):
    row = {
        "Document Title": "Radar floods",
        "Authors": "A. Author; B. Writer",
        "Author Affiliations": "Example University, Exampleton; Example Institute",
        "Publication Title": "Transactions on Examples",
        "Date Added To Xplore": "3 Jan 2022",
        "Publication Year": "2021",
        "Abstract": "We map floods, by radar.",
        "ISSN": "0000-0000",
        "DOI": "10.0000/example.1",
        "Author Keywords": "radar;floods",
        "Document Identifier": "IEEE Journals",
    }
    sentences = [("Abstract", "We map floods, by radar.")]
    assert summary(read_content(tmp_path, delimited([row, row.values()]))) == [
        ("Radar floods", "10.0000/example.1", 2021, ("A. Author", "B. Writer"), sentences)
    ]


def test_a_workbook_with_a_cover_sheet(tmp_path):
    content = workbook([["Summary"], ["Three hits"]], [["My search"], [], *example_rows()])
    assert summary(read_content(tmp_path, content)) == EXPECTED


def test_an_unknown_text_column_must_be_named(tmp_path):
    content = "Title,Notes\nMaps,We map floods.\n"
    with pytest.raises(InputError, match=r"found: Title, Notes.*--text-column"):
        read_content(tmp_path, content, "a.csv")
    with pytest.raises(InputError, match='no column is named "Nots"'):
        read_content(tmp_path, content, "a.csv", text_column="Nots")
    (document,) = read_content(tmp_path, content, text_column="notes")
    assert texts(document) == ["We map floods."]


def test_web_of_science_tables_have_unbalanced_quotes_and_extra_cells(tmp_path):
    content = (
        'PT\tTI\tID\tAB\tUT\nJ\t"Open quote\tBEES\tWe test bees.\tWOS:1\t\nJ\tB\t\tTwo.\tWOS:2\t\n'
    )
    results = read_content(tmp_path, content)
    assert [(r.id, r.text) for r in results] == [("WOS:1", "We test bees."), ("WOS:2", "Two.")]


def test_ris_with_stray_lines(tmp_path):
    content = "\ufeff1.\nTY  - JOUR\nN2  - We test bees.\nER  - \nhttps://example.org/link\n"
    (document,) = read_content(tmp_path, content, "refs.txt")
    assert texts(document) == ["We test bees."]


def test_ris_abstracts_may_wrap_and_repeat(tmp_path):
    content = "TY  - JOUR\nAB  - We test\nbees.\nAB  - They live.\nN2  - Same again.\nER  -\n"
    assert read_content(tmp_path, content)[0].text == "We test bees. They live."


def test_endnote(tmp_path):
    (document,) = read_content(tmp_path, "%0 Journal Article\n%T Bees\n%X We test bees.\n")
    assert (document.title, document.text) == ("Bees", "We test bees.")


def test_bibtex_as_databases_write_it(tmp_path):
    content = (
        '@ARTICLE{a,\nAbstract={{BERT} costs $5 & 50% of {\\"O}l, as $\\alpha$ shows.},}'
        '@ARTICLE{a,\nabstract="We test bees.", note={1}, note={2}}\n@comment{done}'
    )
    first, second = read_content(tmp_path, content.replace("$5", "\\$5"))
    assert first.text == "BERT costs $5 & 50% of Öl, as α shows."
    assert second.text == "We test bees."


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('{"abstract": "One."}\n{"abstract": \n{"abstract": "Two."}\n', 2),
        ('{"abstract": "One."}\n\n{"abstract": 7}\n{"abstract": "Two."}\n', 3),
        ('{"abstract": "One."}\n{"prose": "Lost."}\n{"abstract": "Two."}\n', 2),
        ('{"abstract": "One."}\n{"sentences": [{}]}\n{"abstract": "Two."}\n', 2),
        ('title,abstract\nA,One.\nB,"Say "no" now."\nC,Two.\n', 3),
        ("title,abstract,year\nA,One.,1\nB,Cut, here.,2\nC,Two.,3\n", 3),
        ("TY  - JOUR\nAB  - One.\nER  -\nTY  - JOUR\nAB  - Cu\nTY  - JOUR\nAB  - Two.\nER  -", 4),
        ("title,abstract,year\nA,One.,1\nPage 2\nC,Two.,3\n", 3),
        ("@misc{a, abstract={One.}}\n@misc{b,\nx\nabstract={Lost}}\n@misc{c, abstract={Two.}}", 2),
        ("@misc{a, abstract={One.}}\n@misc{b, abstract={Cu\n@misc{c, abstract={Two.}}", 2),
    ],
)
def test_a_bad_record_is_named_and_costs_only_itself(tmp_path, content, line):
    first, failure, last = read_content(tmp_path, content)
    assert isinstance(failure, Failure)
    assert f"input.txt, line {line}: " in failure.message
    assert (first.text, last.text) == ("One.", "Two.")


def test_pubmed_inline_tags_and_labels(tmp_path):
    content = example("records-pubmed.xml").replace(
        "We fit a Gaussian", "We grew 10<sup>6</sup> <i>E. coli</i> in H<sub>2</sub>O. A Gaussian"
    )
    document = read_content(tmp_path, content)[1]
    assert placed(document)[1] == ("Abstract > Methods", "We grew 10⁶ E. coli in H2O.")
    assert len(document.sentences) == 4


def test_pubmed_articles_for_training():
    _, bees, editorial = iter_articles(EXAMPLES / "records-pubmed.xml")
    assert (bees.pmid, bees.publication_types) == ("2", ("Journal Article",))
    assert bees.abstract[0] == AbstractPart(
        "BACKGROUND", "BACKGROUND", "Opening a hive to count bees disturbs the colony."
    )
    assert (editorial.title, editorial.abstract) == ("Editorial", ())


def test_json_lines_with_split_sentences_and_a_body(tmp_path):
    record = {"id": 7, "abstract": ["Not split. At all", "Next."], "text": "Methods\n\nWe map."}
    (document,) = read_content(tmp_path, json.dumps(record))
    assert document.id == "7"
    assert placed(document) == [
        ("Abstract", "Not split. At all"),
        ("Abstract", "Next."),
        ("Methods", "We map."),
    ]


def test_our_own_record_reads_back(tmp_path):
    (document,) = read(EXAMPLES / "paper.md")
    assert read_content(tmp_path, json.dumps(to_record(document))) == [document]


SPANS = {"abstract": '[{"start": 5, "end": 19}]', "title": '[{"start": 0, "end": 4}]'}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "value",
    [
        {
            "results": [
                {
                    "title": "Maps",
                    "abstract_inverted_index": {"map": [1], "We": [0], "floods.": [2]},
                }
            ]
        },
        {"title": "{M}aps", "abstract": " We \\emph{map}\nfloods.\n", "journal-ref": None},
        {"title": "Maps", "pdf_parse": {"abstract": [{"text": "We map floods."}], "body_text": []}},
        {"corpusid": 1, "content": {"text": "Maps We map floods.", "annotations": SPANS}},
        {
            "message": {
                "items": [{"title": ["Maps"], "abstract": "<jats:p>We map floods.</jats:p>"}]
            }
        },
        [{"Title": "Maps", "abstractNote": "We map floods."}],
    ],
    ids=["OpenAlex", "arXiv", "doc2json", "S2ORC", "Crossref", "list"],
)
def test_json_of_other_databases(tmp_path, value, indent):
    (document,) = read_content(tmp_path, json.dumps(value, indent=indent))
    assert (document.title, placed(document)) == ("Maps", [("Abstract", "We map floods.")])


@pytest.mark.parametrize(
    ("abstract", "kept"),
    [
        ("We map. (C) 2010 Example B.V. All rights reserved.", "We map."),
        ("We map.Copyright © 2019 by the authors. Licensee Example.", "We map."),
        ("© 2019 Example Ltd. All rights reserved. We map floods.", "We map floods."),
        ("© 2018 Example Ltd Maps age very quickly. We map.", "Maps age very quickly. We map."),
        ("© 2018 Example B.V. Flood maps age quickly. We map.", "Flood maps age quickly. We map."),
        ("© 2018 The Authors. Published by Example Inc. Maps age so fast.", "Maps age so fast."),
        ("© 2018 Example Press Society for the study of maps. We map.", "We map."),
        ("We map. [ABSTRACT FROM AUTHOR]", "We map."),
        ("We map.(ABSTRACT TRUNCATED AT 250 WORDS)", "We map."),
        ("We use MapKit© and (c) 2000 photos that we took.", None),
        ("Copyright law is unclear. It hinders mapping.", None),
        (
            "Abstract: We ﬁt <i>E. coli</i> &amp; yeast at p<0.1, n>3.",
            "We fit E. coli & yeast at p<0.1, n>3.",
        ),
        ("We reach 68\\% with $\\beta$-VAE.", "We reach 68% with β-VAE."),
        ("BERT: a model. Results show gains.", None),
        ("[No abstract available]", ""),
        ("We map. 2010 Example B.V. All rights reserved.", "We map."),
        ("N/A", ""),
        ("© 2020 Example Press.", ""),
    ],
)
def test_notices_fillers_and_markup_are_dropped(tmp_path, abstract, kept):
    (result,) = read_content(tmp_path, delimited([["title", "abstract"], ["T", abstract]]))
    assert isinstance(result, NoText if kept == "" else Document)
    assert getattr(result, "text", "") == (abstract if kept is None else kept)
