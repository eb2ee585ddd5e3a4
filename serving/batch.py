"""Label a whole corpus with Apache Beam. Flags that are not listed here go to Beam."""

import logging
import sys
from collections.abc import Sequence
from dataclasses import fields

from sentex_tf.cli import add_read_flags
from sentex_tf.commands import run_command
from sentex_tf.digest import DEFAULT_TOP
from sentex_tf.engines import ENGINES
from sentex_tf.errors import require
from sentex_tf.readers.base import ReadOptions
from serving.arguments import Parser, whole_number


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(lambda: _run(arguments))


def _run(arguments: Sequence[str] | None) -> int:
    parser = Parser("batch", __doc__)
    add = parser.add_argument
    add(
        "--input",
        required=True,
        nargs="+",
        action="extend",
        metavar="GLOB",
        help="files of any format that sentex reads; ** reaches into folders",
    )
    add("--output", required=True, metavar="DIR", help="a new folder, local or in a bucket")
    parser.add_model()
    add("--engine", choices=ENGINES, default="auto", help="what runs the model")
    add(
        "--top",
        type=whole_number(1, 10**6),
        default=DEFAULT_TOP,
        metavar="N",
        help="the most sentences in each part of the digest (default: %(default)s)",
    )
    add(
        "--shards",
        type=whole_number(1, 99_999),
        default=0,
        metavar="N",
        help="the number of record files (default: the runner's choice)",
    )
    add_read_flags(parser)
    args, beam_flags = parser.parse_known_args(arguments)

    # Beam's import warns of the cloud libraries that it lacks, whether or not the job needs them.
    logging.disable(logging.WARNING)
    try:
        require("apache_beam", "beam")
    finally:
        logging.disable(logging.NOTSET)
    from serving.corpus.labelling import ModelChoice
    from serving.corpus.launch import launch

    options = ReadOptions(**{one.name: getattr(args, one.name) for one in fields(ReadOptions)})
    choice = ModelChoice(args.model, args.engine, args.encoder, args.top)
    return launch(args.input, args.output, options, choice, args.shards, beam_flags)


if __name__ == "__main__":
    sys.exit(main())
