"""Tiny encoders with random weights, in the hub's layouts."""

import json
import string

import numpy as np
from safetensors.numpy import save_file

WORDS = """the a an of to in for on with and or is are was were we our this that it by from as not
propose present use using show results method model problem task data parser parsing network
training accuracy however remains hard new based improves study aim cite start end naive cafe"""


def tiny_config(**changes):
    return {
        "model_type": "bert",
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "max_position_embeddings": 512,
        "type_vocab_size": 2,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-12,
        **changes,
    }


def tiny_weights(config, seed=0):
    """Return random weights under PyTorch's names."""
    random = np.random.default_rng(seed)
    width, inner = config["hidden_size"], config["intermediate_size"]
    weights = {}

    def add(name, *shape, mean=0.0):
        weights[name] = random.normal(mean, 0.2, shape).astype(np.float32)

    def norm(name):
        add(f"{name}.LayerNorm.weight", width, mean=1.0)
        add(f"{name}.LayerNorm.bias", width)

    def dense(name, outputs, inputs):
        add(f"{name}.weight", outputs, inputs)
        add(f"{name}.bias", outputs)

    add("embeddings.word_embeddings.weight", config["vocab_size"], width)
    add("embeddings.position_embeddings.weight", config["max_position_embeddings"], width)
    add("embeddings.token_type_embeddings.weight", config["type_vocab_size"], width)
    norm("embeddings")
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            dense(f"{layer}.attention.{name}", width, width)
        norm(f"{layer}.attention.output")
        dense(f"{layer}.intermediate.dense", inner, width)
        dense(f"{layer}.output.dense", width, inner)
        norm(f"{layer}.output")
    return weights


def write_bert(folder, extra_words=(), **changes):
    """Write an uncased BERT that knows a few words and spells out the rest."""
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    pieces += [f"##{letter}" for letter in letters] + WORDS.split() + list(extra_words)
    pieces = list(dict.fromkeys(pieces))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    return _write(folder, tiny_config(vocab_size=len(pieces), **changes))


def write_roberta(folder):
    import tokenizers

    vocabulary = tokenizers.ByteLevelBPETokenizer()
    markers = ["<s>", "<pad>", "</s>", "<unk>"]
    vocabulary.train_from_iterator([WORDS] * 2, 330, special_tokens=markers, show_progress=False)
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary.save_model(str(folder))
    sizes = {"vocab_size": vocabulary.get_vocab_size(), "max_position_embeddings": 514}
    config = tiny_config(model_type="roberta", type_vocab_size=1, layer_norm_eps=1e-5, **sizes)
    return _write(folder, config)


def _write(folder, config):
    (folder / "config.json").write_text(json.dumps(config))
    save_file(tiny_weights(config), folder / "model.safetensors")
    return folder
