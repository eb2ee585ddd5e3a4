"""The public discourse datasets that come as JSON: `samd`, `csabstruct` and `pubmedqa`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from sentex_tf.document import DISCOURSE_LABELS, Document, Sentence
from training.datasets import files
from training.datasets.build import abstract_sentence, build_document
from training.datasets.dataset import DISCOURSE, Dataset
from training.datasets.labels import discourse_labels, three_labels
from training.datasets.structured import structured_abstract

_SAMD_LABELS = {
    "BAC": "background",
    "GAP": "background",
    "PUR": "objective",
    "MTD": "method",
    "RST": "result",
    "CLN": "conclusion",
    "CTN": "conclusion",
    "IMP": "conclusion",
}
_CSABSTRUCT_LABELS = ("background", "objective", "method", "result", "other")


def load_samd(five_labels: bool) -> Dataset:
    rows = json.loads(files.fetch("SAMD/data.json").read_bytes())
    return Dataset("samd", DISCOURSE, discourse_labels(five_labels), read_samd(rows, five_labels))


def read_samd(rows: Iterable[Mapping[str, Any]], five_labels: bool) -> tuple[Document, ...]:
    abstracts: list[list[Sentence]] = []
    for row in rows:
        if row["offset"] == 0:
            abstracts.append([])
        move = row["labels"]
        label = _SAMD_LABELS[move] if five_labels else _three_in_computing(_SAMD_LABELS[move])
        roles = {"gap": float(move == "GAP"), "aim": float(move == "PUR")}
        abstracts[-1].append(abstract_sentence(row["sentence"], label, roles))
    return tuple(
        build_document(f"samd-{index}", sentences, source="samd")
        for index, sentences in enumerate(abstracts)
    )


def load_csabstruct(five_labels: bool) -> Dataset:
    """With `five_labels`, the source's own five: it has `other` and no `conclusion`."""
    names = ("train", "dev", "test")
    paths = files.fetch_all([f"CSAbstruct/{name}.jsonl" for name in names])
    train, validation, test = (
        read_csabstruct(map(json.loads, path.read_bytes().splitlines()), name, five_labels)
        for name, path in zip(names, paths, strict=True)
    )
    labels = _CSABSTRUCT_LABELS if five_labels else DISCOURSE_LABELS
    return Dataset("csabstruct", DISCOURSE, labels, train, test, validation)


def read_csabstruct(
    rows: Iterable[Mapping[str, Any]], split: str, five_labels: bool
) -> tuple[Document, ...]:
    return tuple(
        build_document(
            f"csabstruct-{split}-{index}",
            [
                abstract_sentence(text, label if five_labels else _three_in_computing(label))
                for text, label in zip(row["sentences"], row["labels"], strict=True)
            ],
            source="csabstruct",
        )
        for index, row in enumerate(rows)
    )


def load_pubmedqa(five_labels: bool) -> Dataset:
    articles = json.loads(files.fetch("ori_pqal.json").read_bytes())
    documents = read_pubmedqa(articles, five_labels)
    return Dataset("pubmedqa", DISCOURSE, discourse_labels(five_labels), documents)


def read_pubmedqa(articles: Mapping[str, Any], five_labels: bool) -> tuple[Document, ...]:
    documents = []
    for pmid, article in articles.items():
        sections = list(zip(article["LABELS"], article["CONTEXTS"], strict=True))
        sections.append(("CONCLUSIONS", article["LONG_ANSWER"]))
        documents.append(
            structured_abstract(
                f"pmid-{pmid}", sections, five_labels, title=article["QUESTION"], source="pubmedqa"
            )
        )
    return tuple(documents)


def _three_in_computing(label: str) -> str | None:
    """A computer-science aim usually names the method too: Banerjee et al. call it technique."""
    if label == "other":
        return None
    return "technique" if label == "objective" else three_labels(label)
