"""Generated abstracts through Beam, some of them broken: each must come out exactly once."""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.measure import positive, print_machine, print_table, run_python
from sentex_tf.commands import run_command
from sentex_tf.engines import open_engine

_TASKS = ("flood mapping", "speech recognition", "protein folding", "parsing", "fraud detection")
_METHODS = ("graph network", "random forest", "sparse transformer", "kernel method", "filter")
_BROKEN_EVERY = 50
_BROKEN = (
    b'{"id": "cut", "abstract": "It ends in the mid',
    b'{"id": "bytes", "abstract": "Not \xff\xfe UTF-8."}',
    b'{"id": "empty", "abstract": ""}',
    b'{"id": "type", "abstract": {"nested": 1}}',
    b"42",
)


def write_corpus(folder: Path, count: int, shards: int) -> tuple[set[str], set[str]]:
    """Return the places, as "shard:line", of the sound records and of the broken ones."""
    choose = random.Random(0)
    lines: list[list[bytes]] = [[] for _ in range(shards)]
    sound, broken = set(), set()
    for number in range(count):
        shard = choose.randrange(shards) if number >= shards else number
        place = f"{shard}:{len(lines[shard]) + 1}"
        if number % _BROKEN_EVERY == _BROKEN_EVERY - 1:
            lines[shard].append(_BROKEN[len(broken) % len(_BROKEN)])
            broken.add(place)
            continue
        task, method = choose.choice(_TASKS), choose.choice(_METHODS)
        # The number makes every sentence distinct, so that the engine has to encode each.
        abstract = (
            f"Work on {task} fails in {number} known cases. "
            f"We propose a {method} with {number} units for {task}. "
            f"It makes fewer errors on {number} examples."
        )
        lines[shard].append(json.dumps({"id": place, "abstract": abstract}).encode())
        sound.add(place)
    for shard, some in enumerate(lines):
        if some:
            (folder / f"{shard}.jsonl").write_bytes(b"\n".join(some) + b"\n")
    return sound, broken


def place_of(letter: dict[str, str]) -> str:
    found = re.search(r"(?:line|record) (\d+)", letter["reason"])
    return f"{Path(letter['source']).stem}:{found[1] if found else '?'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abstracts", type=positive, default=10_000, help="default: 10000")
    parser.add_argument("--files", type=positive, default=8, help="default: 8")
    parser.add_argument("--workers", type=positive, default=2, help="processes (default: 2)")
    parser.add_argument("--model", metavar="NAME_OR_DIR", help="default: the shipped model")
    parser.add_argument("--engine", default="auto", help="default: auto")
    args = parser.parse_args()
    print_machine()
    open_engine(args.model, args.engine)  # Downloading and compiling are not timed.
    with tempfile.TemporaryDirectory() as name:
        corpus, output = Path(name), Path(name, "out")
        sound, broken = write_corpus(corpus, args.abstracts, args.files)
        flags = ["--input", corpus / "*.jsonl", "--output", output, "--engine", args.engine]
        flags += ["--model", args.model] if args.model else []
        flags += ["--direct_num_workers", args.workers, "--direct_running_mode", "multi_processing"]
        start = time.perf_counter()
        megabytes = run_python("-m", "serving.batch", *flags, status=int(bool(broken)))
        seconds = time.perf_counter() - start

        def read(pattern: str) -> list[dict[str, str]]:
            lines = (
                line for path in output.glob(pattern) for line in path.read_bytes().splitlines()
            )
            return [json.loads(line) for line in lines]

        results = Counter(record["id"] for record in read("records-*.jsonl"))
        failures = Counter(map(place_of, read("failures.jsonl")))
    missing = (Counter(sound) - results).total() + (Counter(broken) - failures).total()
    surplus = (results - Counter(sound)).total() + (failures - Counter(broken)).total()
    table = {
        "Abstracts": args.abstracts,
        "Broken": len(broken),
        "Results": results.total(),
        "Failures": failures.total(),
        "Missing": missing,
        "Repeated or unexpected": surplus,
        "Seconds": f"{seconds:.0f}",
        "Largest process, MB": f"{megabytes:.0f}",
    }
    print_table(list(table), [list(table.values())])
    return int(bool(missing or surplus))


if __name__ == "__main__":
    sys.exit(run_command(main))
