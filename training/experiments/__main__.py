"""`python -m training.experiments NAME`: run one table or figure of the papers."""

import argparse
import logging
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from sentex_tf.commands import run_command
from sentex_tf.errors import UsageError, require
from training.arguments import add_setting_arguments, at_least, chosen_settings
from training.experiments import analyses, banerjee, zhang
from training.experiments.cells import Grid
from training.experiments.report import Report, table_report
from training.experiments.table import Row, run_rows, summarize
from training.llm import chosen_endpoint
from training.outputs import check_output
from training.settings import PRESETS

logger = logging.getLogger("training.experiments")

# Each with its default dataset; for Banerjee's tables that is the one to pre-train on.
TABLES: dict[str, tuple[Callable[[str], list[Row]], str]] = {
    "encoders": (zhang.encoders, "abstract"),
    "augmenters": (zhang.augmenters, "abstract"),
    "architectures": (zhang.architectures, "abstract"),
    "combined": (zhang.combined, "abstract"),
    "sizes": (zhang.sizes, "abstract"),
    "transfer": (banerjee.transfer, "pubmedqa"),
    "discourse-sizes": (banerjee.discourse_sizes, "pubmedqa"),
    "self-training": (banerjee.self_training, "pubmedqa"),
    "ablation": (banerjee.ablation, "pubmedqa"),
}
ANALYSES: dict[str, tuple[Callable[[Grid, str, analyses.Wanted], Report], str]] = {
    "lost-attention": (analyses.lost_attention, "abstract"),
    "heat-maps": (analyses.heat_maps, "abstract"),
    "batch-times": (analyses.batch_times, "abstract"),
    "label-positions": (analyses.label_positions, "cs-combined"),
}


def build_parser() -> argparse.ArgumentParser:
    experiments = {**TABLES, **ANALYSES}
    parser = argparse.ArgumentParser(
        prog="python -m training.experiments",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Run one experiment. Finished cells are kept, so a stopped grid resumes.\n\n"
        + "\n".join(f"  {name:17}{entry[0].__doc__}" for name, entry in experiments.items()),
    )
    add = parser.add_argument
    add("name", choices=experiments, metavar="NAME")
    add("--dataset", metavar="NAME_OR_PATH", help="for discourse tables, the one to pre-train on")
    add("--max-documents", type=at_least(1), metavar="N", help="use only the first N documents")
    add("--preset", choices=PRESETS, default="cpu")
    add("--encoder", metavar="HUB_ID_OR_DIR")
    add("--epochs", type=at_least(1), metavar="N")
    add("--seeds", type=at_least(0), nargs="+", default=[0], metavar="N")
    add("--folds", type=at_least(1, below=6), default=5, metavar="K", help="the first K of five")
    add("--only", action="append", metavar="TEXT", help="run only rows whose name holds this")
    add("--report", action="store_true", help="train nothing; report the finished cells")
    add("--validation", action="store_true", help="score on validation data, to choose settings")
    add("--output", type=Path, default=Path("results"), metavar="DIR")
    add("--models", type=Path, default=Path("runs/experiments"), metavar="DIR")
    add_setting_arguments(parser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    for module in ("sklearn", "matplotlib"):
        require(module, "train")
    for folder in (arguments.output, arguments.models):
        check_output(folder, folder=True)
    if arguments.augmenter:
        raise UsageError("Each row has its own augmenter. Choose rows with --only.")
    choices = {k: v for k, v in chosen_settings(arguments).items() if v is not None}
    grid = Grid(
        arguments.output,
        arguments.models,
        arguments.preset,
        choices,
        tuple(arguments.seeds),
        arguments.folds,
        arguments.max_documents,
        arguments.validation,
        chosen_endpoint(arguments),
    )

    def wanted(name: str) -> bool:
        patterns = (rf"(?<![\w-]){re.escape(text)}(?![\w-])" for text in arguments.only or [name])
        return any(re.search(pattern, name) for pattern in patterns)

    failures = 0
    if arguments.name in TABLES:
        build, default = TABLES[arguments.name]
        dataset = arguments.dataset or default
        rows = build(dataset)
        chosen = [row for row in rows if wanted(row.name)]
        if not chosen:
            raise UsageError(f"--only matches none of: {'; '.join(row.name for row in rows)}.")
        if not arguments.report:
            failures = run_rows(grid, chosen, rows)
        details = banerjee.FINE_TUNED if arguments.name == "transfer" else None
        report = table_report(summarize(grid, rows), details)
    else:
        analyse, default = ANALYSES[arguments.name]
        dataset = arguments.dataset or default
        if arguments.report:
            raise UsageError(f"{arguments.name} keeps no cells. Leave out --report.")
        report = analyse(grid, dataset, wanted)
    stem = f"{arguments.name}-{Path(dataset).stem}" + "-validation" * arguments.validation
    report.write(arguments.output / stem)
    print(report.markdown, end="")
    logger.info("Written to %s.*", arguments.output / stem)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(run_command(main))
