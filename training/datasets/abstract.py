"""`abstract`: a reconstruction of Zhang and Zhang's Abstract set from three public sources."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from sentex_tf.document import ABSTRACT, LABELS, Document, Sentence
from training.datasets import files
from training.datasets.build import build_document, phrases_at
from training.datasets.dataset import PROBLEM_METHOD, Dataset
from training.datasets.labels import LABEL_NAMES, label_of, phrases_within
from training.datasets.tokens import detokenize, join_word_pieces, restore_brackets, squeeze

_TEXTS = [f"allenai/scibert/data/ner/sciie/{split}.txt" for split in ("train", "dev", "test")]
_PHRASES = [f"Abstract/SLM/fold_{fold}/val/sentence" for fold in range(5)]
_PUBLISHED = ["FE select/FES/train/train", "sentence extraction/dataset/semeval/test0"]
_TAG = re.compile(r"<(/?[TM])>")

# A kind, a start and an end, counted in the characters that `squeeze` keeps.
_Span = tuple[str, int, int]


def load() -> Dataset:
    paths = files.fetch_all([*_TEXTS, *_PHRASES, *_PUBLISHED])
    texts, phrases, published = paths[:3], paths[3:-2], paths[-2:]
    labels = {}
    for line in _lines(published):
        _, text, label = line.split("\t")
        labels[squeeze(join_word_pieces(text))] = LABEL_NAMES[label.lower()]
    documents = reconstruct(list(read_conll(_lines(texts))), _lines(phrases), labels)
    return Dataset("abstract", PROBLEM_METHOD, LABELS, documents, has_phrases=True)


def read_conll(lines: Iterable[str]) -> Iterator[list[str]]:
    """Yield the sentences of each SciERC abstract."""
    for is_mark, abstract in groupby(lines, lambda line: line.startswith("-DOCSTART-")):
        if not is_mark:
            yield [
                detokenize(restore_brackets(" ".join(row.split()[0] for row in rows)).split())[0]
                for filled, rows in groupby(abstract, lambda line: bool(line.strip()))
                if filled
            ]


def reconstruct(
    abstracts: Sequence[Sequence[str]], tagged: Iterable[str], published: Mapping[str, str]
) -> tuple[Document, ...]:
    """Label the abstracts that `tagged` has a phrase for.

    Args:
        abstracts: The sentences of each abstract.
        tagged: Runs of sentences in word pieces, with some of their phrases in `<T>` and `<M>`.
        published: Labels by squeezed sentence. They win over what the phrases say.
    """
    keys = [[squeeze(text) for text in abstract] for abstract in abstracts]
    found = _find_phrases("".join(key for abstract in keys for key in abstract), tagged)
    documents = []
    offset = 0
    for index, abstract in enumerate(abstracts):
        sentences = []
        has_phrase = False
        for text, key in zip(abstract, keys[index], strict=True):
            spans = [
                (kind, start - offset, end - offset)
                for position in range(offset, offset + len(key))
                for kind, start, end in found.get(position, ())
            ]
            offset += len(key)
            has_phrase = has_phrase or bool(spans)
            sentences.append(_labelled(text, spans, published.get(key)))
        if has_phrase:
            documents.append(build_document(f"scierc-{index}", sentences, source="abstract"))
    return tuple(documents)


def _lines(paths: Iterable[Path]) -> list[str]:
    return [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def _find_phrases(corpus: str, tagged: Iterable[str]) -> dict[int, set[_Span]]:
    """Return the tagged phrases by where they start in the squeezed corpus."""
    found = defaultdict(set)
    places: dict[str, int] = {}
    for line in dict.fromkeys(tagged):
        parts = _TAG.split(join_word_pieces(line))
        key = squeeze(parts[0])
        spans = []
        for tag, part in zip(parts[1::2], map(squeeze, parts[2::2]), strict=True):
            if not tag.startswith("/") and part:
                spans.append((LABEL_NAMES[tag.lower()], len(key), len(key) + len(part)))
            key += part
        if key not in places:
            places[key] = corpus.find(key)
        if (place := places[key]) >= 0:
            for kind, start, end in spans:
                found[place + start].add((kind, place + start, place + end))
    return found


def _labelled(text: str, spans: Sequence[_Span], published: str | None) -> Sentence:
    places = [index for index, character in enumerate(text) for _ in squeeze(character)]
    in_text = []
    for kind, first, last in spans:
        start, end = places[first], places[min(last, len(places)) - 1] + 1
        # Squeezing lost the bracket that ends "machine translation (MT)".
        if text[end : end + 1] == ")" and text.count("(", start, end) > text.count(")", start, end):
            end += 1
        in_text.append((kind, start, end))
    phrases = phrases_at(text, in_text)
    label = published or label_of(phrases)
    return Sentence(text, 0, 0, (ABSTRACT,), label=label, phrases=phrases_within(label, phrases))
