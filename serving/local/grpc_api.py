"""Predict, GetModelMetadata and GetModelStatus over gRPC."""

import logging
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
import numpy as np

from sentex_tf.backend import tf
from sentex_tf.engines import wire
from sentex_tf.engines.server import MODEL_NAME
from serving.local.catalogue import Catalogue
from serving.local.limits import Limits
from serving.local.refusal import Refusal
from serving.local.servable import DEFAULT_SIGNATURE

logger = logging.getLogger(__name__)

_THREADS = 16
_MOST_WAITING = 256
# Room to receive a request that is too large, so that the refusal can name the flag.
_SIZE_MARGIN = 4


def grpc_server(catalogue: Catalogue, limits: Limits) -> grpc.Server:
    """Return a server that has no port yet."""
    predict = wire.api("apis.predict_pb2")
    metadata = wire.api("apis.get_model_metadata_pb2")
    status = wire.api("apis.get_model_status_pb2")
    services = {
        "PredictionService": {
            "Predict": _method(
                predict.PredictRequest,
                lambda request, timeout: _predict(catalogue, limits, request, timeout),
            ),
            "GetModelMetadata": _method(
                metadata.GetModelMetadataRequest,
                lambda request, _: model_metadata(catalogue, request),
            ),
        },
        "ModelService": {
            "GetModelStatus": _method(
                status.GetModelStatusRequest,
                lambda request, _: catalogue.status(request.model_spec),
            )
        },
    }
    return grpc.server(
        ThreadPoolExecutor(_THREADS),
        [
            grpc.method_handlers_generic_handler(f"tensorflow.serving.{name}", methods)
            for name, methods in services.items()
        ],
        options=[
            ("grpc.max_receive_message_length", min(_SIZE_MARGIN * limits.bytes, 2**31 - 1)),
            # Otherwise a second server shares the port in silence, and gets half of the calls.
            ("grpc.so_reuseport", 0),
        ],
        maximum_concurrent_rpcs=_MOST_WAITING,
    )


def model_metadata(catalogue: Catalogue, request: Any) -> Any:
    if set(request.metadata_field) != {"signature_def"}:
        raise Refusal('Set metadata_field to "signature_def", the only one that is supported.')
    servable = catalogue.find(request.model_spec)
    messages = wire.api("apis.get_model_metadata_pb2")
    response = messages.GetModelMetadataResponse()
    response.model_spec.name = MODEL_NAME
    response.model_spec.version.value = servable.version
    signatures = messages.SignatureDefMap(signature_def=servable.signatures)
    response.metadata["signature_def"].Pack(signatures)
    return response


def _method(request_type: Any, answer: Callable[[Any, float | None], Any]) -> Any:
    def handle(request: Any, context: grpc.ServicerContext) -> Any:
        try:
            return answer(request, context.time_remaining())
        except Refusal as refusal:
            code, message = grpc.StatusCode[refusal.code], str(refusal)
        except Exception:
            logger.exception("A request failed.")
            code, message = grpc.StatusCode.INTERNAL, "The server failed. See its log."
        context.abort(code, message[:1000])

    return grpc.unary_unary_rpc_method_handler(
        handle, request_type.FromString, lambda response: response.SerializeToString()
    )


def _predict(catalogue: Catalogue, limits: Limits, request: Any, timeout: float | None) -> Any:
    limits.check_bytes(request.ByteSize())
    servable = catalogue.find(request.model_spec)
    name = request.model_spec.signature_name or DEFAULT_SIGNATURE
    known = sorted(servable.signature(name).outputs)
    wanted = list(request.output_filter) or known
    if len(set(wanted)) < len(wanted) or not set(wanted) <= set(known):
        raise Refusal(f"output_filter takes each of these at most once: {', '.join(known)}.")
    inputs = {key: _array(key, tensor, limits) for key, tensor in request.inputs.items()}
    outputs = servable.run(name, inputs, timeout)

    response = wire.api("apis.predict_pb2").PredictResponse()
    response.model_spec.name = MODEL_NAME
    response.model_spec.signature_name = name
    response.model_spec.version.value = servable.version
    wire.write_tensors(response.outputs, {key: outputs[key] for key in wanted})
    return response


def _array(name: str, tensor: Any, limits: Limits) -> np.ndarray:
    # The last value is repeated to fill the shape, so a short message can stand for a huge one.
    rows = math.prod(dimension.size for dimension in tensor.tensor_shape.dim)
    limits.check_rows(rows)
    if texts := tensor.string_val:
        limits.check_bytes((rows - len(texts)) * len(texts[-1]))
    try:
        return np.asarray(tf.make_ndarray(tensor))
    except (TypeError, ValueError, KeyError) as error:
        raise Refusal(f"Tensor parsing error: {name}. Check its type and shape.") from error
