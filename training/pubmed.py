"""`python -m training.pubmed`: a discourse pre-training set from PubMed XML."""

import argparse
import json
import logging
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from sentex_tf.commands import run_command
from sentex_tf.document import Document
from sentex_tf.errors import InputError, UsageError
from sentex_tf.files import atomic_path
from training.datasets.pubmed_xml import read_pubmed_xml

# Not `__name__`, which is "__main__" here and has no handler.
_LOG = logging.getLogger("training.pubmed")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m training.pubmed",
        description="Label the sentences of structured PubMed abstracts by their headings. "
        "The result is a --dataset, for three discourse labels or five.",
    )
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="a .xml or .xml.gz file, or a folder"
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE.jsonl")
    parser.add_argument(
        "--no-trials", action="store_true", help="leave out clinical trials, randomised or not"
    )
    options = parser.parse_args(arguments)
    paths = [path for given in options.inputs for path in _files(given)]
    if options.output.resolve() in map(Path.resolve, paths):
        raise UsageError(f"{options.output} is also an input. Name another output file.")
    _write(paths, options.output, trials=not options.no_trials)
    return 0


def _files(path: Path) -> list[Path]:
    paths = sorted([*path.glob("*.xml"), *path.glob("*.xml.gz")]) if path.is_dir() else [path]
    if not (paths and path.exists()):
        raise InputError(f"There is no XML file at {path}. Check the path.")
    return paths


def _write(paths: Sequence[Path], output: Path, trials: bool) -> None:
    left_out: Counter[str] = Counter()
    seen = set()
    documents = (each for path in paths for each in read_pubmed_xml(path, True, trials, left_out))
    with atomic_path(output) as draft, draft.open("w", encoding="utf-8") as file:
        for document in tqdm(documents, unit=" abstracts", leave=False, disable=None):
            if document.id in seen:
                left_out["repeated"] += 1
            else:
                seen.add(document.id)
                file.write(_line(document))
        reasons = ", ".join(f"{count} {reason}" for reason, count in left_out.items()) or "none"
        if not seen:
            raise InputError(
                f"{', '.join(map(str, paths[:3]))}: no structured abstract to keep (left out: "
                f"{reasons}). Give PubMed XML whose abstracts have labelled sections."
            )
    _LOG.info("Wrote %d abstract(s) to %s. Left out: %s.", len(seen), output, reasons)


def _line(document: Document) -> str:
    record = {
        "id": document.id,
        "title": document.title,
        "sentences": [sentence.text for sentence in document.sentences],
        "labels": [sentence.discourse for sentence in document.sentences],
    }
    return json.dumps(record, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    sys.exit(run_command(main))
