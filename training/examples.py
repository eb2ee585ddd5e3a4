"""Labelled documents as the examples that the trainer draws on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sentex_tf.annotate import model_rows
from sentex_tf.citations import MaskedText, mask_citations
from sentex_tf.document import Document, Sentence
from sentex_tf.models.config import END, START
from sentex_tf.models.tagging import Span
from training.datasets import DISCOURSE, PROBLEM_METHOD

Variants = Mapping[tuple[str, int], Sequence[Sentence]]


@dataclass(frozen=True, slots=True)
class Example:
    """One sentence as the network sees it, with its gold. None means no loss.

    Attributes:
        label: Its problem/method label, or its discourse label, by the stream's task.
        spans: Its phrases, as offsets into `text`.
        in_abstract: Whether it trains a model's outputs for abstracts, where there are such.
    """

    text: str
    previous: str = START
    next: str = END
    label: str | None = None
    spans: tuple[Span, ...] | None = None
    roles: Mapping[str, float] | None = None
    in_abstract: bool = False


Group = tuple[Example, ...]


@dataclass(frozen=True)
class Stream:
    """One source of training examples.

    Attributes:
        groups: Examples that stay together in a batch: consecutive sentences, which are then
            encoded once for themselves and their neighbours, or a whole abstract for discourse.
        passes: How often an epoch goes through it; 0.5 takes a random half.
    """

    task: str
    groups: tuple[Group, ...]
    passes: float = 1.0


def sentence_stream(
    documents: Iterable[Document],
    window: int,
    has_phrases: bool,
    variants: Variants | None = None,
    passes: float = 1.0,
) -> Stream:
    """Return the labelled sentences of `documents`, in groups of up to `window`.

    Args:
        variants: Augmented sentences by the document id and the index of their original. They
            join its group, where their neighbours are encoded anyway.
    """
    groups = []
    for document in documents:
        labelled = []
        for index, (row, masked) in enumerate(model_rows(document)):
            sentence = document.sentences[index]
            if sentence.label is None:
                continue
            base = Example(row.text, row.previous or START, row.next or END)
            base = replace(base, in_abstract=row.abstract_position >= 0)
            others = (variants or {}).get((document.id, index), ())
            labelled.append(
                [_with_gold(base, sentence, masked, has_phrases)]
                + [_with_gold(base, s, mask_citations(s.text), has_phrases) for s in others]
            )
        # Equal parts, so that no group is a lone sentence with two neighbours to encode.
        parts = -(-len(labelled) // window)
        for part in range(parts):
            run = labelled[part * len(labelled) // parts : (part + 1) * len(labelled) // parts]
            groups.append(tuple(example for examples in run for example in examples))
    return Stream(PROBLEM_METHOD, tuple(groups), passes)


def abstract_stream(documents: Iterable[Document], passes: float = 1.0) -> Stream:
    """Return each document's abstract as one group, without its code notices."""
    groups = []
    for document in documents:
        group = tuple(
            Example(row.text, label=sentence.discourse, roles=sentence.roles)
            for sentence, (row, _) in zip(document.sentences, model_rows(document), strict=True)
            if row.abstract_position >= 0
        )
        if any(example.label or example.roles for example in group):
            groups.append(group)
    return Stream(DISCOURSE, tuple(groups), passes)


def placed(stream: Stream, in_abstract: bool) -> Stream:
    """Return `stream` with all of it training the outputs for abstracts, or those for body text."""
    groups = (tuple(replace(e, in_abstract=in_abstract) for e in group) for group in stream.groups)
    return replace(stream, groups=tuple(groups))


def _with_gold(base: Example, sentence: Sentence, masked: MaskedText, has_phrases: bool) -> Example:
    spans = tuple((p.kind, *masked.masked_span(p.start, p.end)) for p in sentence.phrases)
    kinds = {"problem": {"problem"}, "method": {"method"}, "both": {"problem", "method"}}
    # Phrases that contradict the label, as after a correction, would teach the wrong thing.
    agree = {kind for kind, _, _ in spans} == kinds.get(sentence.label or "", set())
    return replace(
        base, text=masked.text, label=sentence.label, spans=spans if has_phrases and agree else None
    )
