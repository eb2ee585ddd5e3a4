"""A loaded model to one SavedModel folder, with its warm-up requests."""

from pathlib import Path

from sentex_tf.backend import tf
from sentex_tf.engines import wire
from sentex_tf.engines.base import Row
from sentex_tf.engines.server import MODEL_NAME
from sentex_tf.models.model import Model
from serving.graph import ServingGraph
from serving.layout import WARM_UP

_SENTENCES = (
    "Parsing long sentences remains slow CITE.",
    "We prune the parser with a learned model of its search to cut latency.",
    "It is twice as fast.",
)


def write_saved_model(model: Model, folder: Path, batch_tokens: int) -> None:
    signatures = ServingGraph(model, batch_tokens).signatures()
    root = tf.Module()
    # The bare variables, each once. A tracked Keras model is stored twice, or loses them.
    root.weights = [variable.value for variable in model.network.named_weights().values()]
    # No gradients: nothing trains the export, and tracing them is most of the time to save.
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(root, str(folder), signatures, options)
    _write_warm_up(folder / WARM_UP, list(signatures))


def _write_warm_up(path: Path, signatures: list[str]) -> None:
    """A server optimizes each signature at its first call, which no client should wait for."""
    texts = ["", *_SENTENCES, ""]
    rows = [Row(texts[i + 1], texts[i], texts[i + 2], i) for i in range(len(_SENTENCES))]
    path.parent.mkdir()
    with tf.io.TFRecordWriter(str(path)) as writer:
        for signature in signatures:
            log = wire.api("apis.prediction_log_pb2").PredictionLog()
            request = log.predict_log.request
            request.model_spec.name = MODEL_NAME
            request.model_spec.signature_name = signature
            inputs = wire.row_inputs(rows)
            if signature != "annotate":
                del inputs["abstract_position"]
            wire.write_tensors(request.inputs, inputs)
            writer.write(log.SerializeToString())
