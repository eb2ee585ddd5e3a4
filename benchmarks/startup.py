"""Time and peak memory of a whole `sentex extract` process on the papers, with each engine."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measure import build_parser, in_turn, print_machine, print_table, run_python, spread
from sentex_tf.commands import run_command

FIRST, ONNX, TENSORFLOW = "First run, which compiles", "`--engine onnx`", "`--engine tensorflow`"


def main() -> int:
    arguments = build_parser(__doc__).parse_args()
    extract = ["extract", *arguments.papers]
    if arguments.model:
        extract += ["--model", arguments.model]
    commands = {
        FIRST: [*extract, "--engine", "onnx"],
        ONNX: [*extract, "--engine", "onnx"],
        TENSORFLOW: [*extract, "--engine", "tensorflow"],
        "`sentex --help`": ["--help"],
        "A usage error": ["extract"],
    }
    peaks: dict[str, list[float]] = {name: [] for name in commands}
    print_machine()
    with tempfile.TemporaryDirectory() as cache:

        def run(name: str) -> None:
            status = 2 if commands[name] == ["extract"] else 0
            peak = run_python("-m", "sentex_tf", *commands[name], status=status, cache=Path(cache))
            peaks[name].append(peak)

        contenders = {name: partial(run, name) for name in commands}
        seconds = in_turn({FIRST: contenders.pop(FIRST)}, 1)
        seconds |= in_turn(contenders, arguments.repeats)
    print_table(
        ["", "Seconds", "Peak memory, MB"],
        [[name, spread(seconds[name], 2), f"{median(peaks[name]):.0f}"] for name in commands],
    )
    print(f"onnx takes {median(seconds[ONNX]) / median(seconds[TENSORFLOW]):.2f} of the time.")
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
