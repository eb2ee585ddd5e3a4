"""How far int8 is from float32, and how far batching moves a score in each engine."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.measure import build_parser, paper_rows, positive, print_machine, print_table
from sentex_tf.commands import run_command
from sentex_tf.engines import Engine, Prediction, open_engine
from sentex_tf.errors import UsageError
from sentex_tf.models.folder import find_model, read_info
from training.datasets import PROBLEM_METHOD, Dataset, load_dataset, split_dataset
from training.metrics import compute_metrics, predict_outcomes

_ALONE = 40


def scores(predictions: Sequence[Prediction]) -> np.ndarray:
    return np.array([list((prediction.scores or {}).values()) for prediction in predictions])


def share_equal(first: Sequence[object], second: Sequence[object]) -> str:
    return f"{np.mean([a == b for a, b in zip(first, second, strict=True)]):.1%}"


def compare_f1(engines: dict[str, Engine], dataset: Dataset, documents: int | None) -> list[object]:
    test = split_dataset(dataset).test[:documents]
    outcomes = [predict_outcomes(engine, test, dataset.task) for engine in engines.values()]
    exact, int8 = (100 * compute_metrics(one, dataset.labels)["macro_f1"] for one in outcomes)
    same = share_equal(*([outcome["predicted"] for outcome in one] for one in outcomes))
    return [dataset.name, len(outcomes[0]), same, f"{exact:.2f}", f"{int8:.2f}"]


def main() -> int:
    parser = build_parser(__doc__, repeats=None)
    add = parser.add_argument
    add("--sentences", type=positive, default=1000, help="of the papers (default: 1000)")
    add("--dataset", action="append", default=[], help="score its test split too; repeatable")
    add("--max-documents", type=positive, metavar="N", help="of each test split")
    arguments = parser.parse_args()
    if not read_info(find_model(arguments.model)).config.labels:
        raise UsageError(f"The model has no {PROBLEM_METHOD} labels to compare. Name another.")
    print_machine()
    rows = paper_rows(arguments.papers, arguments.sentences)
    datasets = [load_dataset(name) for name in arguments.dataset]
    engines = {name: open_engine(arguments.model, name) for name in ("tensorflow", "onnx")}

    found = {name: engine.predict(rows) for name, engine in engines.items()}
    exact, int8 = (scores(predictions) for predictions in found.values())
    gaps = np.abs(exact - int8).max(axis=1)
    print_table(
        ["Sentences", "Same label", "Same phrases", "Median score gap", "Largest score gap"],
        [
            [
                len(rows),
                share_equal(exact.argmax(1).tolist(), int8.argmax(1).tolist()),
                share_equal(*([p.phrases for p in predictions] for predictions in found.values())),
                f"{np.median(gaps):.4f}",
                f"{gaps.max():.3f}",
            ]
        ],
    )

    table = []
    step = max(len(rows) // _ALONE, 1)
    sample = [replace(row, abstract_position=min(row.abstract_position, 0)) for row in rows[::step]]
    for name, engine in engines.items():
        alone = scores([engine.predict([row])[0] for row in sample])
        repeatable = engine.predict(sample) == engine.predict(sample)
        gap = np.abs(alone - scores(found[name][::step])).max()
        table.append([name, "yes" if repeatable else "no", f"{gap:.1g}"])
    print_table(["Engine", "Same result twice", "Largest score gap, alone or in a batch"], table)

    if datasets:
        print_table(
            ["Test split", "Sentences", "Same label", "Macro F1, float32", "Macro F1, int8"],
            [compare_f1(engines, dataset, arguments.max_documents) for dataset in datasets],
        )
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
