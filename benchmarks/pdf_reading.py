"""Time the PDF reader on a folder of papers: python -m benchmarks.pdf_reading FOLDER"""

import argparse
import sys
import time
from pathlib import Path

from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf import read_pdf
from sentex_tf.readers.pdf.parse import parse

ROW = "{:<32} {:>5} {:>9} {:>12} {:>13}"


def measure(path: Path) -> tuple[int, int, float, float]:
    """Return pages, sentences, CPU seconds of parsing, and wall seconds through the worker."""
    start = time.perf_counter()
    document = read_pdf(path, ReadOptions())
    wall = time.perf_counter() - start
    # The worker's CPU time cannot be read while it lives, so the same parse runs here too.
    start = time.process_time()
    parse(path, str(path), ReadOptions())
    return len(document.pages), len(document.sentences), time.process_time() - start, wall


def show(name: str, pages: int, sentences: int, cpu: float, wall: float) -> None:
    print(ROW.format(name[:32], pages, sentences, f"{cpu / pages:.3f}", f"{wall / pages:.3f}"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of PDFs")
    folder = parser.parse_args().folder
    paths = sorted(folder.glob("*.[pP][dD][fF]"))
    if not paths:
        parser.error(f"{folder} holds no PDF")
    start = time.perf_counter()
    read_pdf(Path(__file__).parents[1] / "data" / "sample-paper.pdf", ReadOptions())
    print(f"Starting the worker and reading the sample: {time.perf_counter() - start:.2f} s\n")
    print(ROW.format("file", "pages", "sentences", "CPU s a page", "wall s a page"))
    rows = []
    for path in paths:
        try:
            rows.append(measure(path))
        except InputError as error:
            print(error, file=sys.stderr)
        else:
            show(path.name, *rows[-1])
    if rows:
        show("all", *(sum(column) for column in zip(*rows, strict=True)))
    return int(len(rows) < len(paths))


if __name__ == "__main__":
    sys.exit(main())
