import os
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf, worker
from tests.sentex_tf.readers.pdf.typeset import FILLER, SAMPLE

posix = pytest.mark.skipif(os.name != "posix", reason="needs named pipes and signals")
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(SAMPLE.parents[1])}
SCRIPT = """
import sys
from pathlib import Path
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf, worker
"""


@pytest.fixture
def endless(tmp_path):
    """A pipe that gives no data, on which the parser waits for ever."""
    os.mkfifo(tmp_path / "endless.pdf")
    return tmp_path / "endless.pdf"


def idle_process():
    read_pdf(SAMPLE, ReadOptions())
    idle = worker._idle.get()
    worker._idle.put(idle)
    return idle.process


def test_the_worker_is_kept_between_files_even_after_a_refusal():
    worker.stop_workers()
    first = idle_process()
    with pytest.raises(InputError):
        read_pdf(SAMPLE, ReadOptions(max_pages=1))
    assert idle_process() is first


@posix
def test_a_hang_costs_only_its_file(endless):
    with pytest.raises(InputError, match=r"endless\.pdf: .*--pdf-timeout"):
        worker.parse_in_worker(endless, ReadOptions(pdf_timeout=0.2))
    assert read_pdf(SAMPLE, ReadOptions()).sentences


@posix
def test_a_crash_costs_only_its_file(endless):
    worker.stop_workers()
    process = idle_process()

    def kill_while_reading():
        with endless.open("wb"):
            process.send_signal(signal.SIGKILL)
            process.wait()

    threading.Thread(target=kill_while_reading, daemon=True).start()
    with pytest.raises(InputError, match=r"endless\.pdf: .*crashed"):
        worker.parse_in_worker(endless, ReadOptions())
    assert read_pdf(SAMPLE, ReadOptions()).sentences


def test_threads_get_their_own_documents(paper):
    files = [SAMPLE, paper.write(FILLER).save()] * 2
    with ThreadPoolExecutor(2) as pool:
        documents = list(pool.map(lambda path: read_pdf(path, ReadOptions()), files))
    assert [document.id for document in documents] == [path.stem for path in files]


def test_a_relative_path_follows_the_callers_folder(paper, monkeypatch):
    read_pdf(SAMPLE, ReadOptions())
    monkeypatch.chdir(paper.write(FILLER).save().parent)
    assert read_pdf(paper.path.relative_to(paper.path.parent), ReadOptions()).source == "paper.pdf"


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT + "print(read_pdf(Path(sys.argv[1]), ReadOptions()).id)")
    command = [sys.executable, script, SAMPLE]
    result = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, check=True)
    assert (result.stdout, result.stderr) == ("sample-paper\n", "")


@posix
def test_a_hanging_worker_ends_when_its_parent_is_killed(endless):
    program = SCRIPT + "worker.parse_in_worker(Path(sys.argv[1]), ReadOptions())"
    command = [sys.executable, "-c", program, endless]
    with subprocess.Popen(command, env=ENVIRONMENT) as parent, endless.open("wb") as pipe:
        parent.kill()
        watcher = select.poll()
        watcher.register(pipe, select.POLLERR | select.POLLHUP)
        assert watcher.poll(30_000), "the worker still has the pipe open"
