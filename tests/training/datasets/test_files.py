"""Downloads, against a server of the test's own."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from sentex_tf.errors import InputError
from training.datasets import files, load_dataset, split_dataset
from training.datasets.banerjee import PUBMED_FILES

NAME = "owner/repo/some folder/data.txt"
URL_PATH = "/owner/repo/c0ffee/some%20folder/data.txt"


@pytest.fixture
def upstream(monkeypatch, tmp_path):
    state = SimpleNamespace(content={}, asked=[], pins={}, missing_bytes=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            body = state.content.get(self.path, b"")
            self.send_response(200 if self.path in state.content else 404)
            self.send_header("Content-Length", str(len(body) + state.missing_bytes))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    def publish(name, body):
        owner, repository, path = name.split("/", 2)
        blob = hashlib.sha1(b"blob %d\0%s" % (len(body), body)).hexdigest()
        state.pins[name] = files.Pin(f"{owner}/{repository}", "c0ffee", path, blob)
        state.content[f"/{owner}/{repository}/c0ffee/{path.replace(' ', '%20')}"] = body

    state.publish = publish
    publish(NAME, b"hello")
    (tmp_path / "mirror").mkdir()
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(files, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(files, "pins", lambda: state.pins)
        monkeypatch.setenv("SENTEX_DATA_MIRROR", str(tmp_path / "mirror"))
        monkeypatch.setenv("SENTEX_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()


def test_a_file_is_downloaded_once(upstream):
    assert files.fetch(NAME).read_bytes() == files.fetch("data.txt").read_bytes() == b"hello"
    assert upstream.asked == [URL_PATH]


def test_a_damaged_copy_in_the_cache_is_replaced(upstream):
    files.fetch(NAME).write_bytes(b"hell")
    assert files.fetch(NAME).read_bytes() == b"hello"


def test_the_mirror_comes_first_and_is_checked(upstream, tmp_path):
    path = tmp_path / "mirror" / NAME
    path.parent.mkdir(parents=True)
    path.write_bytes(b"hello")
    assert files.fetch(NAME) == path
    path.write_bytes(b"jello")
    with pytest.raises(InputError, match="not the pinned version"):
        files.fetch(NAME)
    assert upstream.asked == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"content": {URL_PATH: b"<html>Log in</html>"}}, "not the pinned file"),
        ({"content": {}}, "404"),
        ({"missing_bytes": 9}, "no connection"),
    ],
)
def test_a_failed_download_leaves_nothing(upstream, tmp_path, fault, cause):
    vars(upstream).update(fault)
    with pytest.raises(InputError, match=cause):
        files.fetch(NAME)
    assert not any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


def test_without_a_network_the_ways_out_are_named(upstream, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(files, "HOST", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(
            InputError, match=r"no connection.*SENTEX_DATA_MIRROR.*--dataset sample"
        ):
            files.fetch(NAME)


def test_a_mistyped_mirror_is_not_passed_over(upstream, monkeypatch, tmp_path):
    monkeypatch.setenv("SENTEX_DATA_MIRROR", str(tmp_path / "nowhere"))
    with pytest.raises(InputError, match="no folder"):
        files.fetch(NAME)


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("pubmed-rct", "###7\nOBJECTIVE\tTo {0} it .\nRESULTS\tIt fell .\n\n"),
        (
            "pubmed-non-rct",
            "### 7\n#### Title\n\nOBJECTIVE  \t\tTo {0} it.\nRESULTS    \t\tIt fell.\n",
        ),
    ],
)
def test_the_large_pubmed_sets(upstream, name, layout):
    for part in ("train", "dev", "test"):
        upstream.publish(PUBMED_FILES[name].format(part), layout.format(part).encode())
    split = split_dataset(load_dataset(name))
    assert [part[0].text.split()[1] for part in (split.train, split.validation, split.test)] == [
        "train",
        "dev",
        "test",
    ]
    assert [s.discourse for s in split.train[0].sentences] == ["background", "observation"]
    assert load_dataset(name, five_labels=True).test[0].sentences[0].discourse == "objective"


def test_the_large_pubmed_sets_are_pinned():
    for pattern in PUBMED_FILES.values():
        assert {pattern.format(part) for part in ("train", "dev", "test")} <= files.pins().keys()
