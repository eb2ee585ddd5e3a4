"""`scirex`, and its first 74 papers as `fulltext`: a stand-in for the paper's Full-Text set."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sentex_tf.document import ABSTRACT, LABELS, Document, Sentence
from training.datasets import files
from training.datasets.build import build_document, phrases_at
from training.datasets.dataset import PROBLEM_METHOD, Dataset
from training.datasets.labels import label_of
from training.datasets.tokens import detokenize

FULLTEXT_PAPERS = 74
_FOLDER = "allenai/SciREX/docs/train_docs/"
# Zhang and Zhang count datasets and metrics as method.
_KINDS = {"Task": "problem", "Method": "method", "Metric": "method", "Material": "method"}
_DEPTHS = {"chapter": 0, "section": 0, "appendix": 0, "bibliography": 0}
_DEPTHS |= {"subsection": 1, "subsubsection": 2, "paragraph": 3, "subparagraph": 4}
_MAX_TITLE_WORDS = 40
_MAX_ABSTRACT_SENTENCES = 25
_ABSTRACT_HEADING = re.compile(r"\W*abstract\W*", re.IGNORECASE)


def load(name: str, papers: int | None = None) -> Dataset:
    names = sorted(file for file in files.pins() if file.startswith(_FOLDER))[:papers]
    documents = tuple(
        read_paper(json.loads(path.read_bytes()), name) for path in files.fetch_all(names)
    )
    return Dataset(name, PROBLEM_METHOD, LABELS, documents, has_phrases=True, full_text=True)


def read_paper(paper: dict[str, Any], source: str = "scirex") -> Document:
    """Turn one SciREX record into a document. Its headings become sections and a title."""
    words = paper["words"]
    starts = [start for start, _ in paper["sentences"]]
    mentions = defaultdict(list)
    for start, end, kind in paper["ner"]:
        mentions[starts[bisect_right(starts, start) - 1]].append((_KINDS[kind], start, end))

    title, body = _title_and_body(paper)
    sentences = []
    for paragraph, (section, spans) in enumerate(body):
        for first, last in spans:
            text, places = detokenize(words[first:last], split_hyphens=True)
            phrases = phrases_at(
                text,
                [
                    (kind, places[start - first][0], places[min(end, last) - first - 1][1])
                    for kind, start, end in mentions[first]
                ],
            )
            label = label_of(phrases)
            sentences.append(Sentence(text, 0, 0, section, paragraph, label, phrases=phrases))
    return build_document(paper["doc_id"], sentences, title=title, source=source)


_Spans = list[list[int]]


def _title_and_body(
    paper: dict[str, Any],
) -> tuple[str | None, list[tuple[tuple[str, ...], _Spans]]]:
    title = None
    body = []
    path: list[tuple[int, str]] = []
    for index, (kind, heading, spans) in enumerate(_sections(paper)):
        if kind == "document":
            # In a paper without headings, the title is followed by more than the abstract.
            title, path = heading, [(-1, ABSTRACT)] if len(spans) <= _MAX_ABSTRACT_SENTENCES else []
        elif index == 0 and kind is None and spans and spans[-1][1] <= _MAX_TITLE_WORDS:
            title = detokenize(paper["words"][: spans[-1][1]], split_hyphens=True)[0]
            continue
        elif kind in _DEPTHS:
            opens_abstract = spans and paper["words"][spans[0][0]].lower() == "abstract"
            if _ABSTRACT_HEADING.fullmatch(heading) or (not heading and opens_abstract):
                path = [(-1, ABSTRACT)]
            else:
                path = [step for step in path if 0 <= step[0] < _DEPTHS[kind]]
                path.append((_DEPTHS[kind], heading))
        if spans:
            body.append((tuple(heading for _, heading in path if heading), spans))
    return title, body


def _sections(paper: dict[str, Any]) -> Iterator[tuple[str | None, str, _Spans]]:
    """Yield each section's kind (`section`, `proof`...), its heading and its sentences."""
    for start, end in paper["sections"]:
        spans = [span for span in paper["sentences"] if start <= span[0] < min(end, span[1])]
        opening = paper["words"][slice(*spans[0])] if spans else []
        if opening[1:2] == [":"] and opening[0].isalpha() and opening[0].islower():
            heading = detokenize(opening[2:], split_hyphens=True)[0]
            yield opening[0], heading.rstrip(" .:"), spans[1:]
        else:
            yield None, "", spans
