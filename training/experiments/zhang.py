"""The grids of Zhang and Zhang (2024), with the paper's macro F1 for its two datasets."""

from training.experiments.cells import TFIDF, Cell
from training.experiments.table import Row
from training.settings import MINILM, SCIBERT

BASELINE, CONTEXT = "bilstm-att", "context-enhanced"
FE_AUGMENTERS = ("fe-dependency", "fe-llm", "fe-lexicon")
SIZES = (50, 100, 200, 500)

Figures = tuple[float | None, float | None]

_NONE: Figures = (None, None)
_ENCODERS: dict[str, Figures] = {
    MINILM: _NONE,
    "google-bert/bert-base-uncased": (67.93, 70.99),
    "FacebookAI/roberta-base": (69.56, 69.09),
    SCIBERT: (70.62, 71.46),
}
_ARCHITECTURES: dict[str, Figures] = {
    TFIDF: _NONE,
    BASELINE: (70.62, 71.46),
    "bilstm-trans": (71.67, 72.21),
    "sequential": (35.29, 49.81),
    "concat": (71.81, 72.54),
    CONTEXT: (73.45, 72.98),
}
# Table 8 with the `true` and the `wrong` discriminator, then Table 10. Two cells of Table 8 are
# left out, as they repeat the full-text rows in the copy of the paper that we have.
_AUGMENTERS: dict[str, tuple[Figures, Figures, Figures]] = {
    "random": ((72.25, 65.48), (70.63, 72.14), (73.94, 73.08)),
    "tfidf": ((71.26, 71.12), (68.95, 71.24), (73.92, 73.05)),
    "embedding": ((72.07, 66.98), (69.76, 72.71), (73.91, 73.17)),
    "masked-lm": ((72.84, 70.03), (69.22, 70.56), (73.57, 73.34)),
    "back-translation": ((72.88, 71.96), (70.87, 71.99), (73.59, 73.37)),
    "llm-generate": ((71.96, 72.80), (67.80, 72.77), (73.58, 73.03)),
    "fe-dependency": ((73.98, 70.08), (None, 73.11), (74.33, 74.13)),
    "fe-llm": ((72.06, 71.56), (69.73, 73.36), (74.14, 73.23)),
    "fe-lexicon": ((73.64, 72.29), (None, 72.83), (74.12, 73.59)),
}


def cell(dataset: str, architecture: str, augmenter: str = "none", **choices: object) -> Cell:
    return Cell(dataset, {"architecture": architecture, "augmenter": augmenter, **choices})


def encoders(dataset: str) -> list[Row]:
    """Table 6: pretrained encoders under `bilstm-att`."""
    return [
        Row(
            name,
            cell(dataset, BASELINE, encoder=name),
            _paper(dataset, figures),
            None if name == MINILM else MINILM,
        )
        for name, figures in _ENCODERS.items()
    ]


def augmenters(dataset: str) -> list[Row]:
    """Table 8: each augmenter with the `true` and the `wrong` discriminator."""
    return [_plain(dataset, TFIDF), _plain(dataset, BASELINE)] + [
        Row(
            f"{name}, {keep}",
            cell(dataset, BASELINE, name, discriminator=keep),
            _paper(dataset, figures),
            BASELINE,
        )
        for name, tables in _AUGMENTERS.items()
        for keep, figures in zip(("true", "wrong"), tables, strict=False)
    ]


def architectures(dataset: str) -> list[Row]:
    """Table 9: the context-enhanced model and its baselines."""
    return [_plain(dataset, name) for name in _ARCHITECTURES]


def combined(dataset: str) -> list[Row]:
    """Table 10: the context-enhanced model with each augmenter."""
    return [_plain(dataset, name) for name in (TFIDF, BASELINE, CONTEXT)] + [
        Row(f"{CONTEXT} + {name}", cell(dataset, CONTEXT, name), _paper(dataset, t[2]), CONTEXT)
        for name, t in _AUGMENTERS.items()
    ]


def sizes(dataset: str) -> list[Row]:
    """Figures 6, 7 and 9: training on 50 to 500 sentences."""
    rows = []
    for size in SIZES:
        series = {name: cell(dataset, name, max_sentences=size) for name in (BASELINE, CONTEXT)}
        for name in FE_AUGMENTERS:
            for keep in ("true", "wrong", "none"):
                choices = {"discriminator": keep, "max_sentences": size}
                series[f"{name}, {keep}"] = cell(dataset, BASELINE, name, **choices)
        for name, one in series.items():
            against = None if name == BASELINE else f"{BASELINE}, {size}"
            rows.append(Row(f"{name}, {size}", one, against=against, series=name, x=size))
    return rows


def _plain(dataset: str, architecture: str) -> Row:
    name = "TF-IDF baseline" if architecture == TFIDF else architecture
    paper = _paper(dataset, _ARCHITECTURES[architecture])
    against = None if architecture == BASELINE else BASELINE
    return Row(name, cell(dataset, architecture), paper, against)


def _paper(dataset: str, figures: Figures) -> float | None:
    return dict(zip(("abstract", "fulltext"), figures, strict=True)).get(dataset)
