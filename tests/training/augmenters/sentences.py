"""Small datasets for the augmenters' tests."""

from sentex_tf.document import LABELS, Sentence
from training.augmenters.catalogue import open_augmenter
from training.augmenters.options import AugmenterOptions
from training.augmenters.words import find_phrases
from training.datasets import PROBLEM_METHOD, Dataset
from training.datasets.build import build_document
from training.datasets.labels import label_of


def sentence(text, **phrases):
    found = tuple(find_phrases(text, list(phrases.items())))
    return Sentence(text, 0, len(text), label=label_of(found), phrases=found)


def dataset_of(*sentences, has_phrases=True):
    documents = (build_document("paper", sentences),)
    return Dataset("mine", PROBLEM_METHOD, LABELS, documents, has_phrases=has_phrases)


def augment(name, dataset, seed=0, **options):
    """Return the augmenter and its sentences."""
    augmenter = open_augmenter(name, dataset, AugmenterOptions(**options), seed)
    return augmenter, [new.sentence for new in augmenter.augment(dataset.documents)]


def changes(old, new):
    """Return the pairs of words that differ."""
    pairs = zip(old.split(), new.split(), strict=True)
    return [(a.strip(".,"), b.strip(".,")) for a, b in pairs if a != b]
