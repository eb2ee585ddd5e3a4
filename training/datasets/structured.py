"""Structured abstracts, whose own headings label their sentences."""

import re
from collections.abc import Sequence
from typing import Any

from sentex_tf.document import Document
from sentex_tf.segment import split_sentences
from training.datasets.build import abstract_sentence, build_document
from training.datasets.labels import heading_label, three_labels

_AIM_HEADING = re.compile(r"objective|aim|purpose", re.IGNORECASE)
_AIM_CUE = re.compile(
    r"^\W*(?:\w+\W+)?(?:in order )?to (?!date|our|the|this)\w"
    r"|\b(?:aim(?:s|ed)?|purposes?|objectives?|goals?|sought|set out|hypothesi[sz]ed?)\b"
    r"|\b(?:we|the authors|(?:this|the present|the current|our)(?: [\w-]+){0,2} "
    r"(?:study|paper|article|trial|review|report|analysis|work)) (?:\w+ ){0,3}"
    r"(?:investigat|examin|evaluat|assess|explor|test|determin|compar|analy[sz]|studied|describ|ask)",
    re.IGNORECASE,
)


def structured_abstract(
    id: str, sections: Sequence[tuple[str, str]], five_labels: bool = False, **metadata: Any
) -> Document:
    """Split `(heading, text)` sections into sentences with a discourse label and an aim role."""
    has_objective = any(heading_label(heading) == "objective" for heading, _ in sections)
    sentences = []
    for heading, text in sections:
        label = heading_label(heading)
        text = " ".join(text.split())
        parts = [text[start:end] for start, end in split_sentences(text)]
        for part in parts:
            aim = _aim(part, heading, len(parts) == 1, has_objective)
            sentences.append(
                abstract_sentence(
                    part,
                    label if five_labels else three_labels(label),
                    None if aim is None else {"aim": aim},
                )
            )
    return build_document(id, sentences, **metadata)


def _aim(sentence: str, heading: str, alone: bool, has_objective: bool) -> float | None:
    """Return whether a sentence states the aim, or None where its heading cannot tell."""
    label = heading_label(heading)
    if label == "objective":
        return 1.0 if alone or _AIM_CUE.search(sentence) else None
    # Without a heading of its own, the aim is usually part of the background.
    if (
        label is None
        or _AIM_HEADING.search(heading)
        or (label == "background" and not has_objective)
    ):
        return None
    return 0.0
