import os
import re
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from sentex_tf import readers
from sentex_tf.batch import pipeline, progress
from sentex_tf.batch.journal import Journal
from tests.sentex_tf.command import ROOT, SAMPLE_PDF, Command, parse_records, write_records

GERMAN = (
    "Die Kartierung von Hochwasser ist bei Wolken schwierig, und die Karten sind oft nicht mehr "
    "aktuell. Wir schlagen daher ein Verfahren vor, das mit den Daten eines Radars arbeitet und "
    "auch in der Nacht zuverlässig ist."
)


@pytest.fixture
def sentex(tmp_path, monkeypatch, capsys):
    return Command(tmp_path, monkeypatch, capsys)


def test_bad_inputs_are_listed_at_the_end_and_the_rest_is_done(sentex):
    write_records("in/a.jsonl", {"id": "a"}, {"id": "blank", "abstract": ""})
    Path("in/b.pdf").write_bytes(SAMPLE_PDF.read_bytes()[:200])
    write_records("in/c.jsonl", {"id": "c", "abstract": GERMAN})
    Path("empty").mkdir()
    result = sentex("in", "absent.txt", "empty", "--format", "jsonl")

    assert result.status == 1
    records = parse_records(result.out)
    assert [(record["id"], len(record["warnings"])) for record in records] == [("a", 0), ("c", 1)]
    without_text, language, *failures, totals = result.err.splitlines()
    assert "in/a.jsonl: 1 record without text" in without_text
    assert "in/c.jsonl (c): The text does not look like English" in language
    assert [line.split(": ")[1] for line in failures] == ["in/b.pdf", "absent.txt", "empty"]
    assert totals == "2 documents, 6 sentences, 1 without text, 3 failed."


def test_a_bug_in_a_reader_costs_only_that_file(sentex, monkeypatch):
    read = readers.read
    monkeypatch.setattr(readers, "read", lambda p, o: read(p, o) if p.stem == "b" else [][0])
    result = sentex(write_records("a.jsonl", {}), write_records("b.jsonl", {"id": "kept"}))

    assert result.status == 1
    assert result.out.startswith("kept")
    assert "a.jsonl: the reader failed (IndexError" in result.err


def test_a_flood_of_bad_records_is_counted_not_listed(sentex):
    with write_records("a.jsonl", {}).open("a") as file:
        file.write("{broken\n" * 50)
    result = sentex("a.jsonl")

    assert result.err.count("a.jsonl, line") == 20
    assert "and 30 more (a.jsonl)" in result.err


def test_files_of_one_name_get_their_own_ids_and_a_repeated_paper_is_flagged(sentex):
    for name in ("x/a.jsonl", "y/a.jsonl"):
        write_records(name, {"id": "a", "title": "Radar floods"})
    result = sentex("x", "y", "x", "-o", "out.jsonl")

    records = parse_records(Path("out.jsonl").read_text())
    assert [(r["id"], r["duplicate_of"]) for r in records] == [
        ("a", None),
        ("a-2", "a"),
        ("a-3", "a"),
    ]
    assert result.status == 0
    assert "y/a.jsonl (a-2): duplicate of a" in result.err


@pytest.mark.parametrize("output", ["in/a.jsonl", "in/../in/a.jsonl", "link.jsonl", "hard.jsonl"])
@pytest.mark.parametrize("input", ["in", "in/a.jsonl"])
def test_an_input_is_never_overwritten(sentex, input, output):
    before = write_records("in/a.jsonl", {}).read_text()
    os.symlink("in/a.jsonl", "link.jsonl")
    os.link("in/a.jsonl", "hard.jsonl")

    assert sentex(input, "-o", output).status == 2
    assert Path("in/a.jsonl").read_text() == before


@pytest.mark.parametrize("suffix", ["txt", "jsonl", "csv", "xlsx", "ris", "html"])
def test_an_earlier_output_in_the_input_folder_is_no_input(sentex, suffix):
    write_records("in/a.jsonl", {})
    for name in (f"out.{suffix}", f"out.{suffix}", "other.jsonl"):
        result = sentex("in", "-o", f"in/{name}")
        assert (result.status, result.err[:11]) == (0, "1 document,")


