"""The grids of Banerjee et al. (2020), with the paper's accuracy.

Each takes the dataset to pre-train on, for which `pubmedqa` is the stand-in.
"""

from dataclasses import replace

from sentex_tf.models.config import HSLN_LAYERS
from training.experiments.cells import TFIDF, Cell
from training.experiments.table import Row

FINE_TUNED = "fine-tuned"

# Locally trained, pre-trained only, fine-tuned.
_TRANSFER = {
    "cs-ni": (54.08, 29.46, 65.22),
    "cs-tlt": (61.98, 56.87, 79.45),
    "cs-tpami": (71.28, 50.15, 83.44),
    "cs-combined": (41.73, 39.53, 75.18),
}
_ABLATION = dict(zip(HSLN_LAYERS, (63.56, 70.67, 43.15, 66.02), strict=True))
_SELF_TRAINED = 67.99
_SIZES = (10, 25, 50, 100)


def transfer(pretraining: str) -> list[Row]:
    """Tables 3 and 4, Figure 5: local training, pre-training alone, and fine-tuning."""
    rows = []
    for dataset, (local, pretrained, tuned) in _TRANSFER.items():
        cell, base = _fine_tuned(dataset, pretraining), f"{dataset}, local"
        rows += [
            Row(f"{dataset}, TF-IDF", Cell(dataset, {"architecture": TFIDF}), None, base),
            Row(base, replace(cell, start=None), local),
            Row(f"{dataset}, pre-trained only", replace(cell, trains=False), pretrained, base),
            Row(f"{dataset}, {FINE_TUNED}", cell, tuned, base),
        ]
    return rows


def discourse_sizes(pretraining: str) -> list[Row]:
    """Figure 4: fine-tuning on fewer abstracts."""
    return [
        Row(
            f"{dataset}, {size}",
            replace(_fine_tuned(dataset, pretraining), documents=size),
            series=dataset,
            x=size,
        )
        for dataset in _TRANSFER
        for size in _SIZES
    ]


def self_training(pretraining: str) -> list[Row]:
    """Table 5: `cs-ni` with more abstracts, labelled by the `cs-combined` model."""
    plain = _fine_tuned("cs-ni", pretraining)
    more = replace(
        plain,
        choices={**plain.choices, "self_train": "cs-unlabelled"},
        teacher=_fine_tuned("cs-combined", pretraining),
    )
    return [
        Row(FINE_TUNED, plain, _TRANSFER["cs-ni"][2]),
        Row("with model-labelled abstracts", more, _SELF_TRAINED, FINE_TUNED),
    ]


def ablation(pretraining: str) -> list[Row]:
    """Table 6: the fine-tuned model on `cs-combined`, without one layer at a time."""
    rows = [Row("whole", _fine_tuned("cs-combined", pretraining), _TRANSFER["cs-combined"][2])]
    for layer, paper in _ABLATION.items():
        cell = _fine_tuned("cs-combined", pretraining, without=(layer,))
        rows.append(Row(f"without {layer}", cell, paper, "whole"))
    return rows


def _fine_tuned(dataset: str, pretraining: str, **more: object) -> Cell:
    choices = {"architecture": "hsln", **more}
    return Cell(dataset, choices, start=Cell(pretraining, choices))
