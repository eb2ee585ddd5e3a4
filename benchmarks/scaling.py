"""Time and peak memory for ten times the documents, and for a document ten times as long."""

import json
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.measure import (
    build_parser,
    megabytes,
    positive,
    print_machine,
    print_table,
    read_papers,
    spread,
)
from sentex_tf import Extractor
from sentex_tf.commands import run_command
from sentex_tf.engines import ENGINES
from sentex_tf.records import to_record

_FACTOR = 10
_SHORT_DOCUMENT = 10


def write_documents(path: Path, texts: Sequence[str], copies: int, size: int) -> None:
    """Write copies of `texts` as running text, in documents of `size` sentences."""
    # An engine encodes a repeated sentence once, so a digit sets each copy apart.
    sentences = [text.replace(" ", f" {copy} ", 1) for copy in range(copies) for text in texts]
    with path.open("w") as file:
        for start in range(0, len(sentences), size):
            text = " ".join(sentences[start : start + size])
            print(json.dumps({"id": str(start), "text": text}), file=file)


def extract(path: Path, model: str | None, engine: str) -> tuple[float, float, float]:
    """Return the seconds from file to records, and the peak MB halfway and at the end."""
    extractor = Extractor(model, engine=engine)
    extractor.extract_text("Loading the model is not timed, as it would flatter the ratio.")
    peaks = []
    start = time.perf_counter()
    for document in extractor.extract(path):
        json.dumps(to_record(document))
        peaks.append(megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
    return time.perf_counter() - start, peaks[len(peaks) // 2], peaks[-1]


def main() -> int:
    parser = build_parser(__doc__)
    add = parser.add_argument
    add("--documents", type=positive, default=50, help="of ten sentences each (default: 50)")
    add("--length", type=positive, default=200, help="sentences in one document (default: 200)")
    add("--engine", choices=ENGINES, default="onnx")
    arguments = parser.parse_args()
    print_machine()
    many, long = arguments.documents * _SHORT_DOCUMENT, arguments.length
    papers = read_papers(arguments.papers, max(many, long))
    texts = [sentence.text for paper in papers for sentence in paper.sentences]
    cases = {
        f"{arguments.documents:,} documents": (texts[:many], 1, _SHORT_DOCUMENT),
        f"{arguments.documents * _FACTOR:,} documents": (texts[:many], _FACTOR, _SHORT_DOCUMENT),
        f"One of {long:,} sentences": (texts[:long], 1, long),
        f"One of {long * _FACTOR:,} sentences": (texts[:long], _FACTOR, long * _FACTOR),
    }
    results: dict[str, list[tuple[float, float, float]]] = {name: [] for name in cases}
    # A fresh process for each run, so that each has a peak of its own.
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "documents.jsonl")
        for name in list(cases) * arguments.repeats:
            write_documents(path, *cases[name])
            run = pool.submit(extract, path, arguments.model, arguments.engine)
            results[name].append(run.result())

    table = []
    smaller = 0.0
    for name, runs in results.items():
        seconds, halfway, peak = zip(*runs, strict=True)
        is_large = cases[name][1] > 1
        ratio = f"{median(seconds) / smaller:.1f}" if is_large else ""
        at_half = f"{median(halfway):.0f}" if is_large and name.endswith("documents") else ""
        table.append([name, spread(seconds, 2), ratio, f"{median(peak):.0f}", at_half])
        smaller = median(seconds)
    print_table(["", "Seconds", "Times the line above", "Peak memory, MB", "Peak halfway"], table)
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
