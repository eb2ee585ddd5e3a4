"""One version of the export, run as the stock server runs it: in a graph session."""

import os
import re
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sentex_tf.backend import tf
from sentex_tf.engines import wire
from serving.layout import WARM_UP
from serving.local.refusal import Refusal

DEFAULT_SIGNATURE = "serving_default"

_ASSERTION = re.compile(r"assertion failed: \[(.*?)\]")


def silence_first_session() -> None:
    """A process's first session writes two lines to descriptor 2, whatever the log level."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink, tf.compat.v1.Session(graph=tf.Graph()) as session:
            os.dup2(sink.fileno(), 2)
            session.run(tf.constant(0))
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class Servable:
    """Loads and warms up a version folder. Threads may share it.

    Attributes:
        signatures: The `SignatureDef` messages by name.
    """

    def __init__(self, folder: Path) -> None:
        import tensorflow_text  # noqa: F401  (registers the tokenizer's operations)

        self.version = int(folder.name)
        self._session = tf.compat.v1.Session(graph=tf.Graph())
        # So a retired version lives exactly as long as the last request that holds it.
        weakref.finalize(self, self._session.close)
        with self._session.graph.as_default():
            loaded = tf.compat.v1.saved_model.load(self._session, ["serve"], str(folder))
        # Copies, because a part of a message keeps all of it in memory.
        self.signatures = {
            name: type(signature).FromString(signature.SerializeToString())
            for name, signature in loaded.signature_def.items()
        }
        if (folder / WARM_UP).exists():
            self._warm_up(folder / WARM_UP)

    def signature(self, name: str, code: str = "FAILED_PRECONDITION") -> Any:
        """Return a `SignatureDef`. gRPC and REST refuse an unknown name with different codes."""
        if name not in self.signatures or name.startswith("__"):
            known = ", ".join(sorted(one for one in self.signatures if not one.startswith("__")))
            raise Refusal(f'Serving signature key "{name}" not found. Choose from {known}.', code)
        return self.signatures[name]

    def run(
        self, name: str, inputs: Mapping[str, np.ndarray], timeout: float | None = None
    ) -> dict[str, np.ndarray]:
        """Return all the outputs of a signature, for `inputs` that are each `(rows,)`."""
        signature = self.signature(name)
        if set(inputs) != set(signature.inputs):
            raise Refusal(
                f"The inputs of {name} are {', '.join(sorted(signature.inputs))}, "
                f"but the request has {', '.join(sorted(inputs)) or 'none'}."
            )
        for key, values in inputs.items():
            dtype = tf.as_dtype(signature.inputs[key].dtype)
            if values.ndim != 1 or values.dtype != dtype.as_numpy_dtype:
                raise Refusal(f"The input {key} must be a flat list of {dtype.name} values.")
        feeds = {signature.inputs[key].name: values for key, values in inputs.items()}
        # Always all of them: every new choice of outputs would be optimized and kept anew.
        fetches = {key: output.name for key, output in sorted(signature.outputs.items())}
        limit = 0 if timeout is None else max(int(min(timeout, 86_400) * 1000), 1)
        try:
            options = tf.compat.v1.RunOptions(timeout_in_ms=limit)
            return dict(self._session.run(fetches, feeds, options))
        except tf.errors.DeadlineExceededError:
            raise Refusal("The deadline passed. Send fewer rows.", "DEADLINE_EXCEEDED") from None
        except tf.errors.InvalidArgumentError as error:
            found = _ASSERTION.search(error.message)
            raise Refusal(found[1] if found else error.message[-500:]) from error

    def _warm_up(self, path: Path) -> None:
        for record in tf.compat.v1.io.tf_record_iterator(str(path)):
            log = wire.api("apis.prediction_log_pb2").PredictionLog.FromString(record)
            request = log.predict_log.request
            inputs = {name: tf.make_ndarray(tensor) for name, tensor in request.inputs.items()}
            self.run(request.model_spec.signature_name or DEFAULT_SIGNATURE, inputs)
