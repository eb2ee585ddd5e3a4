"""The experiments that look into models and data instead of scoring them."""

import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sentex_tf.annotate import model_rows
from sentex_tf.engines import Row, open_engine
from sentex_tf.models.config import SENTENCE_ARCHITECTURES
from training.experiments.cells import Cell, Grid
from training.experiments.report import Report, markdown_table, new_axes
from training.experiments.zhang import BASELINE, CONTEXT, FE_AUGMENTERS, SIZES, cell
from training.plots import pooling_heat_map

Wanted = Callable[[str], bool]

_WORD = re.compile(r"\w+|[^\w\s]")
_EXTREME_WORDS = 4
_LISTED_WORDS = 5
_MAPPED_SENTENCES = 3
_POSITIONS = 9
_TIMED_BATCHES = 8


def lost_attention(grid: Grid, dataset: str, wanted: Wanted) -> Report:
    """Tables 12 and 13: the most attended words that an augmenter makes the least attended."""
    rows = _test_rows(grid, dataset)
    data: list[dict[str, Any]] = []
    for size in SIZES:
        names = [
            n for n in ("random", "back-translation", *FE_AUGMENTERS) if wanted(f"{n}, {size}")
        ]
        if not names:
            continue
        before = _word_weights(grid, cell(dataset, BASELINE, max_sentences=size), rows)
        for name in names:
            after = _word_weights(grid, cell(dataset, BASELINE, name, max_sentences=size), rows)
            lost: Counter[str] = Counter()
            for row, high, low in zip(rows, before, after, strict=True):
                words = _WORD.findall(row.text.lower())
                if len(words) == len(high) >= 2 * _EXTREME_WORDS:
                    both = np.intersect1d(
                        np.argsort(high)[-_EXTREME_WORDS:], np.argsort(low)[:_EXTREME_WORDS]
                    )
                    lost.update(words[index] for index in both if words[index].isalnum())
            data.append({"name": f"{name}, {size}", "words": dict(lost.most_common(_LISTED_WORDS))})
    lines = [
        [row["name"], "; ".join(f"{word} ({n})" for word, n in row["words"].items())]
        for row in data
    ]
    return Report(data, markdown_table(["", "Words (sentences)"], lines))


def heat_maps(grid: Grid, dataset: str, wanted: Wanted) -> Report:
    """Figures 5 and 8: pooling attention over test sentences, by architecture and augmenter."""
    cells = {name: cell(dataset, name) for name in (BASELINE, "concat", CONTEXT)}
    cells |= {f"+ {name}": cell(dataset, BASELINE, name) for name in ("random", *FE_AUGMENTERS)}
    rows = _test_rows(grid, dataset)[:_MAPPED_SENTENCES]
    weights = {n: _word_weights(grid, one, rows) for n, one in cells.items() if wanted(n)}
    report = Report([], markdown_table(["Map", "Sentence"], []))
    for number, row in enumerate(rows if weights else (), 1):
        words = _WORD.findall(row.text)
        maps = {name: found[number - 1].tolist() for name, found in weights.items()}
        report.data.append({"text": row.text, "words": words, "attention": maps})
        report.figures[f"-{number}"] = pooling_heat_map(words, maps)
    lines = [[str(number), row["text"]] for number, row in enumerate(report.data, 1)]
    report.markdown = markdown_table(["Map", "Sentence"], lines)
    return report


def batch_times(grid: Grid, dataset: str, wanted: Wanted) -> Report:
    """Table 14: the median seconds for one batch, in training and in prediction."""
    from training.describe import describe_model
    from training.examples import sentence_stream
    from training.fit import starting_model
    from training.frozen import training_engine
    from training.trainer import Trainer

    data = []
    for name in filter(wanted, SENTENCE_ARCHITECTURES):
        one = cell(dataset, name)
        settings, source = grid.settings(one, grid.seeds[0]), grid.dataset(one)
        model = starting_model(describe_model(settings, source), settings)
        stream = sentence_stream(grid.split(one).train, settings.window, source.has_phrases)
        trainer, engine = Trainer(model, [stream], settings), training_engine(model)
        steps = trainer.steps[: _TIMED_BATCHES + 1]
        batches = [trainer.batcher.batch(step.task, step.groups) for step in steps]
        rows = [[Row(e.text, e.previous, e.next) for g in s.groups for e in g] for s in steps]
        training = [partial(trainer.step_functions[stream.task], batch) for batch in batches]
        prediction = [partial(engine.predict, batch) for batch in rows]
        data.append({"name": name, "training": _time(training), "prediction": _time(prediction)})
    lines = [[f"{r['name']}", f"{r['training']:.3f}", f"{r['prediction']:.3f}"] for r in data]
    return Report(data, markdown_table(["", "Training (s)", "Prediction (s)"], lines))


def label_positions(grid: Grid, dataset: str, wanted: Wanted) -> Report:
    """Figure 2: each label's share at each place, with abstracts stretched to nine sentences."""
    source = grid.dataset(Cell(dataset))
    counts = np.zeros((_POSITIONS, len(source.labels)))
    for document in source.documents + source.validation + source.test:
        for place in range(_POSITIONS):
            sentence = document.sentences[int((place + 0.5) * len(document.sentences) / _POSITIONS)]
            if (label := sentence.discourse or sentence.label) in source.labels:
                counts[place, source.labels.index(label)] += 1
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes = new_axes(7, 4)
    for label, column, bottom in zip(
        source.labels, shares.T, (shares.cumsum(1) - shares).T, strict=True
    ):
        axes.bar(range(1, _POSITIONS + 1), 100 * column, bottom=100 * bottom, label=label)
    axes.set(
        xlabel="Place in the abstract", ylabel="Sentences (%)", xticks=range(1, _POSITIONS + 1)
    )
    axes.figure.legend(loc="outside upper center", ncols=len(source.labels), frameon=False)
    data = [dict(zip(source.labels, row, strict=True)) for row in shares.tolist()]
    lines = [[str(n), *(f"{100 * x:.0f}" for x in row)] for n, row in enumerate(shares, 1)]
    return Report(data, markdown_table(["Place", *source.labels], lines), {"": axes.figure})


def _test_rows(grid: Grid, dataset: str) -> list[Row]:
    return [row for document in grid.split(Cell(dataset)).test for row, _ in model_rows(document)]


def _word_weights(grid: Grid, one: Cell, rows: Sequence[Row]) -> list[np.ndarray]:
    """Return the pooling attention of each row's words, summed over their pieces."""
    engine = open_engine(grid.model_folder(one, grid.seeds[0]), "tensorflow")
    return [
        np.array(
            [
                sum(w for start, _, w in found.attention if word.start() <= start < word.end())
                for word in _WORD.finditer(row.text)
            ]
        )
        for row, found in zip(rows, engine.predict(rows, attention=True), strict=True)
    ]


def _time(calls: Sequence[Callable[[], object]]) -> float:
    """Return the median seconds of all calls but the first, which traces the graph."""
    seconds = []
    for call in calls:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:] or seconds)
