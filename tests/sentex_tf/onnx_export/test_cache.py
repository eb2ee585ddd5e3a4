import logging
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from sentex_tf.models.config import ModelConfig
from sentex_tf.models.encoder_files import EncoderFiles
from sentex_tf.models.folder import ModelInfo, weights_path
from sentex_tf.onnx_export import cache
from sentex_tf.onnx_export.archive import pack
from tests.encoders import write_bert

PARTS = {"encoder": b"e" * 1000, "label_head": b"l" * 1000}


class Setup:
    """A model folder, an empty cache, and a compiler that counts its calls."""

    def __init__(self, root):
        self.folder = root / "model"
        self.folder.mkdir()
        weights_path(self.folder).write_bytes(b"weights")
        self.info = ModelInfo(ModelConfig(), EncoderFiles(write_bert(root / "encoder")))
        self.cache = root / "cache" / "onnx"
        self.compiled = 0

    def compile(self, folder, encoder):
        self.compiled += 1
        return pack(PARTS)

    def load(self, version="1"):
        return cache.compiled_parts(self.folder, self.info, version)


@pytest.fixture
def setup(tmp_path, monkeypatch, caplog):
    setup = Setup(tmp_path)
    monkeypatch.setenv("SENTEX_CACHE", str(setup.cache.parent))
    monkeypatch.setattr(cache, "compile_model", setup.compile)
    caplog.set_level(logging.INFO, cache.logger.name)
    return setup


def test_a_model_is_compiled_once_with_a_message(setup, caplog):
    assert setup.load() == setup.load() == PARTS
    assert setup.compiled == caplog.text.count("Compiling custom 1") == 1


def test_the_key_follows_content_not_place(setup, tmp_path):
    setup.load()
    setup.folder = shutil.copytree(setup.folder, tmp_path / "copy")
    setup.load()
    assert setup.compiled == 1
    weights_path(setup.folder).write_bytes(b"Weights")
    setup.load()
    setup.info.encoder.weights_path.write_bytes(b"other")
    setup.load()
    setup.info = replace(setup.info, config=ModelConfig(attention_heads=4))
    setup.load()
    setup.load("2")
    assert setup.compiled == 5


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-30], lambda data: data.replace(b"lll", b"lxl", 1)],
    ids=["empty", "cut", "one byte"],
)
def test_a_damaged_file_is_rebuilt(setup, damage):
    setup.load()
    (path,) = setup.cache.glob("*.zip")
    path.write_bytes(damage(path.read_bytes()))
    assert setup.load() == setup.load() == PARTS
    assert setup.compiled == 2


def test_a_second_user_waits_for_the_first(setup, monkeypatch):
    waiting = threading.Event()

    def note(message, *_):
        if message.startswith("Waiting"):
            waiting.set()

    monkeypatch.setattr(cache.logger, "info", note)
    monkeypatch.setattr(cache, "compile_model", lambda *a: waiting.wait(60) and setup.compile(*a))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(setup.load, "11")) == [PARTS, PARTS]
    assert setup.compiled == 1


def test_a_killed_process_leaves_nothing_in_the_way(setup):
    setup.cache.mkdir(parents=True)
    draft = setup.cache / ".12345678.half.zip"
    draft.write_bytes(b"PK")
    code = "import filelock, sys; held = filelock.FileLock(sys.argv[1]); held.acquire(); input('>')"
    command = [sys.executable, "-c", code, setup.cache / "lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.read(1) == b">"
        holder.kill()
    assert setup.load() == PARTS
    assert not draft.exists()


def test_the_least_recently_used_make_room(setup, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_MODELS", 2)
    setup.load("a")
    setup.load("b")
    for path in setup.cache.glob("*.zip"):
        os.utime(path, (0, 0))
    for version in "aca":
        setup.load(version)
    assert (setup.compiled, len(list(setup.cache.glob("*.zip")))) == (3, 2)


def test_without_a_usable_cache_it_still_runs(setup, caplog):
    setup.cache.parent.write_text("a file, not a folder")
    assert setup.load() == PARTS
    assert "Set SENTEX_CACHE" in caplog.text
