"""Figures of attention and of confusion, for TensorBoard, the attention command and reports.

Everything is placed by hand on one set of axes, measured in inches from the top left, because
ticks and automatic layout would make drawing several times slower. Text is never mathtext.
"""

import io
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sentex_tf.commands import one_line
from sentex_tf.errors import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FONT_SIZE = 10
# The advance of one monospaced character, and the height of a line.
_CHARACTER = 0.602 * _FONT_SIZE / 72
_LINE = 0.2
_MARGIN = 0.12
_LONGEST_LABEL = 32


def pooling_heat_map(
    words: Sequence[str], weights: Mapping[str, ArrayLike], title: str = "", columns: int = 64
) -> "Figure":
    """Draw a sentence with a row of shaded percentages under it for each model.

    Args:
        weights: `(words,)` for each model's name. All rows share one colour scale.
        columns: The number of characters after which the sentence wraps.
    """
    rows = np.array([np.asarray(row, float) for row in weights.values()])
    if rows.shape != (len(weights), len(words)):
        raise ValueError(f"Each model needs {len(words)} weights, one a word; got {rows.shape}.")
    shades = rows / max(np.nanmax(rows, initial=0), 1e-9)
    names, words = [_short(name) for name in weights], [_short(word) for word in words]
    canvas = _Canvas(title)
    left = _width(names) + _CHARACTER
    x, y = left, canvas.top
    for index, word in enumerate(words):
        width = (max(len(word), 2) + 1) * _CHARACTER
        if index and x + width > left + columns * _CHARACTER:
            x, y = left, y + (len(rows) + 1.5) * _LINE
        canvas.text(x + width / 2, y + _LINE / 2, word, ha="center")
        for row, name in enumerate(names):
            top = y + (row + 1) * _LINE
            if x == left:
                canvas.text(0, top + _LINE / 2, name)
            canvas.cell(x, top, width, _LINE, shades[row, index], f"{100 * rows[row, index]:.0f}")
        x += width
    return canvas.figure(left + columns * _CHARACTER, y + (len(rows) + 1) * _LINE)


def confusion_figure(matrix: ArrayLike, labels: Sequence[str], title: str = "") -> "Figure":
    """Draw counts `(gold, predicted)`, each shaded by its share of the gold label's sentences."""
    counts = np.asarray(matrix)
    if counts.shape != (len(labels), len(labels)):
        raise ValueError(f"{len(labels)} labels need a square of that size; got {counts.shape}.")
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    labels = [_short(label) for label in labels]
    canvas = _Canvas(title)
    width, height = max(_width(labels) + _CHARACTER, 0.6), 0.55
    left, top = _LINE + width, canvas.top + 2 * _LINE
    size = len(labels)
    canvas.text(left + size * width / 2, top - 1.6 * _LINE, "predicted", ha="center", color="0.4")
    canvas.text(_LINE / 2, top + size * height / 2, "gold", ha="center", rotation=90, color="0.4")
    for row, label in enumerate(labels):
        canvas.text(left + (row + 0.5) * width, top - _LINE / 2, label, ha="center")
        canvas.text(left - _CHARACTER / 2, top + (row + 0.5) * height, label, ha="right")
        for column in range(size):
            x, y = left + column * width, top + row * height
            canvas.cell(x, y, width, height, shares[row, column], str(counts[row, column]))
    return canvas.figure(left + size * width, top + size * height)


