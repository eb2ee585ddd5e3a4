"""`fe-lexicon`: masks the expressions of a list, matched by their stems."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from sentex_tf.errors import InputError, require
from training.augmenters.base import Original
from training.augmenters.masking import Expression, Masking
from training.augmenters.words import Word, find_words
from training.datasets.files import fetch_all

GAP = "*"
_LONGEST_GAP = 8
_PAPER_LISTS = ("FES_problem", "FES_method")


class Lexicon:
    """Expressions to find in sentences. A `*` stands for a few words, which are not part of it."""

    def __init__(self, expressions: Iterable[str]) -> None:
        self._stem = cache(require("snowballstemmer", "train").stemmer("english").stemWord)
        # By their first stem: each pattern with the wording that is reported for it.
        self._patterns: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for expression in expressions:
            parts = [self._stems(find_words(part)) for part in expression.split(GAP)]
            pattern = tuple(stem for part in parts if part for stem in (GAP, *part))[1:]
            if pattern:
                self._patterns[pattern[0]].setdefault(pattern, " ".join(expression.lower().split()))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def find(self, text: str) -> list[tuple[str, Expression]]:
        """Return each expression in `text` with its words. Of two that overlap, the longer."""
        words = find_words(text)
        stems = self._stems(words)
        matches = [
            (name, indexes)
            for start, stem in enumerate(stems)
            for pattern, name in self._patterns.get(stem, {}).items()
            if (indexes := _match(pattern, stems, start))
        ]
        taken: set[int] = set()
        found: list[tuple[str, Expression]] = []
        for name, indexes in sorted(matches, key=lambda match: -len(match[1])):
            if taken.isdisjoint(indexes):
                taken.update(indexes)
                found.append((name, [words[index] for index in indexes]))
        return found

    def _stems(self, words: Sequence[Word]) -> list[str]:
        return [self._stem(word.text.lower()) for word in words]


def _match(pattern: Sequence[str], stems: Sequence[str], start: int) -> list[int] | None:
    """Return the indexes of the stems that the pattern takes from `start` on."""
    # One way to reach each position is enough, which keeps many gaps from multiplying.
    ways: dict[int, list[int]] = {start: []}
    for stem in pattern:
        if stem == GAP:
            ways = {at + n: way for at, way in ways.items() for n in range(1, _LONGEST_GAP + 1)}
        else:
            ways = {at + 1: [*way, at] for at, way in ways.items() if stem in stems[at : at + 1]}
        if not ways:
            return None
    return ways[min(ways)]


class LexiconMasking(Masking):
    def prepare(self) -> None:
        named = self.options.lexicon
        try:
            paths = [Path(named).expanduser()] if named else fetch_all(_PAPER_LISTS)
        except InputError as error:
            raise InputError(f"{error} For fe-lexicon, that is --lexicon FILE.") from error
        self._lexicon = Lexicon(line for path in paths for line in _read_lines(path))
        if not self._lexicon:
            raise InputError(f"{named} holds no expressions. Write one a line, as: is based on")

    def select(self, originals: Sequence[Original]) -> list[list[Expression]]:
        found = [self._lexicon.find(original.text) for original in originals]
        self.expressions.update(name for matches in found for name, _ in matches)
        return [[words for _, words in matches] for matches in found]


def _read_lines(path: Path) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
        raise InputError(
            f"{path}: {cause}. Give --lexicon a UTF-8 file with one expression a line."
        ) from error
    return [line for line in lines if not line.startswith("#")]
