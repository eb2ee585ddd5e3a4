"""The interface between documents and whatever runs the network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Row:
    """One sentence to classify, with citations already written as `CITE`.

    Attributes:
        previous, next: Its neighbours; an empty string is the edge of the document.
        abstract_position: 0 for an abstract's first sentence, 1 for its second, -1 outside.
            The rows of one abstract come together and in order.
    """

    text: str
    previous: str = ""
    next: str = ""
    abstract_position: int = -1


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a model says about a row. Offsets count code points of the row's text.

    Attributes:
        scores: The probability of each label; None from a model that only knows discourse.
        phrases: `(kind, start, end)`, in order and without overlap.
        discourse: None outside an abstract, and from a model without that head.
        roles: None from a model without that head.
        attention: `(start, end, weight)` for each word piece; empty unless asked for.
    """

    scores: Mapping[str, float] | None
    phrases: tuple[tuple[str, int, int], ...] = ()
    discourse: str | None = None
    roles: Mapping[str, float] | None = None
    truncated: bool = False
    attention: tuple[tuple[int, int, float], ...] = ()


class Engine(Protocol):
    """Turns rows into predictions. It batches by itself, so pass many rows at once."""

    @property
    def model_name(self) -> str:
        """The model's name and version, for the record."""

    def predict(self, rows: Sequence[Row], attention: bool = False) -> list[Prediction]:
        """Return one prediction for each row, in order."""
