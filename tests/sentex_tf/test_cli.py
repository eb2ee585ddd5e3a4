import io
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import openpyxl
import pypdfium2
import pytest

from sentex_tf import ModelError, ReadOptions, __version__, cli, engines, from_record, readers
from sentex_tf.models import folder
from tests.sentex_tf.command import ROOT, SAMPLE_PDF, Command, parse_records, write_records
from tests.sentex_tf.fake_engine import ABSTRACT_TEXT, FakeEngine


@pytest.fixture
def sentex(tmp_path, monkeypatch, capsys):
    return Command(tmp_path, monkeypatch, capsys)


def test_the_package_the_help_and_the_writers_load_without_tensorflow():
    script = """
import contextlib, runpy, sys
import sentex_tf.batch.run, sentex_tf.writers.html, sentex_tf.writers.text
for sys.argv[1:] in (["--version"], ["--help"], ["extract", "--help"], ["extract", "absent.pdf"]):
    with contextlib.suppress(SystemExit):
        runpy.run_module("sentex_tf", run_name="__main__")
assert not {"tensorflow", "keras"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(f"sentex {__version__}\n")
    assert done.stderr == "error: absent.pdf: no such file or folder. Check the path.\n"


def test_a_pdf_gives_its_digest_with_pages_and_nothing_on_standard_error(sentex):
    result = sentex(SAMPLE_PDF)

    assert (result.status, result.err) == (0, "")
    assert "\nMethod\n  - " in result.out
    assert "(p. 1)" in result.out


def test_standard_input_gives_a_valid_record(sentex, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ABSTRACT_TEXT.encode())))
    (record,) = parse_records(sentex("-", "--format", "jsonl").out)

    labels = [sentence.label for sentence in from_record(record).sentences]
    assert labels == ["problem", "both", "method", "neither"]
    assert record["model"] == "keywords 1"
    assert list(record["digest"]) == ["problem", "aim", "method", "finding"]


def test_top_and_attention_shape_the_record(sentex):
    write_records("a.jsonl", {})
    (plain,) = parse_records(sentex("a.jsonl", "--format", "jsonl").out)
    (other,) = parse_records(sentex("a.jsonl", "--format", "jsonl", "--top", 1, "--attention").out)

    assert [len(record["digest"]["method"]) for record in (plain, other)] == [2, 1]
    assert ["attention" in record["sentences"][0] for record in (plain, other)] == [False, True]


def test_model_flags_reach_the_engine(sentex):
    sentex(write_records("a.jsonl", {}), "--model", "m", "--encoder", "e", "--engine", "tensorflow")

    assert sentex.opened == [(("m", "tensorflow"), {"encoder": "e"})]


def test_every_read_option_has_a_flag(sentex, monkeypatch):
    seen = []
    monkeypatch.setattr(readers, "read", lambda path, options: seen.append(options) or ())
    values = {f.name: {bool: True, int: 7, float: 7}.get(f.type, "x") for f in fields(ReadOptions)}
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in values.items()
    ]
    sentex(write_records("a.jsonl", {}))
    sentex("a.jsonl", *flags)

    assert seen == [ReadOptions(), ReadOptions(**values)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--only methods", "there is no label 'methods'"),
        ("--top 0", "above 0"),
        ("--max-file-mb nan", "above 0"),
        ("--top 2 --all", "not allowed with"),
        ("--resume", "Name it with -o"),
        ("--retry-failed -o out.csv", "--resume"),
        ("--format pdf", "needs -o"),
        ("--format ris --only method", "do not apply"),
        ("--format jsonl -o out.xlsx", "does not make a .xlsx"),
        ("--attention", "needs --format jsonl"),
        ("--encoding klingon", "unknown"),
        ("-o .", "is a folder"),
        ("- -", "only once"),
    ],
)
def test_wrong_usage_is_one_line_before_the_model_loads(sentex, arguments, message):
    result = sentex(write_records("a.jsonl", {}), *arguments.split())

    assert (result.status, result.out, sentex.opened) == (2, "", [])
    assert message in result.err
    assert result.err.count("\n") == 1


def test_a_model_that_does_not_load_ends_the_run_and_leaves_nothing(sentex, monkeypatch):
    def refuse(*args, **kwargs):
        raise ModelError("No such model.")

    monkeypatch.setattr(engines, "open_engine", refuse)
    result = sentex(write_records("a.jsonl", {}), "-o", "out.csv")

    assert (result.status, result.err) == (1, "error: No such model.\n")
    assert [path.name for path in Path().iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize(
    ("name", "start"),
    [("o.jsonl", "{"), ("o.CSV", "id,title,sentence"), ("o.ris", "TY"), ("o.html", "<!doctype")],
)
def test_the_extension_chooses_the_format(sentex, name, start):
    result = sentex(write_records("a.jsonl", {}), "-o", f"new/{name}")

    assert (result.status, result.out) == (0, "")
    assert Path("new", name).read_text("utf-8-sig").startswith(start)
    assert [path.name for path in Path("new").iterdir()] == [name]


def test_xlsx_is_the_table_of_papers(sentex):
    sentex(write_records("a.jsonl", {"id": "x"}, {"id": "y"}), "-o", "out.xlsx")

    assert [row[0] for row in openpyxl.load_workbook("out.xlsx").active.values] == ["id", "x", "y"]


@pytest.mark.parametrize("format", cli.FORMATS)
@pytest.mark.parametrize("without", [("discourse", "roles"), ("scores", "roles")])
def test_every_format_copes_with_a_model_that_lacks_heads(sentex, format, without):
    sentex.engine = FakeEngine(without)

    assert sentex(SAMPLE_PDF, "--format", format, "-o", "out").status == 0
    assert Path("out").exists()


def annotations(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return sum(pypdfium2.raw.FPDFPage_GetAnnotCount(page) for page in pdf)


def test_one_pdf_is_highlighted_into_a_file(sentex):
    assert sentex(SAMPLE_PDF, "-o", "marked.pdf").status == 0
    assert annotations("marked.pdf") > annotations(SAMPLE_PDF)


def test_pdfs_of_one_name_are_highlighted_beside_the_originals_and_only_once(sentex):
    write_records("papers/more/refs.jsonl", {})
    shutil.copy(SAMPLE_PDF, "papers/a.pdf")
    shutil.copy(SAMPLE_PDF, "papers/more/A.pdf")
    for _ in range(2):
        result = sentex("papers", "--format", "pdf", "-o", "papers")

    assert result.status == 0
    assert "1 file passed over" in result.err
    names = sorted(path.name for path in Path("papers").glob("[!.]*"))
    assert names == ["A-2.highlighted.pdf", "a.highlighted.pdf", "a.pdf", "more"]
    assert Path("papers/a.pdf").read_bytes() == SAMPLE_PDF.read_bytes()


def test_highlighting_refuses_what_it_cannot_do(sentex):
    for name in ("a.pdf", "a.highlighted.pdf"):
        shutil.copy(SAMPLE_PDF, name)

    assert "Give -o a folder" in sentex("a.pdf", SAMPLE_PDF, "-o", "one.pdf").err
    assert "only a PDF" in sentex(write_records("a.jsonl", {}), "-o", "one.pdf").err
    assert sentex.opened == []
    assert "is an input" in sentex("a.pdf", "a.highlighted.pdf", "--format", "pdf", "-o", ".").err
    assert Path("a.highlighted.pdf").read_bytes() == SAMPLE_PDF.read_bytes()


def test_bundle_writes_a_new_folder_and_replaces_none(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(folder, "bundle", lambda *args, **kwargs: calls.append((args, kwargs)))
    (tmp_path / "thesis.txt").touch()

    assert cli.main(["bundle", str(tmp_path)]) == 2
    assert cli.main(["bundle", str(tmp_path / "new"), "--model", "m", "--encoder", "e"]) == 0
    assert calls == [(("m", tmp_path / "new"), {"encoder": "e"})]
