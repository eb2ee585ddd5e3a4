import gzip
import io
import json
import subprocess
import sys

import pytest

from sentex_tf import Extractor, ReadOptions, to_record
from serving import batch
from tests.sentex_tf.fake_engine import FakeEngine
from tests.serving.helpers import ROOT, SENTENCES, assert_close

pytest.importorskip("apache_beam", reason="the beam extra is not installed")


def line(id, number=0, **fields):
    abstract = " ".join(SENTENCES[number % 3 :][:3])
    return json.dumps({"id": id, "abstract": abstract, **fields}).encode() + b"\n"


def read(folder, pattern):
    return [
        json.loads(one) for path in folder.glob(pattern) for one in path.read_bytes().splitlines()
    ]


def test_two_worker_processes_give_the_records_of_extract(served_model, tmp_path):
    corpus, output = tmp_path / "corpus", tmp_path / "out"
    corpus.mkdir()
    first = [line(f"p{i}", i) for i in range(20)] + [b"{broken\n", line("none", abstract="")]
    (corpus / "a.jsonl").write_bytes(b"".join([*first, line("x", doi="10.1/a")]))
    second = [line("p1"), line("p1-2"), line("y", doi="10.1/A"), line("odd \ud800")]
    (corpus / "b.jsonl.gz").write_bytes(gzip.compress(b"".join(second)))
    (corpus / "c.txt").write_text(" ".join(SENTENCES))
    (corpus / "d.pdf").write_bytes(b"not a PDF")
    errors = []
    documents = Extractor(served_model).extract(corpus, on_error=errors.append)
    expected = [json.loads(json.dumps(to_record(document))) for document in documents]

    flags = ["--input", corpus / "*", corpus / "a.*", "--output", output, "--shards", "3"]
    flags += ["--model", served_model]
    flags += ["--direct_num_workers", "2", "--direct_running_mode", "multi_processing"]
    result = subprocess.run(
        [sys.executable, "-m", "serving.batch", *flags], cwd=ROOT, capture_output=True, text=True
    )
    assert f"26 documents, 1 without text, 2 failed. Output: {output}" in result.stderr
    assert "The model was loaded 2 times." in result.stderr
    assert result.returncode == 1

    records = read(output, "records-*-of-00003.jsonl")
    assert_close(*(sorted(some, key=lambda one: one["id"]) for some in (records, expected)))
    letters = {letter["kind"]: letter["reason"] for letter in read(output, "failures.jsonl")}
    assert [letters["record"], letters["file"]] == [str(error) for error in errors]
    failures = {"file": 1, "no_text": 1, "record": 1}
    assert read(output, "summary.json") == [
        {"format_version": 1, "records": 26, "failures": failures}
    ]
    assert len(list(output.iterdir())) == 5


def test_a_line_that_cannot_be_decoded_costs_only_itself(tmp_path):
    from serving.corpus.reading import read_file

    lines = [line("a"), b'{"abstract": "\xff"}\n', line("b", title="x" * 5000), b"{\n", line("c")]
    (path := tmp_path / "shard.jsonl").write_bytes(b"".join(lines))
    a, undecodable, large, broken, c = read_file(str(path), ReadOptions(max_record_mb=0.001))
    assert (a.id, c.id) == ("a", "c")
    assert "line 2: the line is not in UTF-8" in undecodable.reason
    assert "line 3: a record is over the limit" in large.reason
    assert "line 4: not valid JSON" in broken.reason


def test_a_file_in_a_bucket_keeps_its_address(monkeypatch):
    from serving.corpus import reading

    files = {"gs://b/paper.pdf": (ROOT / "data/sample-paper.pdf").read_bytes()}
    files["gs://b/cut.gz"] = gzip.compress(line("a"))[:-20]
    monkeypatch.setattr(reading.FileSystems, "open", lambda path, **_: io.BytesIO(files[path]))
    (paper,), (cut,) = (reading.read_file(path, ReadOptions()) for path in files)
    assert (paper.id, paper.source) == ("paper", "gs://b/paper.pdf")
    assert cut.reason.startswith("gs://b/cut.gz: the compressed data is damaged")


@pytest.fixture
def run(tmp_path, served_model, monkeypatch, capsys):
    """Run the command in this process, in a folder that holds `a.jsonl`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jsonl").write_bytes(line("a") + line("b", abstract="Poison.") + line("c"))

    def call(*flags, input="*.jsonl"):
        status = batch.main(
            ["--input", input, "--output", "out", "--model", str(served_model), *flags]
        )
        return status, capsys.readouterr().err

    return call


def test_a_document_that_breaks_the_model_costs_only_itself(run, tmp_path, monkeypatch):
    class Fragile(FakeEngine):
        def predict(self, rows, attention=False):
            assert all(row.text != "Poison." for row in rows)
            return super().predict(rows, attention)

    monkeypatch.setattr("sentex_tf.engines.open_engine", lambda *_, **__: Fragile())
    assert run()[0] == 1
    records = read(tmp_path / "out", "records-*")
    assert sorted((one["id"], one["source"]) for one in records) == [
        ("a", "a.jsonl"),
        ("c", "a.jsonl"),
    ]
    (letter,) = read(tmp_path / "out", "failures.jsonl")
    assert (letter["kind"], letter["id"]) == ("model", "b")
    status, message = run()
    assert status == 2 and "another run" in message


def test_a_model_that_does_not_load_stops_the_job(run, tmp_path, monkeypatch):
    from sentex_tf.errors import ModelError

    def refuse(*_, **__):
        raise ModelError("The weights are damaged.")

    monkeypatch.setattr("sentex_tf.engines.open_engine", refuse)
    assert run() == (1, "error: The weights are damaged.\n")
    assert not list((tmp_path / "out").glob("*.jsonl"))


def test_mistakes_are_refused_before_the_job_starts(run):
    assert run(input="*.pdf") == (
        1,
        "error: *.pdf: no file matches. Check the pattern; ** reaches into folders.\n",
    )
    assert run("--modle", "x") == (
        2,
        "error: Neither sentex nor Beam has a flag --modle. See --help.\n",
    )
    status, message = run("--runner", "NoSuchRunner")
    assert status == 2 and message.count("\n") == 1
