"""The layout of Banerjee et al. and of PubMed RCT: `### id`, then a label and a sentence a line."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from sentex_tf.document import DISCOURSE_LABELS, Document, Sentence
from sentex_tf.errors import InputError
from training.datasets.build import abstract_sentence, build_document
from training.datasets.labels import DISCOURSE_NAMES, FIVE_LABELS, three_labels

_LOG = logging.getLogger(__name__)
# A spreadsheet's #N/A or #REF! in place of a label does not make a header.
_HEADER = re.compile(r"(?!#[A-Z][A-Z/0]+[!?]?\t)(#+)\s*(.*)")
_OPENS_WITHIN = 20
_OPENS_ABSTRACT = 3
_TITLES = (2, 4)
_NAMES = {
    "-1": None,
    **{str(n): name for n, name in enumerate(DISCOURSE_LABELS)},
    **DISCOURSE_NAMES,
}


@dataclass(slots=True)
class _Abstract:
    title: str | None = None
    sentences: list[Sentence] = field(default_factory=list)


def is_labelled_lines(lines: Iterable[str]) -> bool:
    return any(line.lstrip().startswith("###") for line in islice(lines, _OPENS_WITHIN))


def read_labelled_lines(
    lines: Iterable[str], source: str, prefix: str, five_labels: bool = False, strict: bool = True
) -> tuple[Document, ...]:
    """Return the abstracts, numbered after `prefix`, since the files' own ids repeat.

    Without `strict`, lines that have no label are counted and left out: nobody can correct a
    pinned file.
    """
    abstracts = [_Abstract()]
    skipped = 0
    for number, line in enumerate(map(str.strip, lines), 1):
        if header := _HEADER.match(line):
            if len(header[1]) == _OPENS_ABSTRACT:
                abstracts.append(_Abstract())
            elif len(header[1]) in _TITLES and not abstracts[-1].sentences:
                abstracts[-1].title = header[2]
        elif line:
            name, *text = line.split(maxsplit=1)
            if not strict and name.lower() not in _NAMES:
                skipped += 1
                continue
            label = _label(name, five_labels, f"{source}, line {number}")
            if text:
                abstracts[-1].sentences.append(abstract_sentence(text[0], label))
    if skipped:
        _LOG.warning("%s: left out %d line(s) without a label.", source, skipped)
    return tuple(
        build_document(f"{prefix}-{index}", abstract.sentences, title=abstract.title, source=source)
        for index, abstract in enumerate(each for each in abstracts if each.sentences)
    )


def _label(name: str, five_labels: bool, place: str) -> str | None:
    if name.lower() not in _NAMES:
        raise InputError(
            f"{place}: {name[:30]!r} is not a label. Begin the line with 0 (background), "
            f"1 (technique), 2 (observation), -1 (none) or one of {', '.join(FIVE_LABELS)}."
        )
    label = _NAMES[name.lower()]
    if not five_labels:
        return three_labels(label)
    if label is not None and (name.isdigit() or label not in FIVE_LABELS):
        raise InputError(f"{place}: {name} is one of three labels, not five. Train with three.")
    return label
