import gzip
import json
from dataclasses import replace

import pytest

from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.document import Phrase
from sentex_tf.errors import InputError
from sentex_tf.records import to_record
from training.datasets import load_dataset

CSV = (
    'document,text,label\na,"Café noise, it seems, hurts.",problem\na,We filter it.,M\nb,Done.,O\n'
)
ROWS = [
    {"document": "a", "text": "Café noise, it seems, hurts.", "label": "problem"},
    {"document": "a", "text": "We filter it.", "label": "M"},
    {"document": "b", "text": "Done.", "label": "O"},
]
EXPECTED = [
    [("Café noise, it seems, hurts.", "problem"), ("We filter it.", "method")],
    [("Done.", "neither")],
]


def gold(dataset):
    return [[(s.text, s.label or s.discourse) for s in d.sentences] for d in dataset.documents]


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.encode("utf-16"),
        gzip.compress(CSV.encode(), mtime=0),
        "My labels\n\n" + CSV + ",,\n",
        CSV.replace("document,", "id,"),
        CSV.replace("\na,We", "\n,We"),
        "Label;Sentence;Paper ID\nT;Café noise, it seems, hurts.;a\n"
        "O;Done.;b\nMethod ;We filter it.;a",
        "doc\ttext\tlabel\n" + "\n".join("\t".join(row.values()) for row in ROWS),
        "\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS, indent=2),
    ],
)
def test_the_same_rows_however_they_were_saved(load, content):
    dataset = load(content)
    assert (dataset.task, dataset.has_phrases, gold(dataset)) == ("problem-method", False, EXPECTED)


@pytest.mark.parametrize(
    "content",
    [
        "section,text,label\nAbstract > Aims,A.,T\nabstract,B.,M\nAbstract syntax,C.,M\n,D.,O\n",
        "\n".join(
            json.dumps({"section": section, "text": "A.", "label": "T"})
            for section in (["Abstract", "Aims"], "Abstract", ["Methods", "Abstract"], None)
        ),
    ],
)
def test_a_section_field_marks_the_sentences_of_abstracts(load, content):
    (document,) = load(content).documents
    assert [sentence.in_abstract for sentence in document.sentences] == [True, True, False, False]


def test_quotation_marks_in_a_tsv_do_not_swallow_rows(load):
    dataset = load('text\tlabel\n"Deep nets fail.\tT\nSo we say."\tO\n')
    assert gold(dataset) == [[('"Deep nets fail.', "problem"), ('So we say."', "neither")]]


def test_row_numbers_are_not_documents_and_an_empty_label_is_context(load):
    assert gold(load("id,text,label\n1,A [3].,MT\n2,B.,\n")) == [
        [("A CITE.", "both"), ("B.", None)]
    ]


def test_discourse_labels_make_a_discourse_dataset(load):
    content = "pmid,text,label\n1,A.,METHODS\n1,B.,Objective\n2,C.,conclusion\n"
    three, five = load(content), load(content, five_labels=True)
    assert three.task == "discourse" and three.documents[0].sentences[0].in_abstract
    assert gold(three) == [[("A.", "technique"), ("B.", "background")], [("C.", "observation")]]
    assert gold(five) == [[("A.", "method"), ("B.", "objective")], [("C.", "conclusion")]]


def test_labelled_lines(load):
    dataset = load("# 1\n### x\n## Owls\n\n0\tA.\n1   B.\n# an aside\n2 \t C.\n### x\n-1\tD.\n")
    assert gold(dataset) == [
        [("A.", "background"), ("B.", "technique"), ("C.", "observation")],
        [("D.", None)],
    ]
    assert dataset.documents[0].title == "Owls"


def test_the_authors_plain_layout(load):
    dataset = load("7\twe tag ##ged a low - cost - lr ##b - lc - rr ##b - set .\tMT\n8\tok .\tO\n")
    assert gold(dataset) == [[("we tagged a low-cost (lc) set.", "both"), ("ok.", "neither")]]


