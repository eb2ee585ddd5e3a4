"""The starter corpus: invented abstracts, written and labelled by a language model.

In `sample.txt` a line is a discourse label's initial, a role (`gap`, `aim` or `-`) and a
sentence, with its problem phrases in `{braces}` and its method phrases in `[brackets]`.
"""

import re
from importlib import resources

from sentex_tf.document import ABSTRACT, DISCOURSE_LABELS, LABELS, ROLES, Document, Sentence
from sentex_tf.errors import UsageError
from training.datasets.build import build_document, phrases_at
from training.datasets.dataset import DISCOURSE, PROBLEM_METHOD, Dataset
from training.datasets.labels import label_of

_MARKED = re.compile(r"\{[^{}]+\}|\[[^\[\]]+\]")
_DISCOURSE = {label[0].upper(): label for label in DISCOURSE_LABELS}


def load() -> Dataset:
    return Dataset("sample", PROBLEM_METHOD, LABELS, _documents(), has_phrases=True)


def load_discourse(five_labels: bool) -> Dataset:
    if five_labels:
        raise UsageError("sample-discourse has three labels only. For five, use pubmedqa.")
    return Dataset("sample-discourse", DISCOURSE, DISCOURSE_LABELS, _documents())


def _documents() -> tuple[Document, ...]:
    text = resources.files(__package__).joinpath("sample.txt").read_text(encoding="utf-8")
    return tuple(_document(n, block) for n, block in enumerate(text.strip().split("\n\n"), 1))


def _document(number: int, block: str) -> Document:
    title, *lines = block.splitlines()
    return build_document(
        f"sample-{number}", map(_sentence, lines), title=title.removeprefix("# "), source="sample"
    )


def _sentence(line: str) -> Sentence:
    discourse, role, marked = line.split(maxsplit=2)
    text = _MARKED.sub(lambda match: match[0][1:-1], marked)
    # Each earlier phrase took two marks with it.
    spans = [
        (
            "problem" if match[0][0] == "{" else "method",
            match.start() - 2 * n,
            match.end() - 2 * n - 2,
        )
        for n, match in enumerate(_MARKED.finditer(marked))
    ]
    phrases = phrases_at(text, spans)
    return Sentence(
        text,
        0,
        0,
        (ABSTRACT,),
        label=label_of(phrases),
        phrases=phrases,
        discourse=_DISCOURSE[discourse],
        roles={name: float(name == role) for name in ROLES},
    )