def head_maps(
    attention: ArrayLike, queries: Sequence[str], keys: Sequence[str], title: str = ""
) -> "Figure":
    """Draw attention `(heads, queries, keys)` as a map for each head, scaled to its own peak."""
    maps = np.asarray(attention, float)
    if maps.shape[1:] != (len(queries), len(keys)):
        raise ValueError(f"Expected (heads, {len(queries)}, {len(keys)}); got {maps.shape}.")
    queries, keys = [_short(query) for query in queries], [_short(key) for key in keys]
    canvas = _Canvas(title)
    cell, across = 0.15, min(len(maps), 4)
    width, height = max(len(keys) * cell, 18 * _CHARACTER), len(queries) * cell
    left, bottom = _width(queries) + _CHARACTER, canvas.top
    for head, weights in enumerate(maps):
        row, column = divmod(head, across)
        x, y = left + column * (width + _LINE), canvas.top + _LINE + row * (height + 1.5 * _LINE)
        bottom = y + height
        canvas.text(x, y - _LINE / 2, f"head {head + 1}, peak {weights.max():.0%}", color="0.4")
        canvas.image(x, y, width, height, weights / max(weights.max(), 1e-9))
        for index, query in enumerate(queries if column == 0 else ()):
            canvas.text(x - _CHARACTER / 2, y + (index + 0.5) * cell, query, ha="right")
        for index, key in enumerate(keys if head + across >= len(maps) else ()):
            middle = x + (index + 0.5) * width / len(keys)
            canvas.text(middle, bottom + _CHARACTER / 2, key, ha="center", va="top", rotation=90)
    return canvas.figure(left + across * (width + _LINE), bottom + _width(keys) + _CHARACTER)


def to_png(figure: "Figure", dpi: int = 100) -> bytes:
    """Render a figure. A character that the font lacks becomes a box, without a warning."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(buffer, format="png", dpi=dpi, facecolor="white", transparent=False)
    return buffer.getvalue()


class _Canvas:
    """Collects text, shaded cells and images. Shades run from 0 to 1."""

    def __init__(self, title: str) -> None:
        self._colours = require("matplotlib", "train").colormaps["Blues"]
        from matplotlib.figure import Figure

        self._figure = Figure()
        self._axes = self._figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()
        self._cells: list[tuple[float, float, float, float, float]] = []
        self._title = one_line(title)
        self.text(0, _LINE / 2, self._title, weight="bold")
        self.top = 1.5 * _LINE if self._title else 0.0

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        style = {"size": _FONT_SIZE, "va": "center_baseline", "color": "black", **style}
        if style.get("rotation") and style["va"] == "center_baseline":
            style["va"] = "center"
        self._axes.text(
            x, y, text, family="DejaVu Sans Mono", parse_math=False, usetex=False, **style
        )

    def cell(
        self, x: float, y: float, width: float, height: float, shade: float, text: str
    ) -> None:
        self._cells.append((x, y, x + width, y + height, shade))
        colour = "white" if shade > 0.55 else "0.2"
        self.text(x + width / 2, y + height / 2, text, ha="center", color=colour)

    def image(self, x: float, y: float, width: float, height: float, shades: np.ndarray) -> None:
        columns = np.linspace(x, x + width, shades.shape[1] + 1)
        rows = np.linspace(y, y + height, shades.shape[0] + 1)
        self._axes.pcolormesh(columns, rows, shades, cmap=self._colours, vmin=0, vmax=1)

    def figure(self, width: float, height: float) -> "Figure":
        from matplotlib.collections import PolyCollection

        corners = [[(a, b), (c, b), (c, d), (a, d)] for a, b, c, d, _ in self._cells]
        colours = self._colours(np.array([cell[-1] for cell in self._cells], float))
        self._axes.add_collection(PolyCollection(corners, facecolors=colours, edgecolors="white"))
        width = max(width, _width([self._title]))
        # Whole tenths of an inch give whole pixels.
        width, height = (math.ceil(10 * (size + 2 * _MARGIN)) / 10 for size in (width, height))
        self._axes.set_xlim(-_MARGIN, width - _MARGIN)
        self._axes.set_ylim(height - _MARGIN, -_MARGIN)
        self._figure.set_size_inches(width, height)
        return self._figure


def _short(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _width(texts: Sequence[str]) -> float:
    return max(map(len, texts), default=0) * _CHARACTER