def test_an_output_that_was_edited_is_an_input(sentex):
    write_records("in/a.jsonl", {})
    sentex("in", "-o", "in/out.jsonl")
    edited = write_records("in/out.jsonl", {"id": "mine"}).read_text()

    assert sentex("in", "-o", "in/out.jsonl").status == 2
    assert Path("in/out.jsonl").read_text() == edited


def test_an_unreadable_folder_or_a_broken_link_costs_only_itself(sentex, monkeypatch):
    for name in "abc":
        write_records(f"in/{name}/refs.jsonl", {"id": name})
    os.symlink("gone.pdf", "in/link.pdf")
    iterdir = Path.iterdir

    def refuse(folder):  # Permissions would not bind root.
        if folder.name == "b":
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refuse)
    result = sentex("in", "--format", "jsonl")

    assert [record["id"] for record in parse_records(result.out)] == ["a", "c"]
    assert "in/b: Permission denied" in result.err
    assert "in/link.pdf: no such file" in result.err
    assert result.status == 1


def test_a_run_without_any_document_keeps_the_earlier_output(sentex):
    Path("out.csv").write_text("earlier")
    result = sentex(write_records("a.jsonl", {"id": "a", "abstract": ""}), "-o", "out.csv")

    assert (result.status, sentex.opened) == (1, [])
    assert Path("out.csv").read_text() == "earlier"


def test_an_unwritable_place_is_reported_before_any_work(sentex):
    result = sentex(write_records("a.jsonl", {}), "-o", "a.jsonl/out.csv")

    assert (result.status, sentex.opened) == (1, [])
    assert "cannot write there" in result.err


def test_a_device_is_written_to_and_not_replaced(sentex):
    assert sentex(write_records("a.jsonl", {}), "-o", os.devnull).status == 0
    assert Path(os.devnull).is_char_device()


def test_two_runs_cannot_share_an_output(sentex):
    Path(".out.csv.partial").mkdir()
    with closing(Journal(Path(".out.csv.partial/journal.sqlite"))):
        result = sentex(write_records("a.jsonl", {}), "-o", "out.csv")

    assert result.status == 1
    assert "another run is writing it" in result.err


def test_progress_within_one_export_is_logged_with_time_left(sentex, monkeypatch):
    monkeypatch.setattr(progress, "LOG_EVERY_SECONDS", 0)
    monkeypatch.setattr(pipeline, "BATCH_SENTENCES", 4)
    result = sentex(write_records("a.jsonl", *[{"note": "x" * 20_000}] * 20), "-o", "out.txt")

    shares = [int(share) for share in re.findall(r"(\d+)% done, about [\d:]+ left", result.err)]
    assert shares == sorted(shares)
    assert 40 < shares[9] < 75


def test_a_run_of_one_batch_logs_no_progress(sentex, monkeypatch):
    monkeypatch.setattr(progress, "LOG_EVERY_SECONDS", 0)
    assert sentex(SAMPLE_PDF).err == ""


def run_until_killed(calls, *arguments):
    """Run the command, a document a batch, in a process that gets SIGKILL after some batches."""
    environment = {"KILL_AFTER_CALLS": str(calls), "BATCH_SENTENCES": "4", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "tests.sentex_tf.fake_engine", "extract", *arguments]
    assert subprocess.run(command, env=os.environ | environment).returncode == -signal.SIGKILL


def content(path):
    if path.endswith(".xlsx"):
        return list(openpyxl.load_workbook(path).active.values)
    return Path(path).read_bytes()


@pytest.fixture
def folder(sentex):
    """Four sentences a record; the second file is bad, and the ids and titles repeat."""
    write_records("in/a.jsonl", {"id": "p", "title": "One"}, {"id": "q", "abstract": ""})
    Path("in/b.jsonl").write_text('{"id": "b", "abstract": 7}\n{broken\n')
    write_records("in/c.jsonl", *({"id": "p", "title": t} for t in ("Two", "Three", "One", "Four")))
    return "in"


