"""A server process, calls through the stock stubs, and comparing answers."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import grpc
import pytest

from sentex_tf.engines import Row, wire

ROOT = Path(__file__).parents[2]
SENTENCES = [
    "However, parsing remains hard CITE.",
    "We propose a naïve café-based 😀 network to improve the accuracy of the parser on new data.",
    "Yes.",
    "We use " + "a new model and " * 12 + "data.",
    "Results show that it improves.",
]


def rows_of(texts, positions=None):
    around = ["", *texts, ""]
    positions = positions or [-1] * len(texts)
    return [Row(around[i + 1], around[i], around[i + 2], at) for i, at in enumerate(positions)]


# Two abstracts, one with a code notice inside it, and a body that repeats their sentences.
ROWS = rows_of(SENTENCES * 3, [0, 1, -1, 2, 3, 0, 1, 2] + [-1] * 7)


def assert_close(actual, expected):
    """Compare nested values, with floats to 1e-4."""
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        assert_close(list(actual.values()), list(expected.values()))
    elif isinstance(expected, list | tuple):
        assert len(actual) == len(expected)
        for one, other in zip(actual, expected, strict=True):
            assert_close(one, other)
    elif isinstance(expected, float):
        # A record's numbers are rounded, which can double a difference.
        assert actual == pytest.approx(expected, abs=1.01e-4)
    else:
        assert actual == expected


def refusal(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **options)
    return f"{caught.value.code().name}: {caught.value.details()}"


class ServerProcess:
    """`python -m serving.server` on free loopback ports."""

    def __init__(self, folder):
        flags = ["--models", folder, "--port", "0", "--rest-port", "0", "--builtin"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "serving.server", *flags],
            cwd=ROOT,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.log = []

    def __enter__(self):
        try:
            self.address, self.url = self.wait_for(r"gRPC at (\S+), REST at (\S+)").groups()
        except BaseException:
            self.process.kill()
            raise
        self.channel = grpc.insecure_channel(
            self.address, [("grpc.max_receive_message_length", -1)]
        )
        stubs = wire.api("apis.prediction_service_pb2_grpc")
        self.stub = stubs.PredictionServiceStub(self.channel)
        return self

    def __exit__(self, *_):
        self.channel.close()
        self.process.kill()
        self.process.communicate()

    def wait_for(self, pattern):
        for line in self.process.stderr:
            self.log.append(line)
            if found := re.search(pattern, line):
                return found
        raise AssertionError("".join(self.log))

    def request(self, inputs, signature="", output_filter=(), **spec):
        request = wire.api("apis.predict_pb2").PredictRequest(
            model_spec={"name": "sentex", "signature_name": signature, **spec},
            output_filter=output_filter,
        )
        wire.write_tensors(request.inputs, inputs)
        return request

    def predict(self, *arguments, **options):
        response = self.stub.Predict(self.request(*arguments, **options), timeout=120)
        return {name: wire.read_tensor(tensor) for name, tensor in response.outputs.items()}

    def rest(self, path, body=None, **headers):
        """Return the status and the JSON of `/v1/models/<path>`."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/v1/models/{path}", data, headers)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.load(response)


def text_inputs(rows):
    return {name: value for name, value in wire.row_inputs(rows).items() if value.dtype == object}
