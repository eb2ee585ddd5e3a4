"""The export, given a whole paper in one call, beside the local TensorFlow engine."""

import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.measure import build_parser, in_turn, positive, print_machine, print_table, spread
from sentex_tf import readers
from sentex_tf.annotate import model_rows
from sentex_tf.commands import run_command
from sentex_tf.document import LABELS, Document
from sentex_tf.engines import open_engine, wire
from sentex_tf.errors import InputError
from serving.export import export

TARGET = 0.85
LOCAL, EXPORT = "`--engine tensorflow`", "Export, `annotate` in a graph session"


def main() -> int:
    parser = build_parser(__doc__)
    parser.add_argument("--sentences", type=positive, help="the most of each paper (default: all)")
    args = parser.parse_args()
    papers = [
        [row for row, _ in model_rows(result)][: args.sentences]
        for path in args.papers
        for result in readers.read(path)
        if isinstance(result, Document) and result.sentences
    ]
    if not papers:
        raise InputError("The papers hold no sentences. Name others.")
    print_machine()
    from serving.local.servable import Servable, silence_first_session

    silence_first_session()
    with tempfile.TemporaryDirectory() as folder:
        servable = Servable(export(Path(folder), args.model))
    engine = open_engine(args.model, "tensorflow")
    contenders = {
        LOCAL: lambda: [engine.predict(rows) for rows in papers],
        EXPORT: lambda: [servable.run("annotate", wire.row_inputs(rows)) for rows in papers],
    }
    # The untimed first round traces the local engine, and shows that both do the same work.
    difference = max(
        np.abs(
            [[(one.scores or {}).get(k, 0) for k in LABELS] for one in local]
            - served.get("scores", np.zeros(1))
        ).max()
        for local, served in zip(contenders[LOCAL](), contenders[EXPORT](), strict=True)
    )
    seconds = in_turn(contenders, args.repeats)
    count = sum(map(len, papers))
    ratios = [a / b for a, b in zip(seconds[LOCAL], seconds[EXPORT], strict=True)]
    print(f"{count} sentences in {len(papers)} calls; scores differ by at most {difference:.1e}\n")
    print_table(
        ["", "Sentences a second"],
        [
            *([name, spread([count / one for one in times])] for name, times in seconds.items()),
            [f"Ratio (target {TARGET})", spread(ratios, 2)],
        ],
    )
    return int(median(ratios) < TARGET or difference > 1e-4)


if __name__ == "__main__":
    sys.exit(run_command(main))
