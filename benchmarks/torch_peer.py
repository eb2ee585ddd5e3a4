"""The PyTorch side of the speed benchmarks, which start it in an environment of its own.

Arguments: the model's folder, the encoder's folder, and a JSON file with the work: `rows` of
`[text, previous, next]`, or training `batches`. Each line of standard input names a job, and is
answered with one line of JSON.
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from benchmarks.torch_network import load
from sentex_tf.engines.batching import length_batches

_PAPER_BATCH = 32
_BATCH_TOKENS = 2048


class Inference:
    """Each job returns the label logits of every row, from its text."""

    def __init__(self, folder: Path, encoder: Path, rows: list[list[str]]) -> None:
        self._encoder, self._head = load(folder, encoder, training=False)
        # As in sentex, "[SEP]" in a paper is text, not a marker.
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            encoder, split_special_tokens=True
        )
        self._rows = rows

    def warm_up(self) -> None:
        self._paper_batch(self._rows[:8])

    def paper(self) -> list[list[float]]:
        """Three encodings a sentence, in batches of 32 in document order."""
        starts = range(0, len(self._rows), _PAPER_BATCH)
        return [x for at in starts for x in self._paper_batch(self._rows[at : at + _PAPER_BATCH])]

    @torch.inference_mode()
    def tuned(self) -> list[list[float]]:
        """Each sentence encoded once; the encoder and the head on batches sorted by length."""
        texts = list(dict.fromkeys(text for row in self._rows for text in row))
        ids = self._ids(texts)
        vectors = {}
        for batch in length_batches([len(one) for one in ids], _BATCH_TOKENS):
            for i, row in zip(batch, self._encode([ids[i] for i in batch])[0], strict=True):
                vectors[texts[i]] = row[: len(ids[i])]
        lengths = [len(vectors[row[0]]) for row in self._rows]
        logits: dict[int, list[float]] = {}
        for batch in length_batches(lengths, _BATCH_TOKENS):
            columns = [
                pad_sequence([vectors[self._rows[i][side]][: lengths[i]] for i in batch], True)
                for side in range(3)
            ]
            found, _ = self._head(*columns, _mask([lengths[i] for i in batch]))
            logits |= dict(zip(batch, found.tolist(), strict=True))
        return [logits[i] for i in range(len(lengths))]

    @torch.inference_mode()
    def _paper_batch(self, rows: list[list[str]]) -> list[list[float]]:
        columns = [self._encode(self._ids(list(texts))) for texts in zip(*rows, strict=True)]
        vectors = [column * mask[..., None] for column, mask in columns]
        return self._head(*vectors, columns[0][1])[0].tolist()

    def _ids(self, texts: list[str]) -> list[list[int]]:
        return self._tokenizer(texts, truncation=True, max_length=512)["input_ids"]

    def _encode(self, ids: list[list[int]]) -> tuple[Tensor, Tensor]:
        mask = _mask([len(one) for one in ids])
        padded = pad_sequence([torch.tensor(one) for one in ids], True)
        return self._encoder(padded, attention_mask=mask).last_hidden_state, mask


class Training:
    """The trainer's step, on the very batches that it packs."""

    def __init__(self, folder: Path, encoder: Path, batches: list[dict[str, Any]]) -> None:
        self._encoder, self._head = load(folder, encoder, training=True)
        self._batches = [{k: torch.tensor(v) for k, v in batch.items()} for batch in batches]
        everything = (*self._encoder.parameters(), *self._head.parameters())
        self._parameters = [parameter for parameter in everything if parameter.requires_grad]
        self._optimizer = torch.optim.Adam(self._parameters, 5e-4, fused=True)

    def warm_up(self) -> float:
        return self._step(self._batches[0])

    def train(self) -> list[float]:
        return [self._step(batch) for batch in self._batches]

    def _step(self, batch: dict[str, Tensor]) -> float:
        sentence = (batch["positions"] == 0).cumsum(1)
        tokens = self._encoder(
            batch["token_ids"],
            attention_mask=(sentence[:, :, None] == sentence[:, None, :])[:, None],
            token_type_ids=torch.zeros_like(sentence),
            position_ids=batch["positions"],
        ).last_hidden_state.flatten(0, 1)
        places = [batch[name] for name in ("target", "previous", "next")]
        vectors = [
            functional.embedding(at.clamp(0), tokens) * (at >= 0)[..., None] for at in places
        ]
        labels, tags = self._head(*vectors, places[0] >= 0)
        loss = functional.cross_entropy(labels, batch["labels"])
        loss += 3 * functional.cross_entropy(tags.transpose(1, 2), batch["tags"], ignore_index=-1)
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._parameters, 2.0)
        self._optimizer.step()
        return loss.item()


def _mask(lengths: list[int]) -> Tensor:
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def main(folder: Path, encoder: Path, work_file: Path) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    work = json.loads(work_file.read_text())
    # PyTorch's own default counts physical cores, and ignores `taskset`.
    torch.set_num_threads(min(torch.get_num_threads(), work["cores"]))
    if "rows" in work:
        jobs: object = Inference(folder, encoder, work["rows"])
    else:
        jobs = Training(folder, encoder, work["batches"])
    for line in sys.stdin:
        print(json.dumps(getattr(jobs, line.strip())()), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
