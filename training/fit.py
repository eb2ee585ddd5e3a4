"""Training one model on one split, and scoring it."""

import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from sentex_tf.backend import keras, tf
from sentex_tf.document import Document
from sentex_tf.engines import Engine, open_engine
from sentex_tf.errors import UsageError
from sentex_tf.models.encoders import build_encoder
from sentex_tf.models.folder import ModelInfo, find_model, read_info, read_trained_weights
from sentex_tf.models.model import Model
from sentex_tf.models.network import Network
from training.augmenters.augmentation import Augmentation
from training.augmenters.fold import augment_fold
from training.datasets import DISCOURSE, Dataset, Split
from training.describe import describe_model, with_training_data
from training.examples import Stream, abstract_stream, placed, sentence_stream
from training.frozen import training_engine
from training.metrics import Outcome, predict_outcomes
from training.monitor import RunMonitor
from training.sampling import chosen_labels
from training.self_training import model_labelled, new_documents
from training.settings import Settings
from training.strategies import is_chief
from training.trainer import Trainer

logger = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.safetensors"


@dataclass(frozen=True)
class Fitted:
    """A trained model with its outcomes on the test set, and those of its starting point."""

    model: Model
    outcomes: list[Outcome]
    before: list[Outcome]


def fit(
    settings: Settings,
    dataset: Dataset,
    split: Split,
    folder: Path | None = None,
    strategy: tf.distribute.Strategy | None = None,
    xla: bool = False,
) -> Fitted:
    """Train on `split.train` and predict `split.test`, which may be empty.

    Args:
        folder: Where the checkpoint and the TensorBoard log go; a checkpoint there is resumed.
            Without one, validation is skipped too, unless it chooses the epoch.
    """
    strategy = strategy or tf.distribute.get_strategy()
    info = describe_model(settings, dataset)
    gold = chosen_labels(split.train, settings.max_sentences, settings.seed)
    # Workers would wait for each other if only some had the discriminator in their cache.
    local = None if isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy) else strategy
    log = folder if is_chief(strategy) else None
    augmentation = augment_fold(settings, dataset, replace(split, train=gold), log, local)
    taught: tuple[Document, ...] = ()
    if settings.self_train:
        unlabelled = new_documents(settings.self_train, split)
        taught = model_labelled(unlabelled, _teacher(settings, dataset, split, log), dataset, log)
    stream = _stream(settings, dataset, gold, taught, augmentation)
    if not stream.groups:
        raise UsageError(f"{dataset.name} has no labelled sentences to train on. Add labels.")

    card = {**info.card, "settings": asdict(settings)}
    card = with_training_data(card, dataset.name, gold + taught)
    if augmentation.report:
        card["augmentation"] = augmentation.report
    with strategy.scope():
        model = starting_model(replace(info, card=card), settings)
    engine = training_engine(model)
    chief = is_chief(strategy)
    scored = split.test if chief else ()
    before = []
    if settings.init and scored:
        before = predict_outcomes(_earlier(settings, info, engine), scored, dataset.task)
    monitor = None
    if chief and (folder or settings.keep_best):
        board = folder / "tensorboard" if folder else None
        monitor = RunMonitor(board, engine, dataset, split.validation, settings)
    trainer = Trainer(model, [stream], settings, strategy, xla)
    trainer.fit(folder / CHECKPOINT if folder else None, monitor)
    has_phrases = dataset.has_phrases and info.config.phrases
    return Fitted(model, predict_outcomes(engine, scored, dataset.task, has_phrases), before)


def starting_model(info: ModelInfo, settings: Settings) -> Model:
    """Return a seeded new model, with whatever fits from `settings.init`."""
    keras.utils.set_random_seed(settings.seed)
    pretrained = not (settings.init and info.config.tuning == "full")
    encoder = build_encoder(info.encoder, info.config, pretrained=pretrained)
    model = Model(info, Network(info.config, encoder))
    if settings.init:
        unused = model.set_weights(read_trained_weights(find_model(settings.init)))
        if any(name.startswith("encoder/") for name in unused):
            raise UsageError(f"{settings.init} has another encoder. Leave out --encoder.")
        # Outputs for abstracts are left out on purpose, by `describe_model`.
        if any(name.startswith("label_head/abstract_") for name in unused):
            logger.info("The new model labels abstracts as it does body text.")
        if unused := [name for name in unused if not name.startswith("label_head/abstract_")]:
            logger.info("%d weights of %s do not fit this model.", len(unused), settings.init)
    return model


def _earlier(settings: Settings, info: ModelInfo, untrained: Engine) -> Engine:
    """Return the model of `settings.init`: `untrained`, unless that leaves the tags out."""
    earlier = read_info(find_model(settings.init), settings.encoder).config
    if info.config.labels and earlier.tag_weight != info.config.tag_weight:
        return open_engine(settings.init, "tensorflow", settings.encoder)
    return untrained


def _teacher(settings: Settings, dataset: Dataset, split: Split, folder: Path | None) -> Engine:
    if settings.teacher:
        return open_engine(settings.teacher, "tensorflow")
    # Its last checkpoint stays, so that a resumed run does not train it again.
    home = folder and folder / "teacher"
    first = fit(replace(settings, self_train=None), dataset, replace(split, test=()), home)
    return training_engine(first.model)


def _stream(
    settings: Settings,
    dataset: Dataset,
    gold: tuple[Document, ...],
    taught: tuple[Document, ...],
    augmentation: Augmentation,
) -> Stream:
    if dataset.task == DISCOURSE:
        return abstract_stream(gold + taught)
    stream = sentence_stream(gold, settings.window, dataset.has_phrases, augmentation.variants)
    # Apart, because variants go by document id, which these may share with a gold one.
    learned, generated = (
        sentence_stream(documents, settings.window, dataset.has_phrases)
        for documents in (taught, augmentation.documents)
    )
    # Generated sentences have no section. They imitate the gold ones, so they go where most do.
    places = [example.in_abstract for group in stream.groups for example in group]
    generated = placed(generated, in_abstract=2 * sum(places) > len(places))
    return replace(stream, groups=stream.groups + learned.groups + generated.groups)