def test_the_authors_layout_with_neighbours(load):
    rows = ["start%%%a .%%%b .\tT", "a .%%%b .%%%end\tM", "start%%%c .%%%end\tO", "x%%%d .%%%y\tO"]
    assert gold(load("".join(f"{n}\t{row}\n" for n, row in enumerate(rows)))) == [
        [("a.", "problem"), ("b.", "method")],
        [("c.", "neither")],
        [("x", None), ("d.", "neither"), ("y", None)],
    ]


def record(**second):
    document = assemble(
        "p", [Paragraph(("As in [1], we use tallies.", "Owls hide."), ("Abstract",))]
    )
    said = {"label_source": "model", "roles": {"gap": 0.5, "aim": 0.5}, "discourse": "technique"}
    first, last = (replace(sentence, **said) for sentence in document.sentences)
    sentences = (
        replace(first, label="method", phrases=(Phrase("method", "tallies", 18, 25),)),
        replace(
            last, **{"label": "method", "phrases": (Phrase("method", "Owls", 0, 4),), **second}
        ),
    )
    return json.dumps(to_record(replace(document, sentences=sentences))) + "\n"


def test_a_corrected_record_tells_what_was_reviewed(load):
    dataset = load(record(label="problem", label_source="user"))
    first, second = dataset.documents[0].sentences
    assert [(s.label, s.label_source) for s in (first, second)] == [
        ("method", "model"),
        ("problem", "user"),
    ]
    assert first.text[first.phrases[0].start : first.phrases[0].end] == "tallies"
    assert second.phrases == ()
    assert first.roles is None and first.discourse is None


def test_an_uncorrected_record_gets_a_warning(load, caplog):
    dataset = load(record() * 2)
    assert dataset.has_phrases and "label_source" in caplog.text
    assert len({document.id for document in dataset.documents}) == 2
    assert dataset.documents[0].sentences[0].label_source is None


def test_a_folder_can_bring_its_own_splits(tmp_path):
    for name in ("train.csv", "latest.csv", "dev_1.csv", "test0"):
        (tmp_path / name).write_text(CSV, encoding="utf-8")
    dataset = load_dataset(str(tmp_path))
    assert [len(part) for part in (dataset.documents, dataset.validation, dataset.test)] == [
        4,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("text,label\n", "no labelled sentence"),
        ("words,tag\nA.,T\n", "no header"),
        ("text,label,Label\nA.,T,M\n", "line 1: two columns"),
        ('text,label\n"A\nB.",T\nC.,metod\n', "line 4: 'metod' is not a label"),
        ("text,label\nA.,1\n", "line 2: '1' is not a label"),
        ("label,text\nT,A, or B.\n", "line 2: the row has 3"),
        ("document,text,label\nA.,T\n", "line 2: the row has 2"),
        ('text,label\n"A.,T\nB.,M\n', "line 2: the row cannot be read"),
        ("text,label\n,T\n", "line 2: the text is empty"),
        ("text,label\nA.,T\nB.,technique\n", "line 3: .* different tasks"),
        ("text,label\nA.,technique\n", "where an abstract ends"),
        (CSV.encode("cp1252"), "line 2: the text is not UTF-8"),
        (b"PK\x03\x04...", "Save a spreadsheet as CSV"),
        (gzip.compress(CSV.encode(), mtime=0)[:-12], "cannot be unpacked"),
        ('{"text": "A.", "label": "T"}\n\n{"text": "B.",\n', "line 3: the record is not valid"),
        ('{"text": "A.", "label": "T"}\n{"text": "B."}\n', "line 2: the record needs"),
        ('{"text": ["A."], "label": "T"}\n', 'line 1: "text" holds a list'),
        ('{"sentences": ["A.", "B."], "labels": ["T"]}\n', "line 1: .* equal length"),
        (record() + record(label="task"), r"line 2: sentences\[1\].label"),
        ("### 1\n0\tA.\n3\tB.\n", "line 3: '3' is not a label"),
        ("### 1\n#N/A\tA.\n", "line 2: '#N/A' is not a label"),
        ("1\ta .\tT\n2\tb .\n", "line 2: expected a number"),
        ("1\ta%%%b\tT\n", "line 1: the text must be"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(load, content, message):
    with pytest.raises(InputError, match=rf"mine\.txt.*{message}"):
        load(content)
