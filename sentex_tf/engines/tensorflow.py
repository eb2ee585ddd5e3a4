"""The engine that runs the Keras network itself, in float32."""

from collections.abc import Callable

import numpy as np

from sentex_tf.backend import tf
from sentex_tf.engines.local import Arrays, LocalEngine
from sentex_tf.models.model import Model
from sentex_tf.models.network import Network


class TensorFlowRuntime:
    """Traces each part of a network once, on first use, for every batch size and length."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._functions: dict[str, Callable[..., dict[str, tf.Tensor]]] = {}

    def run(self, part: str, inputs: Arrays) -> Arrays:
        if part not in self._functions:
            self._functions[part] = self._trace(part, inputs)
        return {name: np.asarray(value) for name, value in self._functions[part](inputs).items()}

    def _trace(self, part: str, example: Arrays) -> Callable[..., dict[str, tf.Tensor]]:
        layer = getattr(self._network, part)

        def call(inputs: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
            outputs = {"vectors": layer(**inputs)} if part == "encoder" else layer(inputs)
            return {
                name: tf.cast(value, tf.float32) if value.dtype.is_floating else value
                for name, value in outputs.items()
            }

        signature = {
            name: tf.TensorSpec([None, None, *value.shape[2:]], value.dtype)
            for name, value in example.items()
        }
        return tf.function(call, input_signature=[signature], autograph=False)


def batch_tokens() -> int:
    return 16384 if tf.config.list_physical_devices("GPU") else 2048


def tensorflow_engine(model: Model) -> LocalEngine:
    runtime = TensorFlowRuntime(model.network)
    return LocalEngine(model.info, model.tokenizer, runtime, batch_tokens())
