"""Labelled documents for training: public datasets, the starter corpus and a user's own files."""

from training.datasets.banerjee import annotator_labels
from training.datasets.catalogue import DATASETS, load_dataset
from training.datasets.dataset import DISCOURSE, PROBLEM_METHOD, Dataset
from training.datasets.labels import FIVE_LABELS
from training.datasets.overlap import drop_overlap, fingerprints
from training.datasets.splits import Split, split_dataset

__all__ = [
    "DATASETS",
    "DISCOURSE",
    "FIVE_LABELS",
    "PROBLEM_METHOD",
    "Dataset",
    "Split",
    "annotator_labels",
    "drop_overlap",
    "fingerprints",
    "load_dataset",
    "split_dataset",
]
