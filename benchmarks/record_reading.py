"""Peak memory and processor time for reading 10,000 and 100,000 records of each export format.

    python -m benchmarks.record_reading [--formats ris,csv] [--records 10000]

Each file is read by a fresh process, start-up included. No model runs. Needs Linux.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

_ABSTRACT = "Flood maps age quickly. We redraw map {n} from radar."
# What stands before the records, one record, and what stands after them.
FORMATS = {
    "jsonl": ("", '{"id": "{n}", "title": "Map {n}", "abstract": "{abstract}"}\n', ""),
    "csv": ("Title,Abstract\n", "Map {n},{abstract}\n", ""),
    "ris": ("", "TY  - JOUR\nTI  - Map {n}\nAB  - {abstract}\nER  - \n\n", ""),
    "medline": ("", "PMID- {n}\nTI  - Map {n}\nAB  - {abstract}\n\n", ""),
    "wos": ("FN Web of Science\nVR 1.0\n", "PT J\nTI Map {n}\nAB {abstract}\nER\n\n", "EF\n"),
    "bibtex": ("", "@article{m{n},\n title = {Map {n}},\n abstract = {{abstract}}\n}\n", ""),
    "pubmed": (
        "<PubmedArticleSet>\n",
        "<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article><Abstract><AbstractText>"
        "{abstract}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n",
        "</PubmedArticleSet>\n",
    ),
}
_READ = """
import resource, sys, time
from sentex_tf.document import Document
from sentex_tf.readers import read
count = sum(isinstance(result, Document) for result in read(sys.argv[1]))
print(count, time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def measure(format: str, count: int) -> tuple[float, float]:
    """Return the processor seconds and the peak resident megabytes."""
    before, record, after = FORMATS[format]
    record = record.replace("{abstract}", _ABSTRACT)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.txt")
        with path.open("w", encoding="utf-8") as stream:
            stream.write(before)
            stream.writelines(record.replace("{n}", str(n + 1)) for n in range(count))
            stream.write(after)
        output = subprocess.check_output([sys.executable, "-c", _READ, path], text=True)
    found, seconds, megabytes = map(float, output.split())
    if found != count:
        raise SystemExit(f"{format}: read {found:.0f} of {count} records")
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--formats", default=",".join(FORMATS), help="comma-separated")
    parser.add_argument("--records", type=int, default=10_000, help="the smaller of the two sizes")
    args = parser.parse_args()
    small, large = args.records, args.records * 10
    print(
        f"| Format | s, {small:,} | s, {large:,} | Ratio | MB, {small:,} | MB, {large:,} | Ratio |"
    )
    print("|---" * 7 + "|")
    for format in args.formats.split(","):
        (time_a, memory_a), (time_b, memory_b) = measure(format, small), measure(format, large)
        print(
            f"| {format} | {time_a:.2f} | {time_b:.2f} | {time_b / time_a:.1f} "
            f"| {memory_a:.1f} | {memory_b:.1f} | {memory_b / memory_a:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
