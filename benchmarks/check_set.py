"""Score a model on the check set: model-labelled sentences from outside its training fields."""

import csv
import hashlib
from pathlib import Path

from benchmarks.measure import build_parser, print_table
from sentex_tf import Extractor
from sentex_tf.commands import run_command
from sentex_tf.document import LABELS, ROLES, Sentence
from sentex_tf.errors import InputError
from training.datasets.tokens import squeeze
from training.metrics import Outcome, compute_metrics

LABELS_FILE = Path(__file__).with_suffix(".tsv")


def sentence_key(text: str) -> str:
    """The set holds hashes, because the papers' text is not ours to pass on."""
    return hashlib.sha256(squeeze(text).encode()).hexdigest()[:12]


def read_check_set() -> dict[str, dict[str, str]]:
    lines = LABELS_FILE.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return {row["key"]: row for row in rows}


def outcome(sentence: Sentence, gold: dict[str, str]) -> Outcome:
    result: Outcome = {"gold": gold["label"], "predicted": sentence.label}
    if sentence.roles and gold["role"] != "unsure":
        result["roles"] = sentence.roles
        result["gold_roles"] = {role: float(role == gold["role"]) for role in ROLES}
    return {**result, "scores": sentence.scores, "in_abstract": sentence.in_abstract}


def table_row(name: str, outcomes: list[Outcome]) -> list[object]:
    metrics = compute_metrics(outcomes, LABELS)
    figures = [metrics[key] for key in ("accuracy", "macro_f1", "calibration_error")]
    figures += [metrics["labels"][label]["f1"] for label in LABELS]
    figures += [metrics.get("roles", {}).get(role, {}).get("f1") for role in ROLES]
    return [name, len(outcomes), *("" if x is None else f"{x:.2f}" for x in figures)]


def main() -> int:
    arguments = build_parser(__doc__, repeats=None).parse_args()
    wanted = read_check_set()
    extractor = Extractor(arguments.model, engine="tensorflow")
    found = {
        key: outcome(sentence, wanted[key])
        for path in arguments.papers
        for document in extractor.extract(path)
        for sentence in document.sentences
        if (key := sentence_key(sentence.text)) in wanted
    }
    if not found:
        raise InputError(f"None of the check set is in these papers. {LABELS_FILE} names its own.")
    print(f"{len(found)} of the set's {len(wanted)} sentences were found.\n")
    parts = {
        "Abstracts": [o for o in found.values() if o["in_abstract"]],
        "Body text": [o for o in found.values() if not o["in_abstract"]],
        "All": list(found.values()),
    }
    header = ["", "Sentences", "Accuracy", "Macro F1", "Calibration error", *LABELS, *ROLES]
    print_table(header, [table_row(name, part) for name, part in parts.items() if part])
    return 0


if __name__ == "__main__":
    raise SystemExit(run_command(main))
