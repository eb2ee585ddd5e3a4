"""Each source's names for the labels, mapped to ours."""

from collections.abc import Iterable

from sentex_tf.document import DISCOURSE_LABELS, LABELS, Phrase

FIVE_LABELS = ("background", "objective", "method", "result", "conclusion")

# Zhang and Zhang write T for "task".
LABEL_NAMES = {"t": "problem", "m": "method", "mt": "both", "tm": "both", "o": "neither"} | {
    label: label for label in LABELS
}

# A bare biomedical objective is background: unlike a computer-science aim, it names no method.
_THREE_OF_FIVE = {
    "background": "background",
    "objective": "background",
    "method": "technique",
    "result": "observation",
    "conclusion": "observation",
}

# The first keyword found decides, so "Methods and results" is a result.
_HEADING_KEYWORDS = {
    "result": "result finding",
    "conclusion": "conclusion discussion interpretation",
    "method": "method design setting patient participant subject material measure intervention "
    "procedure",
    "objective": "objective aim purpose hypothesis",
    "background": "background introduction context rationale",
}

# Every name by which a file may give a discourse label.
DISCOURSE_NAMES = {
    name: label for label in (*FIVE_LABELS, *DISCOURSE_LABELS) for name in (label, f"{label}s")
}


def discourse_labels(five_labels: bool) -> tuple[str, ...]:
    return FIVE_LABELS if five_labels else DISCOURSE_LABELS


def three_labels(label: str | None) -> str | None:
    """Map one of `FIVE_LABELS` to `DISCOURSE_LABELS`, which map to themselves."""
    return _THREE_OF_FIVE.get(label, label) if label else None


def heading_label(heading: str) -> str | None:
    """Return which of `FIVE_LABELS` a PubMed heading or NlmCategory stands for, if any."""
    heading = heading.lower()
    for label, keywords in _HEADING_KEYWORDS.items():
        if any(keyword in heading for keyword in keywords.split()):
            return label
    return None


def label_of(phrases: Iterable[Phrase]) -> str:
    """Return the sentence label that follows from a sentence's phrases."""
    kinds = {phrase.kind for phrase in phrases}
    if len(kinds) == 1:
        return kinds.pop()
    return "both" if kinds else "neither"


def phrases_within(label: str, phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
    """Return the phrases that do not contradict `label`."""
    return tuple(phrase for phrase in phrases if label in ("both", phrase.kind))
