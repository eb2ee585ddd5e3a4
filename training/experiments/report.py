"""An experiment's output: JSON, a Markdown table and plots."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sentex_tf.files import atomic_path, write_json, write_text
from training.plots import confusion_figure, to_png

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
_METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro F1"}

Summary = dict[str, Any]


@dataclass
class Report:
    """`figures` are keyed by what is added to the experiment's name in their file names."""

    data: list[Summary]
    markdown: str
    figures: dict[str, "Figure"] = field(default_factory=dict)

    def write(self, stem: Path) -> None:
        write_json(Path(f"{stem}.json"), {"format_version": FORMAT_VERSION, "rows": self.data})
        write_text(Path(f"{stem}.md"), self.markdown)
        for suffix, figure in self.figures.items():
            with atomic_path(Path(f"{stem}{suffix}.png")) as draft:
                draft.write_bytes(to_png(figure))


def markdown_table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        plain = (re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(cell.split())) for cell in cells)
        return "| " + " | ".join(plain) + " |\n"

    return line(header) + "|---" * len(header) + "|\n" + "".join(map(line, lines))


def table_report(summaries: list[Summary], details: str | None = None) -> Report:
    """Report a table; rows whose name holds `details` get label scores and a confusion matrix."""
    metric = _METRICS[summaries[0]["metric"]]
    header = ["", metric, "Spread", "Paper", "Against", "Difference (95% interval)", "p"]
    report = Report(summaries, markdown_table(header, map(_line, summaries)))
    done = [summary for summary in summaries if "accuracy" in summary]
    if done:
        plot = _curves if any("series" in summary for summary in done) else _bars
        report.figures[""] = plot(done, metric)
    if detailed := [summary for summary in done if details and details in summary["name"]]:
        keys = ("precision", "recall", "f1")
        lines = [
            [row["name"], label, *(f"{100 * s[key]:.1f}" for key in keys), f"{s['support']:.0f}"]
            for row in detailed
            for label, s in row["labels"].items()
        ]
        header = ["", "Label", "Precision", "Recall", "F1", "Sentences"]
        report.markdown += "\n" + markdown_table(header, lines)
        for row in detailed:
            figure = confusion_figure(row["confusion_matrix"], list(row["labels"]), row["name"])
            report.figures["-" + re.sub(r"\W+", "-", row["name"])] = figure
    return report


def new_axes(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    axes = Figure((width, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _line(row: Summary) -> list[str]:
    paper = "" if row["paper"] is None else f"{row['paper']:.1f}"
    if row["metric"] not in row:
        return [row["name"], "not run", "", paper, "", "", ""]
    spread = ", ".join(
        f"{100 * np.std(row[over], ddof=1):.1f} over {len(row[over])} {over}"
        for over in ("folds", "seeds")
        if len(row[over]) > 1
    )
    test = ["", "", ""]
    if found := row.get("difference"):
        value, low, high = (f"{100 * found[key]:+.1f}" for key in ("value", "low", "high"))
        p = "< 0.001" if found["p"] < 0.001 else f"{found['p']:.3f}"
        test = [found["against"], f"{value} ({low} to {high})", p]
    return [row["name"], f"{100 * row[row['metric']]:.1f}", spread, paper, *test]


def _bars(rows: list[Summary], metric: str) -> "Figure":
    axes = new_axes(7.5, 1.2 + 0.3 * len(rows))
    names = [row["name"] for row in rows]
    axes.barh(names, [100 * row[row["metric"]] for row in rows], color="#56B4E9", label="sentex")
    if any(row["paper"] for row in rows):
        axes.plot([row["paper"] or np.nan for row in rows], names, "kD", label="the paper")
        axes.figure.legend(loc="outside upper right", ncols=2, frameon=False)
    axes.set(xlabel=f"{metric} (%)", xlim=(0, 100))
    axes.invert_yaxis()
    return axes.figure


def _curves(rows: list[Summary], metric: str) -> "Figure":
    axes = new_axes(8, 4.5)
    for number, series in enumerate(dict.fromkeys(row["series"] for row in rows)):
        points = [(row["x"], 100 * row[row["metric"]]) for row in rows if row["series"] == series]
        axes.plot(*zip(*points, strict=True), marker="os^vDP"[number % 6], label=series)
    axes.set(xlabel="Training size", ylabel=f"{metric} (%)")
    axes.figure.legend(loc="outside right upper", frameon=False)
    return axes.figure
