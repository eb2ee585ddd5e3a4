"""Augmenters by name."""

from sentex_tf.errors import UsageError
from training.augmenters.base import Augmenter
from training.augmenters.dependency import DependencyMasking
from training.augmenters.embedding import EmbeddingReplacement
from training.augmenters.generation import Generation
from training.augmenters.lexicon import LexiconMasking
from training.augmenters.llm_expressions import LLMMasking
from training.augmenters.masked_lm import MaskedLMReplacement
from training.augmenters.masking import RandomMasking
from training.augmenters.options import AUGMENTERS, AugmenterOptions
from training.augmenters.tfidf import TfidfReplacement
from training.augmenters.translation import BackTranslation
from training.datasets import DISCOURSE, Dataset

_CLASSES: dict[str, type[Augmenter]] = {
    "fe-dependency": DependencyMasking,
    "fe-lexicon": LexiconMasking,
    "fe-llm": LLMMasking,
    "random": RandomMasking,
    "tfidf": TfidfReplacement,
    "embedding": EmbeddingReplacement,
    "masked-lm": MaskedLMReplacement,
    "back-translation": BackTranslation,
    "llm-generate": Generation,
}


def open_augmenter(
    name: str, dataset: Dataset, options: AugmenterOptions | None = None, seed: int = 0
) -> Augmenter:
    """Return one of `AUGMENTERS`, or say what it lacks. Nothing costly happens yet."""
    if name not in _CLASSES:
        raise UsageError(f"There is no augmenter {name!r}. Choose from {', '.join(AUGMENTERS)}.")
    if dataset.task == DISCOURSE:
        raise UsageError(
            f"{dataset.name} has discourse labels, and {name} augments problem and method "
            "sentences. Name another dataset, or train without --augmenter."
        )
    return _CLASSES[name](options or AugmenterOptions(), dataset, seed)
