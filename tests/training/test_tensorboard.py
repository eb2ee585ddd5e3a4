"""What a run logs, read back as TensorBoard reads it."""

import io
from dataclasses import replace

import pytest
from PIL import Image
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data

from sentex_tf.backend import tf
from sentex_tf.document import DISCOURSE_LABELS, LABELS
from sentex_tf.engines.tensorflow import tensorflow_engine
from training.datasets import DISCOURSE, Dataset, load_dataset
from training.metrics import compute_metrics, predict_outcomes
from training.monitor import RunMonitor
from training.settings import Settings

SENTENCES = ("sentence_1", "sentence_2", "sentence_3")


def read_log(folder):
    log = EventAccumulator(str(folder), tensor_size_guidance={"scalars": 0, "images": 0})
    return log.Reload()


def scalars(log, tag):
    return {event.step: float(tf.make_ndarray(event.tensor_proto)) for event in log.Tensors(tag)}


def pictures(log, tag):
    return {event.step: event.tensor_proto.string_val[2] for event in log.Tensors(tag)}


@pytest.fixture(scope="module")
def watched(make_model, tmp_path_factory):
    """The log of two epochs between which the weights changed, and the last scores."""
    folder = tmp_path_factory.mktemp("log")
    model, dataset = make_model(), load_dataset("sample")
    engine, validation = tensorflow_engine(model), dataset.documents[:4]
    monitor = RunMonitor(folder, engine, dataset, validation, Settings(seed=7, decay=False))
    for epoch in (1, 2):
        model.set_weights({name: value / 2 for name, value in model.get_weights().items()})
        monitor.after_step(10 * epoch, {"label": 1 / epoch, "phrase": 2.0})
        monitor.after_epoch(epoch)
    outcomes = predict_outcomes(engine, validation, dataset.task)
    return read_log(folder), compute_metrics(outcomes, dataset.labels)


def test_losses_go_by_step_and_scores_by_epoch(watched):
    log, metrics = watched
    assert scalars(log, "loss/label") == {10: 1.0, 20: 0.5}
    assert scalars(log, "validation/macro_f1")[2] == pytest.approx(metrics["macro_f1"])
    for label in LABELS:
        found = scalars(log, f"validation_f1/{label}")
        assert found.keys() == {1, 2}
        assert found[2] == pytest.approx(metrics["labels"][label]["f1"])


def test_each_epoch_draws_the_weights_that_it_ends_with(watched):
    log, _ = watched
    attention = {f"{kind}/{sentence}" for kind in ("pooling", "context") for sentence in SENTENCES}
    assert set(log.PluginTagToContent("images")) == {"confusion/validation", *attention}
    for tag in attention:
        first, second = pictures(log, tag).values()
        assert first != second
        assert Image.open(io.BytesIO(second)).width > 300


def test_the_settings_are_hyperparameters_and_nothing_is_markdown(watched):
    log, _ = watched
    (content,) = log.PluginTagToContent("hparams").values()
    values = parse_session_start_info_plugin_data(content).hparams
    assert values["dataset"].string_value == "sample"
    assert values["seed"].number_value == 7
    assert values["init"].string_value == "none"
    assert values["decay"].WhichOneof("kind") == "bool_value"
    assert set(log.ActivePlugins()) == {"scalars", "images", "hparams"}


def test_a_discourse_model_has_pooling_but_no_context_maps(make_model, tmp_path):
    shape = {"labels": (), "phrases": False, "discourse_labels": DISCOURSE_LABELS}
    engine = tensorflow_engine(make_model(architecture="hsln", tuning="frozen", **shape))
    document = load_dataset("sample").documents[0]
    sentences = tuple(replace(s, discourse="technique") for s in document.sentences)
    validation = (replace(document, sentences=sentences),)
    dataset = Dataset("own", DISCOURSE, DISCOURSE_LABELS, validation)
    RunMonitor(tmp_path, engine, dataset, validation, Settings()).after_epoch(1)

    log = read_log(tmp_path)
    images = {"confusion/validation", *(f"pooling/{sentence}" for sentence in SENTENCES)}
    assert set(log.PluginTagToContent("images")) == images
    assert scalars(log, "validation_f1/technique").keys() == {1}
