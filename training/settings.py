"""Everything that decides a training run's result, and the presets."""

from dataclasses import dataclass, field, replace
from typing import Any

from sentex_tf.errors import UsageError
from sentex_tf.models.folder import find_model, read_info
from training.augmenters.options import AugmenterOptions
from training.datasets import DISCOURSE, Dataset
from training.sampling import training_size

PRESETS = ("paper", "cpu")
SCIBERT = "allenai/scibert_scivocab_uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A run's settings. The defaults are those of the `cpu` preset for problem/method data.

    Attributes:
        encoder: A hub id, a folder or a GloVe file; None for the encoder of `init`.
        init: A model whose weights training starts from.
        window: The most consecutive sentences that go into a batch together. They are each
            other's context, so a longer window encodes fewer sentences twice but mixes less.
        warmup: The share of steps over which the learning rates rise.
        decay: Whether they then fall linearly to zero.
        phrase_weight: The weight of the phrase-tagging loss; at 0 the model has no such head.
        keep_best: Keep the epoch that scores best on validation data, not the last.
        discriminator: Which augmented sentences to keep: `true`, `wrong`, or `none` for all.
        max_sentences: Train on a random sample of this many labelled sentences.
        self_train: A dataset of unlabelled abstracts, which a first model labels for a second.
        teacher: A model that labels them instead.
    """

    preset: str = "cpu"
    architecture: str = "context-enhanced"
    encoder: str | None = MINILM
    init: str | None = None
    tuning: str = "adapters"
    adapter_rank: int = 32
    lstm_units: int = 150
    dropout: float = 0.1
    without: tuple[str, ...] = ()
    epochs: int = 4
    batch_size: int = 16
    window: int = 8
    encoder_rate: float = 5e-4
    head_rate: float = 1e-3
    warmup: float = 0.1
    decay: bool = True
    clip_norm: float = 2.0
    phrase_weight: float = 3.0
    keep_best: bool = False
    augmenter: str | None = None
    discriminator: str = "none"
    augmenter_options: AugmenterOptions = field(default_factory=AugmenterOptions)
    max_sentences: int | None = None
    self_train: str | None = None
    teacher: str | None = None
    seed: int = 0


def preset_settings(preset: str, dataset: Dataset, **choices: Any) -> Settings:
    """Return a preset's settings for `dataset`, with the `choices` that are not None on top."""
    choices = {name: value for name, value in choices.items() if value is not None}
    if "init" in choices:
        choices = _inherited(choices)
    sentences = training_size(dataset.documents)
    settings = Settings(preset=preset, discriminator="wrong" if dataset.full_text else "true")
    if dataset.task == DISCOURSE:
        default = "hsln" if preset == "paper" else "hsln-encoder"
        settings = replace(settings, architecture=choices.get("architecture", default))
    if settings.architecture == "hsln":
        # Without pretrained vectors the table has to be learned.
        learned = "token" in choices.get("without", ())
        settings = replace(
            settings,
            tuning="full" if learned else "frozen",
            encoder_rate=1e-3,
            lstm_units=100,
            dropout=0.3,
            epochs=2 if sentences > 5000 else 6,
            batch_size=32,
            head_rate=3e-3,
        )
    elif preset == "paper":
        settings = replace(
            settings,
            encoder=SCIBERT,
            tuning="full",
            epochs=10 if dataset.full_text else 20,
            batch_size=32,
            encoder_rate=3e-5,
            head_rate=3e-5,
            warmup=0.0,
            decay=False,
            phrase_weight=0.0,
            keep_best=True,
            augmenter=None if dataset.task == DISCOURSE else "fe-dependency",
        )
    elif sentences > 5000:
        settings = replace(settings, epochs=1)
    if choices.get("tuning") == "full" and settings.tuning == "adapters":
        settings = replace(settings, encoder_rate=1e-4)
    if choices.get("augmenter") == "none":
        choices["augmenter"] = None
    return replace(settings, **choices)


def _inherited(choices: dict[str, Any]) -> dict[str, Any]:
    """Add the shape of the model that training starts from, without which its weights are void."""
    info = read_info(find_model(choices["init"]), choices.get("encoder"))
    shape = {
        n: getattr(info.config, n) for n in ("tuning", "adapter_rank", "lstm_units", "without")
    }
    for name, value in shape.items():
        if choices.get(name, value) != value:
            flag = "--" + name.replace("_", "-")
            raise UsageError(f"{choices['init']} has {name} {value}. Leave out {flag} or --init.")
    return {"architecture": info.config.architecture, "encoder": None, **shape, **choices}
