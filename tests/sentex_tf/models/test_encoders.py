"""Encoders against the BERT equations in NumPy, and every file layout against the others."""

import json
import os
import pickle
import shutil
from pathlib import Path

import msgpack
import numpy as np
import pytest
from scipy.special import erf, softmax

from sentex_tf.errors import ModelError
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.encoder_files import find_encoder
from sentex_tf.models.encoders import build_encoder
from sentex_tf.models.weight_files import read_weights
from tests.encoders import tiny_config, tiny_weights, write_bert, write_roberta

DATA = Path(__file__).parent / "data"


def reference(config, weights, ids):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = x - x.mean(-1, keepdims=True)
        x = x / np.sqrt(x.var(-1, keepdims=True) + config["layer_norm_eps"])
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    positions = np.arange(len(ids)) + (2 if config["model_type"] == "roberta" else 0)
    x = weights["embeddings.word_embeddings.weight"][ids]
    x = x + weights["embeddings.position_embeddings.weight"][positions]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        query, key, value = (
            np.stack(np.split(dense(x, f"{layer}.attention.self.{name}"), 2, axis=-1))
            for name in ("query", "key", "value")
        )
        maps = softmax(query @ key.transpose(0, 2, 1) / np.sqrt(query.shape[-1]), axis=-1)
        attended = dense(np.hstack(maps @ value), f"{layer}.attention.output.dense")
        x = norm(x + attended, f"{layer}.attention.output")
        hidden = dense(x, f"{layer}.intermediate.dense")
        hidden = hidden * (1 + erf(hidden / np.sqrt(2))) / 2
        x = norm(x + dense(hidden, f"{layer}.output.dense"), f"{layer}.output")
    return x


@pytest.mark.parametrize("write", [lambda f: write_bert(f, num_hidden_layers=2), write_roberta])
def test_sentences_packed_in_one_row_equal_the_reference_one_by_one(write, tmp_path):
    files = find_encoder(write(tmp_path))
    encoder = build_encoder(files, ModelConfig())
    first, second = [2, 40, 41, 42, 3], [2, 50, 3]
    token_ids = np.array([[*first, *second, 0, 0]])
    positions = np.array([[0, 1, 2, 3, 4, 0, 1, 2, 0, 0]])

    found = encoder(token_ids, positions)[0]

    wanted = [reference(files.config, files.read_weights(), ids) for ids in (first, second)]
    np.testing.assert_allclose(found[:8], np.concatenate(wanted), atol=2e-5)


@pytest.mark.parametrize(("tuning", "count"), [("frozen", 0), ("adapters", 12), ("full", 21)])
def test_only_the_tuned_part_is_trainable(tuning, count, tiny_encoder):
    encoder = build_encoder(find_encoder(tiny_encoder), ModelConfig(tuning=tuning))
    assert len(encoder.trainable_weights) == count


def test_sciberts_layout_loads_from_flax_weights(tmp_path):
    folder = write_bert(tmp_path)
    weights = read_weights(folder / "model.safetensors")
    tree = {}
    for name, value in weights.items():
        *path, leaf = name.split(".")
        if leaf == "weight":
            kinds = {"LayerNorm": "scale", "embeddings": "embedding"}
            leaf = kinds.get(path[-1].split("_")[-1], "kernel")
        value = value.T if leaf == "kernel" else value
        node = tree
        for key in path:
            node = node.setdefault(key, {})
        node[leaf] = msgpack.ExtType(1, msgpack.packb((value.shape, "float32", value.tobytes())))
    (folder / "flax_model.msgpack").write_bytes(msgpack.packb(tree))
    (folder / "model.safetensors").unlink()
    config = json.loads((folder / "config.json").read_text())
    old = {k: v for k, v in config.items() if k not in ("model_type", "layer_norm_eps")}
    (folder / "config.json").write_text(json.dumps(old))

    files = find_encoder(folder)
    found = build_encoder(files, ModelConfig())(np.array([[2, 40, 3]]), np.array([[0, 1, 2]]))

    np.testing.assert_allclose(found[0], reference(config, weights, [2, 40, 3]), atol=2e-5)
    assert files.vocabulary.encode("The Parser").tokens == ["the", "parser"]


@pytest.mark.parametrize("name", ["torch-legacy.bin", "torch-zip.bin"])
def test_reads_what_pytorch_saved(name):
    """The files hold these weights, under old names, with one tensor as a transposed view."""
    sizes = {"vocab_size": 6, "max_position_embeddings": 4, "hidden_size": 4}
    wanted = tiny_weights(tiny_config(**sizes, intermediate_size=6))
    found = read_weights(DATA / name)
    assert found.keys() == wanted.keys()
    for key, value in wanted.items():
        np.testing.assert_array_equal(found[key], value)


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = tmp_path / "pytorch_model.bin"
    path.write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(ModelError, match="only tensors are loaded"):
        read_weights(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", None, "missing or not JSON"),
        ("config.json", '{"model_type": "t5"}', "t5 encoder is not supported"),
        ("config.json", json.dumps(tiny_config(vocab_size=7)), "do not make a whole"),
        ("model.safetensors", None, "no weights"),
        ("model.safetensors", "cut short", "cannot read the weights"),
        ("vocab.txt", None, "cannot read the tokenizer"),
    ],
)
def test_a_broken_folder_is_named_with_its_fault(name, content, message, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(ModelError, match=message) as raised:
        files = find_encoder(folder)
        _ = files.vocabulary, build_encoder(files, ModelConfig())
    assert str(folder) in str(raised.value)


def test_a_glove_file_gives_each_word_its_vector_and_the_rest_the_mean(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("2 2\nsoil 3 4\nrain -1 2\n")
    files = find_encoder(path)
    ids = files.vocabulary.encode("Rain soil hail").ids
    table = next(iter(files.read_weights().values()))
    assert table[ids].tolist() == [[-1, 2], [3, 4], [1, 3]]

    path.write_text("soil 3 4\nrain x 2\n")
    with pytest.raises(ModelError, match="line 2"):
        find_encoder(path)
