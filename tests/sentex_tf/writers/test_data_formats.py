import csv
import io
import json
from dataclasses import replace

import openpyxl
import pytest
import rispy

from sentex_tf import Box, from_record
from sentex_tf.writers import csv as csv_writer
from sentex_tf.writers import jsonl, ris, table
from sentex_tf.writers.base import WriteOptions
from tests.sentex_tf.fake_engine import ABSTRACT_TEXT, paper


def written(writer, *documents, **options):
    stream = io.BytesIO()
    writer.write(iter(documents), stream, WriteOptions(**options))
    return stream.getvalue()


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def with_pages(document):
    sentences = [replace(s, boxes=(Box(1 + s.paragraph, 0, 0, 9, 9),)) for s in document.sentences]
    return replace(document, sentences=tuple(sentences))


def test_a_record_stays_on_one_printable_line_and_loses_nothing():
    title = "é\u2028\x85\x1b\x9b\udcff"
    (line,) = written(jsonl, paper(title=title)).decode().splitlines()

    assert line.isprintable()
    assert json.loads(line)["title"] == title


def test_a_filtered_record_is_valid_and_its_digest_follows_the_sentences():
    document = from_record(json.loads(written(jsonl, paper(), only={"method", "both"})))

    assert [sentence.label for sentence in document.sentences] == ["both", "method", "method"]
    assert (document.digest.problem, document.digest.aim) == ((), (0,))


def test_csv_has_a_row_for_each_sentence_and_a_mark_for_excel():
    data = written(csv_writer, with_pages(paper(title='Über "floods", again')), paper("other"))
    row = rows(data)[1]

    assert data.startswith(b"\xef\xbb\xbfid,") and data.count(b"\xef\xbb\xbf") == 1
    assert len(rows(data)) == 14
    assert row["title"] == 'Über "floods", again'
    assert (row["label"], row["both_score"], row["aim_score"]) == ("both", "0.85", "0.9")
    assert (row["page"], row["digest"], row["method_phrases"]) == (
        "1",
        "aim; method",
        "radar network",
    )
    assert [r["sentence"] for r in rows(written(csv_writer, paper(), only={"problem"}))] == [
        "0",
        "5",
    ]


def test_the_table_has_a_row_for_each_paper():
    document = with_pages(paper(title="Floods", year=2024, doi="10.1/x"))
    row, _ = rows(written(table, document, paper("other")))

    assert (row["title"], row["year"], row["doi"]) == ("Floods", "2024", "10.1/x")
    assert row["aim"] == "We propose a radar network for flood mapping."
    assert row["problem"].endswith("under clouds. It is unclear why change detection fails.")
    assert row["problem_pages"] == "1; 2"
    assert row["problem_phrases"].startswith("flood mapping")


@pytest.mark.parametrize("writer", [csv_writer, table])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", " \t\r=1", "＝1", "a;=1", "a\n=1"])
def test_no_csv_cell_can_become_a_formula(writer, text):
    document = paper(text, f"{text} is our random forest.", title=text, doi=text, source=text)
    data = written(writer, document).decode("utf-8-sig")

    for separator in ",;":
        for row in csv.reader(io.StringIO(data, newline=""), delimiter=separator):
            assert not any(cell.startswith(tuple("=+-@＝\t\r")) for cell in row)


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    document = paper("#N/A", title="=1+1", year=2024, doi="a\x00\uffff", authors=("x" * 40_000,))
    sheet = openpyxl.load_workbook(io.BytesIO(written(table, document, xlsx=True))).active
    row = {head.value: cell for head, cell in zip(*sheet.rows, strict=True)}

    assert [(row[name].value, row[name].data_type) for name in ("id", "title", "year")] == [
        ("#N/A", "s"),
        ("=1+1", "s"),
        (2024, "n"),
    ]
    assert row["authors"].value.endswith("x…")
    assert row["problem"].value.count("\n") == 1


def test_ris_reads_back_with_the_digest_in_its_notes_and_no_text_as_a_tag():
    document = paper(title="Floods\nER  - \nTY  - BOOK", year=2024, authors=("Team A", "Team B"))
    entry, _ = rispy.loads(written(ris, with_pages(document), paper("other")).decode())

    assert entry["title"] == "Floods ER - TY - BOOK"
    assert (entry["year"], entry["authors"]) == ("2024", ["Team A", "Team B"])
    assert entry["abstract"] == ABSTRACT_TEXT
    assert "Aim: We propose a radar network for flood mapping. (p. 1)" in entry["notes"]