@pytest.mark.parametrize("suffix", ["txt", "jsonl", "csv", "xlsx", "ris", "html"])
def test_a_killed_run_resumes_to_the_same_output_and_report(sentex, folder, suffix):
    output = f"out/result.{suffix}"
    whole = sentex(folder, "-o", output)
    expected = content(output)
    Path(output).write_text("earlier")

    run_until_killed(3, folder, "-o", output)
    assert Path(output).read_text() == "earlier"
    sentex.engine.calls.clear()
    resumed = sentex(folder, "-o", output, "--resume")

    assert content(output) == expected
    assert sentex.engine.calls == [8]
    assert resumed.status == whole.status == 1
    assert resumed.err.endswith(whole.err)
    assert os.listdir("out") == [f"result.{suffix}"]


def test_a_killed_run_of_pdfs_resumes_past_a_damaged_one(sentex):
    Path("in").mkdir()
    for name, length in (("a", None), ("b", 200), ("c", None)):
        Path(f"in/{name}.pdf").write_bytes(SAMPLE_PDF.read_bytes()[:length])
    run_until_killed(1, "in", "--format", "pdf", "-o", "out")
    result = sentex("in", "--format", "pdf", "-o", "out", "--resume")

    assert sorted(os.listdir("out")) == ["a.highlighted.pdf", "c.highlighted.pdf"]
    assert f"2 documents, {2 * sum(sentex.engine.calls)} sentences" in result.err
    assert "error: in/b.pdf" in result.err


@pytest.fixture
def interrupted(sentex, folder, monkeypatch):
    """A run to out.jsonl that got Ctrl-C in its last file."""
    predict = sentex.engine.predict

    def interrupt(rows, attention):
        if len(sentex.engine.calls) == 3:
            raise KeyboardInterrupt
        return predict(rows, attention)

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "BATCH_SENTENCES", 4)
        patch.setattr(sentex.engine, "predict", interrupt)
        result = sentex(folder, "-o", "out.jsonl")
    assert result.status == 130
    assert "add --resume" in result.err
    sentex.engine.calls.clear()


def titles():
    return [record["title"] for record in parse_records(Path("out.jsonl").read_text())]


def test_resuming_follows_files_that_were_changed_added_or_removed(sentex, interrupted):
    Path("in/a.jsonl").unlink()
    write_records("in/b.jsonl", {"title": "Mended"})
    write_records("in/b2.jsonl", {"title": "New"})

    assert sentex("in", "-o", "out.jsonl", "--resume").status == 0
    assert titles() == ["Mended", "New", "Two", "Three", "One", "Four"]


@pytest.mark.parametrize(("flags", "names"), [((), ["c"]), (("--retry-failed",), ["b", "c"])])
def test_failed_files_are_read_again_only_on_request(
    sentex, interrupted, monkeypatch, flags, names
):
    read, seen = readers.read, []
    monkeypatch.setattr(readers, "read", lambda p, o: seen.append(p.stem) or read(p, o))
    sentex("in", "-o", "out.jsonl", "--resume", *flags)

    assert seen == names


def test_resuming_with_another_model_is_refused_and_keeps_the_work(sentex, interrupted):
    refused = sentex("in", "-o", "out.jsonl", "--resume", "--model", "other")
    sentex("in", "-o", "out.jsonl", "--resume")

    assert refused.status == 2
    assert "--model" in refused.err
    assert sentex.engine.calls == [8]


def test_without_resume_or_without_a_stopped_run_all_is_done_afresh(sentex, interrupted):
    sentex("in", "-o", "out.jsonl")
    sentex("in", "-o", "out.jsonl", "--resume")

    assert sentex.engine.calls == [20, 20]
    assert titles() == ["One", "Two", "Three", "One", "Four"]
