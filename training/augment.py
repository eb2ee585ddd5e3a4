"""`python -m training.augment`: write augmented sentences, or list the expressions found."""

import argparse
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentex_tf.commands import one_line, run_command
from sentex_tf.errors import UsageError
from training.arguments import add_dataset_arguments, at_least
from training.augmenters.augmentation import json_lines, write_sentences
from training.augmenters.catalogue import open_augmenter
from training.augmenters.fold import run_augmenter
from training.augmenters.options import add_augmenter_arguments, chosen_options
from training.datasets import Split, load_dataset
from training.describe import describe_model
from training.model_flags import add_model_arguments, model_settings
from training.outputs import check_output

logger = logging.getLogger("training.augment")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m training.augment",
        description="Make new sentences from a dataset's labelled ones, to read or to use "
        "elsewhere. To train on them, give --augmenter to training.run instead.",
    )
    add_dataset_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE.jsonl", help="default: standard output")
    add(
        "--expressions",
        type=at_least(1),
        nargs="?",
        const=10,
        metavar="N",
        help="print the N commonest formulaic expressions (default: 10), with their counts",
    )
    add_augmenter_arguments(parser, required=True)
    add_model_arguments(parser, "the discriminator's training")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    name = arguments.augmenter
    if arguments.expressions and not name.startswith("fe-"):
        raise UsageError(f"{name} finds no expressions. Use fe-dependency, fe-lexicon or fe-llm.")
    if arguments.output:
        check_output(arguments.output, arguments.dataset, arguments.lexicon, arguments.vectors)
    dataset = load_dataset(arguments.dataset)
    documents = dataset.documents[: arguments.max_documents]
    augmenter = open_augmenter(name, dataset, chosen_options(arguments), arguments.seed)
    rule = arguments.discriminator or "none"
    settings = model_settings(arguments, dataset, discriminator=rule)
    if rule != "none":
        describe_model(settings, dataset)

    result = run_augmenter(augmenter, replace(settings, augmenter=name), Split(documents, (), ()))
    if arguments.output:
        write_sentences(arguments.output, result.sentences)
        logger.info("Wrote %d sentences to %s.", len(result.sentences), arguments.output)
    elif not arguments.expressions:
        sys.stdout.write(json_lines(result.sentences))
    for expression, count in augmenter.expressions.most_common(arguments.expressions or 0):
        print(f"{count}\t{one_line(expression)}")
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
