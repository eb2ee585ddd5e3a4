"""What the speed benchmarks share: their flags, their sentences, timing and tables."""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median

from sentex_tf import readers
from sentex_tf.annotate import model_rows
from sentex_tf.document import Document
from sentex_tf.engines import Row
from sentex_tf.engines.devices import usable_cores
from sentex_tf.errors import InputError, SentexError

ROOT = Path(__file__).parents[1]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def build_parser(description: str | None, repeats: int | None = 3) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("papers", nargs="+", type=Path, metavar="PAPER", help="files to read")
    parser.add_argument("--model", metavar="NAME_OR_DIR", help="default: the shipped model")
    if repeats:
        parser.add_argument("--repeats", type=positive, default=repeats, help=f"default: {repeats}")
    return parser


def read_papers(paths: Sequence[Path], sentences: int) -> list[Document]:
    """Read the first of `paths` that together hold this many sentences."""
    documents: list[Document] = []
    for path in paths:
        documents += [result for result in readers.read(path) if isinstance(result, Document)]
        if sum(len(document.sentences) for document in documents) >= sentences:
            return documents
    found = sum(len(document.sentences) for document in documents)
    raise InputError(f"The papers hold {found} sentences, not {sentences}. Name more papers.")


def paper_rows(paths: Sequence[Path], count: int) -> list[Row]:
    """Return the first `count` sentences of the papers, as an engine sees them."""
    return [row for paper in read_papers(paths, count) for row, _ in model_rows(paper)][:count]


def in_turn(contenders: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, list[float]]:
    """Time each contender once in every round, so that a slow spell hits them all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(repeats):
        print(f"Round {number + 1} of {repeats}", file=sys.stderr)
        for name, run in contenders.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    return seconds


def run_python(*arguments: object, status: int = 0, cache: Path | None = None) -> float:
    """Run a Python process; return the peak memory in MB of it or its largest child."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    # As in a user's installation, modules are compiled once.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    if cache:
        environment["SENTEX_CACHE"] = str(cache)
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=environment)
        _, code, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(code)
        if process.returncode != status:
            log.seek(0)
            raise SentexError(f"{' '.join(command)} failed: {log.read()[-300:]}")
    return megabytes(usage.ru_maxrss)


def megabytes(max_rss: int) -> float:
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


def spread(values: Sequence[float], digits: int = 0) -> str:
    """Return "median (lowest to highest)"."""
    middle, low, high = (f"{pick(values):.{digits}f}" for pick in (median, min, max))
    return f"{middle} ({low} to {high})" if len(values) > 1 else middle


def print_machine() -> None:
    cpuinfo = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = name[1] if name else platform.processor()
    print(f"{processor}, {usable_cores()} cores, load {os.getloadavg()[0]:.1f} at the start\n")


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()
