"""The REST routes under `/v1/models/`, as a WSGI application."""

import base64
import json
import logging
import re
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from google.protobuf import json_format
from werkzeug import Request, Response
from werkzeug.exceptions import ClientDisconnected

from sentex_tf.backend import tf
from sentex_tf.engines import wire
from sentex_tf.engines.server import MODEL_NAME
from serving.local.catalogue import Catalogue
from serving.local.grpc_api import model_metadata
from serving.local.limits import Limits
from serving.local.refusal import Refusal
from serving.local.servable import DEFAULT_SIGNATURE

logger = logging.getLogger(__name__)

_ROUTE = re.compile(
    r"/v1/models/(?P<name>[^/:]+)"
    r"(?:/versions/(?P<version>[0-9]{1,18})|/labels/(?P<label>[^/:]+))?"
    r"(?P<action>/metadata|:predict|)"
)
_HTTP_STATUS = {"INVALID_ARGUMENT": 400, "NOT_FOUND": 404, "DEADLINE_EXCEEDED": 504}
_TIMEOUT_SECONDS = 30


def rest_application(catalogue: Catalogue, limits: Limits) -> Callable:
    @Request.application
    def application(request: Request) -> Response:
        if not request.path.startswith("/v1/"):
            return Response("Not found. The routes begin with /v1/models/.\n", 404)
        try:
            status, body = 200, _answer(catalogue, limits, request)
        except Refusal as refusal:
            status, body = _HTTP_STATUS[refusal.code], {"error": str(refusal)[:1000]}
        except Exception:
            logger.exception("A request failed.")
            status, body = 500, {"error": "The server failed. See its log."}
        return Response(json.dumps(body, default=_text) + "\n", status, mimetype="application/json")

    return application


def _answer(catalogue: Catalogue, limits: Limits, request: Request) -> Any:
    route = _ROUTE.fullmatch(request.path)
    if not route or request.method != ("POST" if route["action"] == ":predict" else "GET"):
        raise Refusal(
            f"Malformed request: {request.method} {request.path}. "
            f"To predict, POST to /v1/models/{MODEL_NAME}:predict."
        )
    spec = wire.api("apis.model_pb2").ModelSpec(name=route["name"], version_label=route["label"])
    if route["version"]:
        spec.version.value = int(route["version"])
    if route["action"] == ":predict":
        return _predict(catalogue, limits, spec, _read_body(request, limits))
    if not route["action"]:
        return _as_json(catalogue.status(spec))
    messages = wire.api("apis.get_model_metadata_pb2")
    query = messages.GetModelMetadataRequest(model_spec=spec, metadata_field=["signature_def"])
    answer = _as_json(model_metadata(catalogue, query))
    del answer["metadata"]["signature_def"]["@type"]
    return answer


def _read_body(request: Request, limits: Limits) -> Any:
    limits.check_bytes(request.content_length or 0)
    try:
        body = bytearray()
        while piece := request.stream.read(65_536):
            body += piece
            limits.check_bytes(len(body))
        if request.content_encoding == "gzip":
            unpacked = zlib.decompressobj(wbits=31).decompress(body, limits.bytes + 1)
            limits.check_bytes(len(unpacked))
            return json.loads(unpacked)
        return json.loads(body)
    except (ValueError, RecursionError, zlib.error, OSError, ClientDisconnected) as error:
        raise Refusal(f"The body is not valid JSON in UTF-8 ({error}). Correct it.") from error


def _predict(catalogue: Catalogue, limits: Limits, spec: Any, body: Any) -> Any:
    servable = catalogue.find(spec)
    if not isinstance(body, dict) or ("instances" in body) == ("inputs" in body):
        raise Refusal('The body must be an object with either "instances" or "inputs".')
    name = str(body.get("signature_name") or DEFAULT_SIGNATURE)
    specs = servable.signature(name, "INVALID_ARGUMENT").inputs
    keys = ", ".join(sorted(specs))
    if "instances" in body:
        rows = body["instances"]
        if not (rows and isinstance(rows, list)) or any(
            not isinstance(row, dict) or set(row) != set(specs) for row in rows
        ):
            raise Refusal(f'"instances" must list one or more objects, each with exactly {keys}.')
        columns = {key: [row[key] for row in rows] for key in specs}
    else:
        columns = body["inputs"]
        if not isinstance(columns, dict) or any(
            not isinstance(columns.get(key), list) for key in specs
        ):
            raise Refusal(f'"inputs" must be an object with a list for each of {keys}.')
    limits.check_rows(max(len(columns[key]) for key in specs))
    inputs = {key: _array(key, columns[key], tf.as_dtype(specs[key].dtype)) for key in specs}
    arrays = servable.run(name, inputs, _TIMEOUT_SECONDS)
    outputs = {key: values.tolist() for key, values in arrays.items()}
    if "inputs" in body:
        return {"outputs": outputs}
    by_row = zip(*outputs.values(), strict=True)
    return {"predictions": [dict(zip(outputs, row, strict=True)) for row in by_row]}


def _array(name: str, values: list[Any], dtype: tf.DType) -> np.ndarray:
    try:
        if dtype == tf.string:
            return np.array([_bytes(value) for value in values], object)
        if any(type(value) is not int for value in values):
            raise TypeError
        return np.array(values, dtype.as_numpy_dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal(f"Each value of {name} must be of type {dtype.name}.") from error


def _bytes(value: Any) -> bytes:
    if isinstance(value, dict) and list(value) == ["b64"]:
        return base64.b64decode(value["b64"], validate=True)
    return str.encode(value)


def _text(value: bytes) -> str:
    return value.decode(errors="replace")


def _as_json(message: Any) -> Any:
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
