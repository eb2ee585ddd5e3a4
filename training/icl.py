"""`python -m training.icl`: score a prompted language model like any trained one."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sentex_tf.commands import one_line, run_command
from sentex_tf.errors import UsageError, require
from sentex_tf.files import atomic_path, write_json
from sentex_tf.writers.sheets import write_sheet
from training.arguments import add_dataset_arguments, at_least
from training.datasets import DISCOURSE, load_dataset, split_dataset
from training.describe import describe_model
from training.llm import Client, add_llm_arguments, chosen_endpoint
from training.metrics import Outcome, format_metrics, pooled_metrics, write_outcomes
from training.model_flags import add_model_arguments, model_settings
from training.outputs import check_output
from training.prompting import LEVELS, icl_outcomes

logger = logging.getLogger("training.icl")

UNPARSED = "unparsed"
_COLUMNS = {"document": 14, "sentence": 9, "gold": 9, "llm": 9, "trained": 9, "text": 100}
_ERRORS_SHOWN = 10
# Fifty sentences are three batches, so the preset's few epochs would hardly be training.
_EPOCHS = 20


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m training.icl",
        description="Have a language model label held-out sentences from definitions and "
        "demonstrations, and list its errors beside those of a model trained on a few sentences.",
    )
    add_dataset_arguments(parser)
    add = parser.add_argument
    add(
        "--level",
        choices=LEVELS,
        default="sentence",
        help="what a prompt holds (default: sentence)",
    )
    add(
        "--shots",
        type=at_least(0),
        default=1,
        metavar="N",
        help="demonstrations: sentences of each label, or paragraphs (default: 1)",
    )
    add("--folds", type=at_least(2), metavar="K", help="cross-validate (default: fold 0 of 5 only)")
    add(
        "--compare",
        type=at_least(0),
        default=50,
        metavar="N",
        help="train a bilstm-att on N sentences to compare with (default: 50; 0: none)",
    )
    add(
        "--output", type=Path, metavar="DIR", help="for metrics.json, predictions.jsonl, errors.csv"
    )
    add_llm_arguments(parser)
    add_model_arguments(parser, "the model to compare with")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    require("sklearn", "train")
    client = Client(chosen_endpoint(arguments))
    if arguments.output:
        check_output(arguments.output, arguments.dataset, folder=True)
    dataset = load_dataset(arguments.dataset)
    if dataset.task == DISCOURSE:
        raise UsageError(f"{dataset.name} has discourse labels. Name a problem/method dataset.")
    dataset = replace(dataset, documents=dataset.documents[: arguments.max_documents])
    if arguments.folds:
        dataset = replace(dataset, test=())
    splits = [split_dataset(dataset, k, arguments.folds or 5) for k in range(arguments.folds or 1)]
    few = {"architecture": "bilstm-att", "epochs": _EPOCHS, "max_sentences": arguments.compare}
    settings = model_settings(arguments, dataset, **few)
    if arguments.compare:
        # A missing encoder should stop the run before any request is paid for.
        describe_model(settings, dataset)

    folds = [
        [
            o | {"fold": k}
            for o in icl_outcomes(client, split, arguments.level, arguments.shots, arguments.seed)
        ]
        for k, split in enumerate(splits)
    ]
    outcomes = list(chain(*folds))
    metrics = pooled_metrics(folds, dataset.labels)
    metrics[UNPARSED] = sum(outcome["predicted"] is None for outcome in outcomes)
    metrics["llm"] = {"model": client.endpoint.model, **client.counts}
    metrics["llm"] |= {name: getattr(arguments, name) for name in ("level", "shots", "seed")}
    print(format_metrics(metrics))
    print(
        f"No usable reply for {metrics[UNPARSED]} of {len(outcomes)} sentences: scored as errors."
    )

    if arguments.compare:
        from training.fit import fit

        logger.info("Training a model on %d sentences to compare with.", arguments.compare)
        trained = [fit(settings, dataset, split).outcomes for split in splits]
        metrics["trained"] = pooled_metrics(trained, dataset.labels)
        for outcome, other in zip(outcomes, chain(*trained), strict=True):
            outcome["trained"] = other["predicted"]
        print(
            f"Trained on {arguments.compare} sentences: accuracy "
            f"{metrics['trained']['accuracy']:.3f}, macro F1 {metrics['trained']['macro_f1']:.3f}"
        )
        wrong = Counter((o["predicted"] != o["gold"], o["trained"] != o["gold"]) for o in outcomes)
        print(
            f"Errors: {wrong[True, False]} by the LLM alone, {wrong[False, True]} by the trained "
            f"model alone, {wrong[True, True]} by both."
        )

    errors = error_rows(outcomes)
    for row in [list(_COLUMNS), *errors[:_ERRORS_SHOWN]] if errors else ():
        print("".join(f"{cell:10}" for cell in row[2:-1]) + one_line(row[-1]))
    if arguments.output:
        write_outcomes(arguments.output / "predictions.jsonl", outcomes)
        write_json(arguments.output / "metrics.json", metrics)
        with atomic_path(arguments.output / "errors.csv") as draft, draft.open("wb") as stream:
            write_sheet(_COLUMNS, errors, stream, xlsx=False)
        logger.info("All %d errors are in %s.", len(errors), arguments.output / "errors.csv")
    return 0


def error_rows(outcomes: Sequence[Outcome]) -> list[list[str]]:
    """Return the sentences that either got wrong; first those that only the LLM did."""
    rows = []
    for o in outcomes:
        gold, llm, trained = o["gold"], o["predicted"] or UNPARSED, o.get("trained", "")
        if llm != gold or trained not in (gold, ""):
            rows.append([o["document"], str(o["sentence"]), gold, llm, trained, o["text"]])
    return sorted(rows, key=lambda row: (row[3] == row[2], row[4] != row[2]))


if __name__ == "__main__":
    sys.exit(run_command(main))
