"""The context-enhanced network in PyTorch, on the transformers library's own BERT.

It shares no code with the Keras network, and reads the same model folder.
"""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoModel

Weights = dict[str, Tensor]


class Adapter(nn.Module):
    """A frozen linear layer with a low-rank update."""

    def __init__(self, dense: nn.Linear, down: Tensor, up: Tensor) -> None:
        super().__init__()
        self.dense, self.down, self.up = dense, nn.Parameter(down), nn.Parameter(up)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.dense(inputs) + inputs @ self.down @ self.up


class Head(nn.Module):
    """Takes `target`, `previous` and `following`, each `(batch, its own length, width)` and zero
    at padding, and the target's `mask`. Returns the label logits and the tag logits.
    """

    def __init__(self, weights: Weights, heads: int, dropout: float, tag_weight: float) -> None:
        super().__init__()
        self.heads, self.tag_weight = heads, tag_weight
        self.drop = nn.Dropout(dropout)
        width = len(weights["context/hidden/kernel"])
        self.query = _linear(weights, "context/attention/query", 2 * width)
        self.key = _linear(weights, "context/attention/key", width)
        self.value = _linear(weights, "context/attention/value", width)
        attended = self.value.out_features
        self.output = _linear(weights, "context/attention/attention_output", attended)
        self.hidden = _linear(weights, "context/hidden")
        self.projection = _linear(weights, "context/projection")
        self.attention_norm = _norm(weights, "context/attention_norm")
        self.output_norm = _norm(weights, "context/output_norm")
        self.lstm = _lstm(weights, "bilstm/rnn")
        self.pool_hidden = _linear(weights, "pooling/hidden")
        self.pool_score = _linear(weights, "pooling/score")
        self.labels = _linear(weights, "labels")
        self.tags = _linear(weights, "tags")

    def forward(
        self, target: Tensor, previous: Tensor, following: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        length = target.shape[1]
        fitted = [functional.pad(x, (0, 0, 0, length - x.shape[1])) for x in (previous, following)]
        query, key, value = (
            x.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for x in (self.query(torch.cat(fitted, -1)), self.key(target), self.value(target))
        )
        attended = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        vectors = target + self.drop(self.output(attended.transpose(1, 2).flatten(2)))
        vectors = self.attention_norm(vectors)
        vectors = vectors + self.drop(self.projection(self.hidden(vectors).relu()))
        packed = pack_padded_sequence(self.output_norm(vectors), mask.sum(1), True, False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], True, total_length=length)
        scores = self.pool_score(self.pool_hidden(states).tanh())[..., 0]
        sentence = (scores.masked_fill(~mask, -1e9).softmax(-1)[..., None] * states).sum(1)
        both = torch.cat([states, target], -1)
        labels, tags = self.labels(self.drop(sentence)), self.tags(self.drop(both))
        return torch.lerp(labels, _labels_from_tags(tags, mask), self.tag_weight), tags


def _labels_from_tags(tags: Tensor, mask: Tensor) -> Tensor:
    """Return the logits of problem, method, both and neither, leaving out the two markers."""
    kinds = tags[:, 1:-1, :].softmax(-1)[..., 1:].unflatten(-1, (2, 2)).sum(-1)
    problem, method = (kinds * mask[:, 2:, None]).amax(1).logit(1e-4).unbind(-1)
    return torch.stack([problem, method, problem + method, torch.zeros_like(method)], -1)


def load(folder: Path, encoder_folder: Path, training: bool) -> tuple[nn.Module, Head]:
    """Return the encoder and the head. Adapters stay apart for training, and else are merged."""
    config = json.loads((folder / "config.json").read_text())["model"]
    weights = {k: v.float() for k, v in load_file(folder / "weights.safetensors").items()}
    encoder = AutoModel.from_pretrained(
        encoder_folder,
        add_pooling_layer=False,
        hidden_dropout_prob=config["dropout"],
        attention_probs_dropout_prob=0.0,
    ).requires_grad_(False)
    for name, dense in list(encoder.named_modules()):
        if f"encoder/{name}.down" in weights:
            down, up = weights[f"encoder/{name}.down"], weights[f"encoder/{name}.up"]
            if training:
                encoder.set_submodule(name, Adapter(dense, down, up))
            else:
                dense.weight += (down @ up).T
    own = {name.removeprefix("label_head/"): value for name, value in weights.items()}
    head = Head(own, config["attention_heads"], config["dropout"], config.get("tag_weight", 0.0))
    return encoder.train(training), head.train(training)


def _linear(weights: Weights, name: str, inputs: int | None = None) -> nn.Linear:
    kernel = weights[f"{name}/kernel"]
    kernel = kernel.reshape(inputs or len(kernel), -1)
    bias = weights.get(f"{name}/bias")
    layer = nn.Linear(*kernel.shape, bias=bias is not None)
    layer.load_state_dict({"weight": kernel.T} | ({} if bias is None else {"bias": bias.flatten()}))
    return layer


def _norm(weights: Weights, name: str) -> nn.LayerNorm:
    layer = nn.LayerNorm(len(weights[f"{name}/gamma"]), 1e-5)
    layer.load_state_dict({"weight": weights[f"{name}/gamma"], "bias": weights[f"{name}/beta"]})
    return layer


def _lstm(weights: Weights, name: str) -> nn.LSTM:
    state = {}
    for direction, suffix in (("forward", "l0"), ("backward", "l0_reverse")):
        cell = f"{name}/{direction}_lstm/lstm_cell"
        state[f"weight_ih_{suffix}"] = weights[f"{cell}/kernel"].T
        state[f"weight_hh_{suffix}"] = weights[f"{cell}/recurrent_kernel"].T
        state[f"bias_ih_{suffix}"] = weights[f"{cell}/bias"]
        state[f"bias_hh_{suffix}"] = torch.zeros_like(weights[f"{cell}/bias"])
    inputs, units = state["weight_ih_l0"].shape[1], state["weight_hh_l0"].shape[1]
    layer = nn.LSTM(inputs, units, batch_first=True, bidirectional=True)
    layer.load_state_dict(state)
    return layer
