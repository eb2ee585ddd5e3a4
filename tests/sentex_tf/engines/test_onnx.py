import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sentex_tf.engines import Row, devices, open_engine
from sentex_tf.engines import tensorflow as tensorflow_module
from sentex_tf.engines.batching import length_batches
from sentex_tf.engines.onnx import onnx_engine
from sentex_tf.errors import ModelError
from sentex_tf.models.folder import read_trained_weights, weights_path
from sentex_tf.models.model import Model
from sentex_tf.models.weight_files import write_safetensors
from sentex_tf.onnx_export import compiler, translate
from tests.encoders import WORDS, write_roberta

_RUN = """
import json, os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from sentex_tf.engines import Row, open_engine
(found,) = open_engine(sys.argv[1], "onnx").predict([Row("We propose a parser.")])
loaded = {"tensorflow", "keras", "onnx"} & sys.modules.keys()
print(json.dumps([found.scores, sorted(loaded), os.environ["ORT_DISABLE_TELEMETRY"]]))
"""


def document(count, seed=0):
    choose = random.Random(seed)
    texts = [" ".join(choose.choices(WORDS.split(), k=choose.randint(1, 12))) for _ in range(count)]
    texts = ["", *texts, ""]
    return [Row(texts[i + 1], texts[i], texts[i + 2], i if i < 5 else -1) for i in range(count)]


@pytest.fixture(scope="module")
def model(tiny_model):
    return Model.load(tiny_model)


@pytest.fixture(scope="module")
def int8_parts(model):
    """With a lower threshold, since nothing in the tiny model is large."""
    return translate.compile_network(model.network, int8_from=256)


@pytest.fixture
def no_gpu(monkeypatch, tmp_path):
    monkeypatch.setenv("SENTEX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(devices, "has_gpu", lambda: False)
    monkeypatch.setattr(tensorflow_module, "tensorflow_engine", lambda model: "tensorflow")


def test_int8_gives_every_field_close_to_tensorflows(model, int8_parts):
    rows = [*document(60), Row(""), Row("a " * 600)]
    exact = tensorflow_module.tensorflow_engine(model).predict(rows, attention=True)
    found = onnx_engine(model.info, int8_parts).predict(rows, attention=True)
    assert any(a.scores != b.scores for a, b in zip(exact, found, strict=True))
    for wanted, got in zip(exact, found, strict=True):
        assert got.scores == pytest.approx(wanted.scores, abs=0.08)
        assert got.roles == pytest.approx(wanted.roles, abs=0.08)
        assert (got.discourse is None, got.truncated) == (not wanted.discourse, wanted.truncated)
        np.testing.assert_allclose(got.attention, wanted.attention, atol=0.08)
    assert np.mean([a.phrases == b.phrases for a, b in zip(exact, found, strict=True)]) > 0.7


def test_neither_company_nor_threads_move_a_score(model, int8_parts):
    rows = document(20)
    alone = [onnx_engine(model.info, int8_parts, 1).predict([row])[0] for row in rows[5:]]
    crowded = onnx_engine(model.info, int8_parts, 3).predict(rows + document(300, seed=1))
    for one, other in zip(alone, crowded[5:], strict=False):
        assert one.scores == pytest.approx(other.scores, abs=1e-5)
        assert one.phrases == other.phrases


def test_batches_without_padding_hold_one_length_each():
    assert list(length_batches([3, 4, 3, 3, 9], 6, padding=False)) == [[0, 2], [3], [1], [4]]


def test_neither_a_first_nor_a_later_run_loads_tensorflow(tiny_model, tmp_path):
    environment = {**os.environ, "SENTEX_CACHE": str(tmp_path)}
    del environment["ORT_DISABLE_TELEMETRY"]
    command, root = [sys.executable, "-c", _RUN, tiny_model], Path(__file__).parents[3]
    cold, warm = (subprocess.check_output(command, env=environment, cwd=root) for _ in range(2))
    assert cold == warm
    assert json.loads(warm)[1:] == [[], "1"]


def test_auto_is_onnx_on_a_cpu_and_tensorflow_on_a_gpu(tiny_model, no_gpu, monkeypatch):
    assert open_engine(tiny_model).predict([Row("Data.")])[0].scores
    monkeypatch.setattr(devices, "has_gpu", lambda: True)
    assert open_engine(tiny_model) == "tensorflow"
    assert open_engine(tiny_model, "onnx") != "tensorflow"


def test_auto_falls_back_with_a_warning_and_onnx_does_not(tiny_model, no_gpu, monkeypatch, caplog):
    monkeypatch.delitem(translate.OPERATIONS, "Cumsum")
    assert open_engine(tiny_model) == "tensorflow"
    assert "Cumsum has no ONNX rule). Using TensorFlow" in caplog.text
    with pytest.raises(ModelError, match=r"no ONNX rule\)\. Use --engine tensorflow"):
        open_engine(tiny_model, "onnx")


def test_another_kind_of_tokenizer_is_refused(make_model, no_gpu, tmp_path):
    make_model(write_roberta(tmp_path / "roberta"), tuning="frozen").save(tmp_path / "model")
    with pytest.raises(ModelError, match=r"needs a WordPiece encoder.*--engine tensorflow"):
        open_engine(tmp_path / "model", "onnx")


def test_a_broken_model_is_an_error_and_no_reason_to_fall_back(
    tiny_model, no_gpu, tmp_path, caplog
):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    write_safetensors(weights_path(folder), dict(list(read_trained_weights(folder).items())[1:]))
    with pytest.raises(ModelError, match="the weights do not fit"):
        open_engine(folder)
    assert "Using TensorFlow" not in caplog.text


@pytest.mark.parametrize(
    ("script", "kind", "message"),
    [
        ("echo noise >&2; echo no rule >&2; exit 1", compiler.CompileError, "no rule"),
        ("echo bad weights >&2; exit 3", ModelError, "bad weights"),
        ("kill -9 $$", compiler.CompileError, "the compiler stopped with status -9"),
    ],
)
def test_a_failed_compiler_process_gives_one_line(script, kind, message, tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.delitem(sys.modules, "sentex_tf.backend")
    with pytest.raises(ModelError) as caught:
        compiler.compile_model(tmp_path, tmp_path)
    assert (caught.type, str(caught.value)) == (kind, message)
