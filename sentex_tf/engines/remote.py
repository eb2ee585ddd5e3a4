"""The engine that asks a TensorFlow Serving server, over gRPC and without TensorFlow."""

import random
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sentex_tf.document import LABELS
from sentex_tf.engines import wire
from sentex_tf.engines.base import Prediction, Row
from sentex_tf.engines.batching import chunk_rows, group_abstracts
from sentex_tf.engines.local import Arrays, piece_weights
from sentex_tf.engines.server import Server
from sentex_tf.errors import ModelError, UsageError, require
from sentex_tf.models.tagging import tags_to_spans

# Small enough that one caller does not hold a shared server for long.
_CHUNK_ROWS = 512
# The local engines cut an abstract here, and the records must be the same.
_LONGEST_ABSTRACT = 2048
_CHUNK_CHARACTERS = 4_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 8.0
_VERSION_CHANGES = 3
_TRANSIENT = ("UNAVAILABLE", "RESOURCE_EXHAUSTED")
_REMEDIES = {
    "UNAVAILABLE": "Check the address (the gRPC port, usually 8500), the server and --server-tls.",
    "DEADLINE_EXCEEDED": "Allow more time with --server-timeout.",
    "NOT_FOUND": "Check --server-model and --server-version.",
    "FAILED_PRECONDITION": "Serve a model from python -m serving.export.",
}


class RemoteEngine:
    """An `Engine` over the `annotate` signature. Threads may share it."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._grpc: Any = require("grpc", "serve")
        self._messages = wire.api("apis.predict_pb2")
        channel = self._open_channel()
        weakref.finalize(self, channel.close)
        self._stub = wire.api("apis.prediction_service_pb2_grpc").PredictionServiceStub(channel)
        self._last = threading.local()

    @property
    def model_name(self) -> str:
        """The model behind this thread's last predictions; a server may move on to another."""
        if not hasattr(self._last, "model"):
            self.predict([Row("")])
        return str(self._last.model)

    def predict(self, rows: Sequence[Row], attention: bool = False) -> list[Prediction]:
        # A record names one model, so a swap between two chunks means starting again.
        for _ in range(_VERSION_CHANGES + 1):
            predictions: list[Prediction] = []
            versions = set()
            for chunk in _chunks(rows):
                response = self._call(chunk)
                versions.add(response.model_spec.version.value)
                if len(versions) > 1:
                    break
                predictions += self._read(chunk, response, attention)
            else:
                return predictions
        raise ModelError(
            f"{self._server.address}: the answers keep coming from different versions. "
            "Choose one with --server-version."
        )

    def _open_channel(self) -> Any:
        grpc, server = self._grpc, self._server
        options = [
            # The default of 4 MiB is less than the answer to a chunk with one long sentence.
            ("grpc.max_receive_message_length", 256_000_000),
            # Otherwise a retry fails at once, while gRPC waits up to two minutes to reconnect.
            ("grpc.initial_reconnect_backoff_ms", 200),
            ("grpc.max_reconnect_backoff_ms", 1000),
        ]
        # The scheme keeps a host named like one of gRPC's, such as "unix", a host.
        target = f"dns:///{server.address}"
        if not (server.tls or server.ca_file):
            return grpc.insecure_channel(target, options)
        roots = None
        if server.ca_file:
            path = Path(server.ca_file)
            if not path.is_file() or b"BEGIN CERTIFICATE" not in (roots := path.read_bytes()):
                raise UsageError(f"{path}: not a certificate. Give --server-ca a PEM file.")
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(roots), options)

    def _call(self, rows: Sequence[Row]) -> Any:
        server = self._server
        request = self._messages.PredictRequest()
        request.model_spec.name = server.model
        request.model_spec.signature_name = "annotate"
        if isinstance(server.version, int):
            request.model_spec.version.value = server.version
        elif server.version:
            request.model_spec.version_label = server.version
        wire.write_tensors(request.inputs, wire.row_inputs(rows))
        retries, pause = server.retries, _FIRST_PAUSE
        while True:
            try:
                return self._stub.Predict(request, timeout=server.timeout)
            except self._grpc.RpcError as error:
                code = error.code().name
                if code not in _TRANSIENT or not retries:
                    cause = f"{code} ({(error.details() or '').rstrip('.')[:300]})."
                    message = f"{server.address}: {cause} {_REMEDIES.get(code, '')}"
                    raise ModelError(message.rstrip()) from None
            # Jitter, so that the clients of a restarted server do not all return together.
            time.sleep(pause * random.uniform(0.75, 1.25))
            retries, pause = retries - 1, min(2 * pause, _LONGEST_PAUSE)

    def _read(self, rows: Sequence[Row], response: Any, attention: bool) -> list[Prediction]:
        try:
            outputs = {name: wire.read_tensor(value) for name, value in response.outputs.items()}
            if (found := outputs["format_version"][0]) > wire.FORMAT_VERSION:
                raise ModelError(
                    f"{self._server.address}: the export has format {found}, and this release "
                    f"reads up to {wire.FORMAT_VERSION}. Upgrade sentex."
                )
            self._last.model = outputs["model"][0].decode()
            return [
                _prediction(row, {name: outputs[name][index] for name in outputs}, attention)
                for index, row in enumerate(rows)
            ]
        except (KeyError, IndexError, ValueError) as error:
            raise ModelError(
                f"{self._server.address}: the answer is not a sentex model's ({error!r}). "
                f"{_REMEDIES['FAILED_PRECONDITION']}"
            ) from error


def _chunks(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Cut `rows` into requests. Each row carries its neighbours, so no context is lost."""
    longest = max((one[-1] + 1 - one[0] for one in group_abstracts(rows)), default=0)
    for chunk in chunk_rows(rows, min(max(_CHUNK_ROWS, longest), _LONGEST_ABSTRACT)):
        yield from _within_size(chunk)


def _within_size(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    size = sum(len(row.text) + len(row.previous) + len(row.next) for row in rows)
    if size <= _CHUNK_CHARACTERS or len(rows) == 1:
        yield rows
    else:
        for half in chunk_rows(rows, (len(rows) + 1) // 2):
            yield from _within_size(half)


def _prediction(row: Row, outputs: dict[str, Any], attention: bool) -> Prediction:
    """`outputs` holds one row of each of the signature's outputs."""
    length = outputs["length"]
    offsets = np.stack([outputs["starts"][:length], outputs["ends"][:length]], axis=-1)
    scores = roles = None
    if "scores" in outputs:
        every = dict(zip(LABELS, outputs["scores"].tolist(), strict=True))
        scores = {label: every[label] for label in _names(outputs, "known_labels")}
    if "roles" in outputs:
        roles = dict(zip(_names(outputs, "role_names"), outputs["roles"].tolist(), strict=True))
    tags = outputs.get("tags")
    return Prediction(
        scores,
        () if tags is None else tags_to_spans(row.text, tags[:length], offsets),
        outputs.get("discourse", b"").decode() or None,
        roles,
        bool(outputs["truncated"]),
        piece_weights(offsets, outputs["pooling"][:length]) if attention else (),
    )


def _names(outputs: Arrays, key: str) -> list[str]:
    return [name.decode() for name in outputs[key]]
