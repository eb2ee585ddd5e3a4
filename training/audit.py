"""`python -m training.audit`: find doubtful labels, apply corrections, and measure agreement."""

import argparse
import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sentex_tf.commands import run_command
from sentex_tf.errors import InputError, UsageError, require
from training import review
from training.agreement import agreement, paired_labels
from training.arguments import add_dataset_arguments, at_least
from training.baseline import gold_label, labelled_places, tfidf_outcomes
from training.datasets import Dataset, annotator_labels, load_dataset
from training.disputes import (
    all_documents,
    cross_validate,
    locate,
    network_predictor,
    rank_disputes,
    read_predictions,
)
from training.model_flags import add_model_arguments, model_settings
from training.outputs import check_output

logger = logging.getLogger("training.audit")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m training.audit", description="Check a dataset's labels."
    )
    commands = parser.add_subparsers(required=True)

    find = commands.add_parser("find", help="write the disputed labels to a CSV (the default)")
    find.set_defaults(command=_find)
    add_dataset_arguments(find)
    add = find.add_argument
    add("-o", "--output", type=Path, default=Path("review.csv"), help="default: review.csv")
    add("--folds", type=at_least(2), default=10, metavar="K", help="default: 10")
    add("--top", type=at_least(1), metavar="N", help="write only the N likeliest mistakes")
    add = find.add_mutually_exclusive_group().add_argument
    add("--tfidf", action="store_true", help="predict with the TF-IDF baseline: quick, but weaker")
    add("--predictions", type=Path, metavar="RUN", help="take those of training.run --folds K")
    add_model_arguments(find, "the model that is otherwise trained for each fold")

    apply = commands.add_parser("apply", help="write the dataset with a reviewed CSV's corrections")
    apply.set_defaults(command=_apply)
    add = apply.add_argument
    add("review", type=Path, metavar="REVIEW.csv")
    add("--dataset", required=True, metavar="NAME_OR_PATH", help="the one that was audited")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        help="a .jsonl file; a folder if the dataset has splits of its own",
    )

    kappa = commands.add_parser("kappa", help="give Cohen's kappa between two label files")
    kappa.set_defaults(command=_kappa)
    add = kappa.add_argument
    add("files", nargs="*", metavar="FILE", help="two datasets, or two lists with a label a line")
    add("--annotators", metavar="NAME", help="instead, the two annotators of cs-tlt or cs-tpami")

    for each in (find, apply, kappa):
        each.add_argument("--five-labels", action="store_true", help="keep PubMed's five labels")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0].startswith("-") and words[0] not in ("-h", "--help"):
        words.insert(0, "find")
    arguments = build_parser().parse_args(words)
    arguments.command(arguments)
    return 0


def _find(arguments: argparse.Namespace) -> None:
    require("sklearn", "train")
    _check_sheet(arguments)
    dataset = load_dataset(arguments.dataset, arguments.five_labels)
    if arguments.max_documents:
        documents = all_documents(dataset)[: arguments.max_documents]
        dataset = replace(dataset, documents=documents, validation=(), test=())
    if arguments.predictions:
        outcomes = read_predictions(arguments.predictions)
    elif arguments.tfidf:
        outcomes = cross_validate(dataset, arguments.folds, tfidf_outcomes)
    else:
        logger.info("Training %d models; --tfidf is quicker, but weaker.", arguments.folds)
        predictor = network_predictor(model_settings(arguments, dataset))
        outcomes = cross_validate(dataset, arguments.folds, predictor)

    checked, labelled = len(locate(dataset, outcomes)), len(_labels(dataset))
    if not checked:
        raise InputError(
            f"{arguments.predictions} predicts no sentence of {dataset.name}. Name a run on it."
        )
    if checked < labelled:
        logger.warning(
            "%d of %d labels have no prediction and are not checked. training.run --folds K "
            "predicts all but a source's own test and validation sets.",
            *(labelled - checked, labelled),
        )
    # A CRF gives labels without probabilities, so the baseline's put its disputes in order.
    unscored = not any(outcome.get("scores") for outcome in outcomes)
    second = cross_validate(dataset, arguments.folds, tfidf_outcomes) if unscored else ()
    disputes = rank_disputes(dataset, outcomes, second)
    review.write_review(arguments.output, disputes[: arguments.top])
    logger.info(
        "%d of %d labels are disputed; %d are in %s. Fill in its column corrected, then run: "
        "python -m training.audit apply %s --dataset %s%s -o OUTPUT",
        *(len(disputes), checked, len(disputes[: arguments.top]), arguments.output),
        *(arguments.output, arguments.dataset, " --five-labels" * arguments.five_labels),
    )


def _check_sheet(arguments: argparse.Namespace) -> None:
    path = arguments.output
    check_output(path, arguments.dataset, arguments.predictions)
    if path.suffix.lower() in (".xlsx", ".xls"):
        raise UsageError(f"{path} would hold CSV, not a workbook. Name a .csv file.")
    with suppress(InputError):
        if path.is_file() and any(row.corrected for row in review.read_review(path)):
            raise UsageError(f"{path} holds corrections, which would be lost. Name another output.")


def _apply(arguments: argparse.Namespace) -> None:
    dataset = load_dataset(arguments.dataset, arguments.five_labels)
    output, folder = arguments.output, review.has_splits(dataset)
    check_output(output, arguments.dataset, arguments.review, folder=folder)
    corrections = review.read_corrections(arguments.review, dataset)
    if not corrections:
        raise InputError(f"{arguments.review} corrects nothing. Fill in its column corrected.")
    corrected = review.apply_corrections(dataset, corrections)
    review.write_dataset(output, corrected)
    changed = sum(a != b for a, b in zip(_labels(dataset), _labels(corrected), strict=True))
    logger.info(
        "Changed %d label(s) and confirmed %d. Train with --dataset %s.",
        *(changed, len(corrections) - changed, output),
    )


def _kappa(arguments: argparse.Namespace) -> None:
    if len(arguments.files) != (0 if arguments.annotators else 2):
        raise UsageError("Name two label files, or give --annotators alone.")
    if arguments.annotators:
        result = agreement(*annotator_labels(arguments.annotators))
    else:
        result = agreement(
            *paired_labels(arguments.files[0], arguments.files[1], arguments.five_labels)
        )
    kappa = "undefined (one label only)" if result.kappa is None else f"{result.kappa:.3f}"
    print(f"Cohen's kappa {kappa}, agreement {result.observed:.3f}, {result.sentences} sentences")


def _labels(dataset: Dataset) -> list[str | None]:
    places = labelled_places(all_documents(dataset), dataset.task)
    return [gold_label(document.sentences[index], dataset.task) for document, index in places]


if __name__ == "__main__":
    sys.exit(run_command(main))
