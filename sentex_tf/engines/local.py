"""Runs a model's parts in this process: each sentence encoded once, in batches of like length."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from sentex_tf.engines.base import Prediction, Row
from sentex_tf.engines.batching import chunk_rows, group_abstracts, length_batches, pad
from sentex_tf.models.config import ABSTRACT_OUTPUTS, END, START
from sentex_tf.models.folder import ModelInfo
from sentex_tf.models.tagging import tags_to_spans
from sentex_tf.models.tokens import Tokenizer, Tokens

Arrays = dict[str, np.ndarray]

# Token vectors are held for this many rows at a time, about 100 MB with a small encoder.
_CHUNK_ROWS = 2048


class Runtime(Protocol):
    """Runs the parts of a `Network` on arrays."""

    def run(self, part: str, inputs: Arrays) -> Arrays:
        """Run the part with this attribute name. The encoder's one output is `vectors`."""


class LocalEngine:
    """An `Engine` over any runtime.

    Args:
        batch_tokens: The most tokens, padding included, that go through a part at once.
        padding: Whether sequences of different lengths may share a batch.
        threads: How many batches run at once, for a runtime that gives each a single core.
    """

    def __init__(
        self,
        info: ModelInfo,
        tokenizer: Tokenizer,
        runtime: Runtime,
        batch_tokens: int = 2048,
        *,
        padding: bool = True,
        threads: int = 1,
    ) -> None:
        self._info = info
        self._config = info.config
        self._tokenizer = tokenizer
        self._runtime = runtime
        self._batch_tokens = batch_tokens
        self._padding = padding
        self._threads = threads

    @property
    def model_name(self) -> str:
        return self._info.full_name

    def predict(self, rows: Sequence[Row], attention: bool = False) -> list[Prediction]:
        return [
            self._prediction(row, tokens, outputs, attention)
            for row, (tokens, outputs) in zip(rows, self.outputs(rows), strict=True)
        ]

    def outputs(
        self, rows: Sequence[Row], context_attention: bool = False
    ) -> Iterator[tuple[Tokens, Arrays]]:
        """Yield each row's tokens and the heads' raw outputs for it, without padding."""
        encoded: dict[str, tuple[Tokens, np.ndarray]] = {}
        for chunk in chunk_rows(rows, _CHUNK_ROWS):
            texts = {"target": [row.text for row in chunk]}
            if self._config.uses_context:
                texts["previous"] = [row.previous or START for row in chunk]
                texts["next"] = [row.next or END for row in chunk]
            needed = dict.fromkeys(text for column in texts.values() for text in column)
            encoded = {text: encoded[text] for text in needed if text in encoded}
            encoded |= self.encode([text for text in needed if text not in encoded])
            vectors = {name: [encoded[t][1] for t in column] for name, column in texts.items()}

            results: list[Arrays] = [{} for _ in chunk]
            if self._config.discourse_labels or self._config.roles:
                self._run_head("sentence_head", {"target": vectors["target"]}, results, False)
            if self._config.discourse_labels:
                self._label_abstracts(chunk, results)
            if self._config.labels:
                self._run_head("label_head", vectors, results, context_attention)
                for row, outputs in zip(chunk, results, strict=True):
                    _choose_outputs(outputs, row.abstract_position >= 0)
            yield from zip((encoded[row.text][0] for row in chunk), results, strict=True)

    def encode(self, texts: list[str]) -> dict[str, tuple[Tokens, np.ndarray]]:
        """Return each text's tokens and their vectors, `(length, width)`."""
        tokens = self._tokenizer.tokenize(texts)
        encoded = {}

        def run(batch: list[int]) -> None:
            token_ids, mask = pad([tokens[i].ids for i in batch])
            positions = np.arange(mask.shape[1], dtype=np.int32) * mask
            inputs = {"token_ids": token_ids, "positions": positions}
            for i, row in zip(batch, self._runtime.run("encoder", inputs)["vectors"], strict=True):
                encoded[texts[i]] = tokens[i], row[: len(tokens[i])]

        self._in_batches([len(one) for one in tokens], run)
        return encoded

    def _in_batches(self, lengths: list[int], run: Callable[[list[int]], None]) -> None:
        batches = list(length_batches(lengths, self._batch_tokens, self._padding))
        if self._threads == 1 or len(batches) <= 1:
            for batch in batches:
                run(batch)
            return
        # The largest go first, so that the threads end together.
        batches.sort(key=lambda batch: -len(batch) * lengths[batch[-1]])
        pool = ThreadPoolExecutor(self._threads, "sentex-engine")
        try:
            list(pool.map(run, batches))
        finally:
            pool.shutdown(cancel_futures=True)

    def _run_head(
        self,
        part: str,
        vectors: dict[str, list[np.ndarray]],
        results: list[Arrays],
        context_attention: bool,
    ) -> None:
        lengths = [len(target) for target in vectors["target"]]
        # Only the sequential model reads a neighbour past the target's length.
        whole = self._config.architecture == "sequential"

        def run(batch: list[int]) -> None:
            inputs = {}
            for name, column in vectors.items():
                sequences = [column[i] if whole else column[i][: lengths[i]] for i in batch]
                inputs[name], inputs[f"{name}_mask"] = pad(sequences)
            for name, values in self._runtime.run(part, inputs).items():
                if name == "context_attention" and not context_attention:
                    continue
                for i, value in zip(batch, values, strict=True):
                    if name == "context_attention":
                        value = value[:, : lengths[i], : lengths[i]]
                    elif name in ("pooling", "tag_logits", "abstract_tag_logits"):
                        value = value[: lengths[i]]
                    results[i][name] = value

        self._in_batches(lengths, run)

    def _label_abstracts(self, rows: Sequence[Row], results: list[Arrays]) -> None:
        abstracts = group_abstracts(rows)

        def run(batch: list[int]) -> None:
            sentences, mask = pad(
                [np.stack([results[i]["sentence"] for i in abstracts[a]]) for a in batch]
            )
            inputs = {"sentences": sentences, "sentences_mask": mask}
            chosen = self._runtime.run("abstract_head", inputs)["discourse"]
            for a, labels in zip(batch, chosen, strict=True):
                for i, label in zip(abstracts[a], labels, strict=False):
                    results[i]["discourse"] = label

        self._in_batches([len(one) for one in abstracts], run)

    def _prediction(self, row: Row, tokens: Tokens, outputs: Arrays, attention: bool) -> Prediction:
        config = self._config
        scores = roles = discourse = None
        if config.labels:
            temperature = config.label_temperature(row.abstract_position >= 0)
            odds = np.exp((outputs["logits"] - outputs["logits"].max()) / temperature)
            scores = dict(zip(config.labels, (odds / odds.sum()).tolist(), strict=True))
        if config.roles:
            chances = (1 + np.tanh(outputs["role_logits"] / 2)) / 2
            roles = dict(zip(config.roles, chances.tolist(), strict=True))
        if "discourse" in outputs:
            discourse = config.discourse_labels[int(outputs["discourse"])]
        phrases: tuple[tuple[str, int, int], ...] = ()
        if "tag_logits" in outputs:
            phrases = tags_to_spans(row.text, outputs["tag_logits"].argmax(-1), tokens.offsets)
        weights = piece_weights(tokens.offsets, outputs["pooling"]) if attention else ()
        return Prediction(scores, phrases, discourse, roles, tokens.truncated, weights)


def _choose_outputs(outputs: Arrays, in_abstract: bool) -> None:
    """Leave one set of label and tag logits, under the plain names."""
    for name, own in ABSTRACT_OUTPUTS.items():
        if (logits := outputs.pop(own, None)) is not None and in_abstract:
            outputs[name] = logits


def piece_weights(offsets: np.ndarray, pooling: np.ndarray) -> tuple[tuple[int, int, float], ...]:
    """Return `(start, end, weight)` for each piece that covers text."""
    pairs = zip(offsets.tolist(), pooling.tolist(), strict=True)
    return tuple((start, end, weight) for (start, end), weight in pairs if start < end)
