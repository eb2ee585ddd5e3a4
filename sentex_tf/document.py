"""The values that flow from readers through engines to writers, and into training."""

from collections.abc import Mapping
from dataclasses import dataclass

LABELS = ("problem", "method", "both", "neither")
PHRASE_KINDS = ("problem", "method")
DISCOURSE_LABELS = ("background", "technique", "observation")
CODE = "code"
ROLES = ("gap", "aim")
DIGEST_PARTS = ("problem", "aim", "method", "finding")
ABSTRACT = "Abstract"


@dataclass(frozen=True, slots=True)
class Page:
    """The size of a PDF page, in points."""

    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Box:
    """One line of a sentence, in points from the top left of `page`, which counts from 1."""

    page: int
    x0: float
    y0: float
    x1: float
    y1: float


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words that name a problem or a method. `start` and `end` slice the sentence's text."""

    kind: str
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence, with what a model or a person said about it.

    Attributes:
        text: The original wording; `start` and `end` slice it from the document's text.
        section: Headings from the outermost in. An abstract's path begins with `ABSTRACT`.
        paragraph: The index of its paragraph in the document.
        label: One of `LABELS`, or None before classification.
        label_source: "model" or "user".
        scores: The probability of each of `LABELS`.
        discourse: In an abstract, one of `DISCOURSE_LABELS` or `CODE`.
        roles: The probability of each of `ROLES`.
        boxes: Where it stands in a PDF, one box a line.
        truncated: Whether the model saw only its beginning.
        attention: `(start, end, weight)` for each word piece, where it was asked for.
    """

    text: str
    start: int
    end: int
    section: tuple[str, ...] = ()
    paragraph: int = 0
    label: str | None = None
    label_source: str | None = None
    scores: Mapping[str, float] | None = None
    phrases: tuple[Phrase, ...] = ()
    discourse: str | None = None
    roles: Mapping[str, float] | None = None
    boxes: tuple[Box, ...] = ()
    truncated: bool = False
    attention: tuple[tuple[int, int, float], ...] = ()

    @property
    def in_abstract(self) -> bool:
        return self.section[:1] == (ABSTRACT,)


@dataclass(frozen=True, slots=True)
class Digest:
    """A paper's few key sentences, as indexes into its sentences, best first."""

    problem: tuple[int, ...] = ()
    aim: tuple[int, ...] = ()
    method: tuple[int, ...] = ()
    finding: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class KeyPhrases:
    """A paper's leading problem and method phrases, best first."""

    problem: tuple[str, ...] = ()
    method: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """A paper or a database record, with its sentences in reading order.

    Attributes:
        id: Unique within a run.
        source: The file that it came from.
        text: The cleaned text that the sentences' offsets, in code points, refer to.
        model: The name and version of the model that labelled it.
        duplicate_of: The id of an earlier document of the run with the same DOI or title.
        warnings: Reasons to distrust its labels, such as a language other than English.
    """

    id: str
    text: str
    sentences: tuple[Sentence, ...]
    source: str = ""
    title: str | None = None
    doi: str | None = None
    year: int | None = None
    authors: tuple[str, ...] = ()
    pages: tuple[Page, ...] = ()
    model: str | None = None
    digest: Digest = Digest()
    key_phrases: KeyPhrases = KeyPhrases()
    duplicate_of: str | None = None
    warnings: tuple[str, ...] = ()
