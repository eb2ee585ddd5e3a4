"""Sentences a second, from text to scores: both engines, and the same network run other ways."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from benchmarks.measure import (
    build_parser,
    in_turn,
    paper_rows,
    positive,
    print_machine,
    print_table,
    spread,
)
from benchmarks.peer import add_peer_argument, check_comparable, torch_peer
from sentex_tf.commands import run_command
from sentex_tf.engines import Row, open_engine
from sentex_tf.engines.batching import pad
from sentex_tf.engines.local import LocalEngine, Runtime
from sentex_tf.errors import SentexError, UsageError
from sentex_tf.models.config import END, START, ModelConfig
from sentex_tf.models.folder import find_model, read_info
from sentex_tf.models.tokens import Tokenizer

ONNX, TENSORFLOW = "sentex, `--engine onnx`", "sentex, `--engine tensorflow`"
KERAS_PAPER = "Keras, the paper's way"
TORCH_JOBS = {"PyTorch, tuned": "tuned", "PyTorch, the paper's way": "paper"}
_PAPER_BATCH = 32
_FLOAT32_TOLERANCE = 1e-3


def three_texts(row: Row) -> tuple[str, str, str]:
    return row.text, row.previous or START, row.next or END


def keras_paper_way(runtime: Runtime, tokenizer: Tokenizer, rows: Sequence[Row]) -> np.ndarray:
    """Return the logits, from three encodings a sentence in batches of 32 in document order."""
    logits = []
    for start in range(0, len(rows), _PAPER_BATCH):
        columns = zip(*map(three_texts, rows[start : start + _PAPER_BATCH]), strict=True)
        inputs = {}
        for name, texts in zip(("target", "previous", "next"), columns, strict=True):
            token_ids, mask = pad([tokens.ids for tokens in tokenizer.tokenize(texts)])
            positions = np.arange(mask.shape[1], dtype=np.int32) * mask
            encoded = runtime.run("encoder", {"token_ids": token_ids, "positions": positions})
            inputs[name], inputs[f"{name}_mask"] = encoded["vectors"] * mask[..., None], mask
        logits.append(runtime.run("label_head", inputs)["logits"])
    return np.concatenate(logits)


def as_scores(name: str, result: Any, config: ModelConfig) -> np.ndarray:
    """Return `(rows, labels)` from an engine's predictions, or from another contender's logits."""
    if name in (ONNX, TENSORFLOW):
        return np.array([list(prediction.scores.values()) for prediction in result])
    odds = np.exp(np.array(result, np.float64) / config.temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def main() -> int:
    parser = build_parser(__doc__)
    parser.add_argument("--sentences", type=positive, default=448, help="default: 448")
    add_peer_argument(parser)
    arguments = parser.parse_args()
    folder = find_model(arguments.model)
    info = read_info(folder)
    check_comparable(info, arguments.torch_python)
    print_machine()
    rows = paper_rows(arguments.papers, arguments.sentences)
    # Only the engines choose a model's outputs for abstracts.
    alike = [row.abstract_position < 0 or not info.config.abstract_outputs for row in rows]
    if not any(alike):
        raise UsageError("These papers hold only abstracts. Name some with body text.")

    from benchmarks.machine_limit import multiply_rate, sentence_operations
    from sentex_tf.engines.tensorflow import TensorFlowRuntime, batch_tokens
    from sentex_tf.models.model import Model

    model = Model.load(folder)
    runtime = TensorFlowRuntime(model.network)
    ours: dict[str, Callable[[Sequence[Row]], Any]] = {
        ONNX: open_engine(folder, "onnx").predict,
        TENSORFLOW: LocalEngine(info, model.tokenizer, runtime, batch_tokens()).predict,
        KERAS_PAPER: partial(keras_paper_way, runtime, model.tokenizer),
    }
    for run in ours.values():
        run([*rows[:8], Row("This one traces the discourse head.", abstract_position=0)])
    contenders: dict[str, Callable[[], Any]] = {k: partial(run, rows) for k, run in ours.items()}
    scores: dict[str, np.ndarray] = {}

    def keep_scores(name: str) -> None:
        scores[name] = as_scores(name, contenders[name](), info.config)

    with ExitStack() as stack:
        if arguments.torch_python:
            work = {"rows": [three_texts(row) for row in rows]}
            peer = stack.enter_context(torch_peer(arguments.torch_python, folder, info, work))
            contenders |= {name: partial(peer, job) for name, job in TORCH_JOBS.items()}
        timed = {name: partial(keep_scores, name) for name in contenders}
        seconds = in_turn(timed, arguments.repeats)

    lengths = [len(tokens) for tokens in model.tokenizer.tokenize([row.text for row in rows])]
    operations = sentence_operations(model, lengths)
    rates = {"float32": multiply_rate(int8=False), "int8": multiply_rate(int8=True)}
    print(f"{len(rows)} sentences of {np.mean(lengths):.1f} word pieces,", end=" ")
    print(f"{operations / 1e9:.2f} billion operations each\n")
    print_table(
        ["Matrix products", "Billion operations a second", "Limit, sentences a second"],
        [[kind, f"{rate / 1e9:.0f}", f"{rate / operations:.0f}"] for kind, rate in rates.items()],
    )
    gaps = {name: np.abs(found - scores[TENSORFLOW])[alike].max() for name, found in scores.items()}
    table = []
    for name, taken in seconds.items():
        kind = "int8" if name == ONNX else "float32"
        table.append(
            [
                name,
                spread([len(rows) / one for one in taken]),
                *(
                    f"{median(taken) / median(seconds[engine]):.2f}"
                    for engine in (ONNX, TENSORFLOW)
                ),
                f"{len(rows) / median(taken) * operations / rates[kind]:.0%} of {kind}",
                f"{gaps[name]:.1g}",
            ]
        )
    ratios = ["Time, onnx = 1", "Time, tensorflow = 1"]
    print_table(["", "Sentences a second", *ratios, "Of the limit", "Largest score gap"], table)
    if wrong := [name for name, gap in gaps.items() if name != ONNX and gap > _FLOAT32_TOLERANCE]:
        raise SentexError(f"{wrong[0]} gives other scores, so the comparison does not hold.")
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
