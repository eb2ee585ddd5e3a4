import base64
import gzip
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sentex_tf.engines import Row, wire
from sentex_tf.errors import SentexError
from serving import server as command
from serving.layout import add_configuration
from tests.serving.helpers import ROOT, ROWS, ServerProcess, refusal, text_inputs

pytest.importorskip("tensorflow_serving", reason="the serve extra is not installed")

ROW = {"text": "We use a parser.", "previous": "", "next": ""}
INPUTS = text_inputs([Row(**ROW)])


def test_it_starts_on_loopback_and_in_silence(server):
    assert server.address.startswith("127.0.0.1:") and server.url.startswith("http://127.0.0.1:")
    assert server.log[:-1] == ["Loaded version 1.\n"]


def test_the_stock_stubs_work(server):
    from tensorflow_serving.apis import get_model_metadata_pb2 as metadata
    from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

    from sentex_tf.backend import tf

    stub = prediction_service_pb2_grpc.PredictionServiceStub(server.channel)
    inputs = {name: tf.make_tensor_proto([text] * 2) for name, text in ROW.items()}
    inputs["abstract_position"] = tf.make_tensor_proto([0, 1])
    spec = {"name": "sentex", "signature_name": "annotate"}
    response = stub.Predict(
        predict_pb2.PredictRequest(model_spec=spec, inputs=inputs, output_filter=["scores"])
    )
    assert (list(response.outputs), response.model_spec.version.value) == (["scores"], 1)
    assert tf.make_ndarray(response.outputs["scores"]).shape == (2, 4)

    request = metadata.GetModelMetadataRequest(model_spec=spec)
    assert refusal(stub.GetModelMetadata, request).startswith("INVALID_ARGUMENT")
    request.metadata_field.append("signature_def")
    signatures = metadata.SignatureDefMap()
    assert stub.GetModelMetadata(request).metadata["signature_def"].Unpack(signatures)
    assert set(signatures.signature_def["annotate"].inputs) == set(inputs)


def test_status_over_grpc(server):
    messages = wire.api("apis.get_model_status_pb2")
    call = wire.api("apis.model_service_pb2_grpc").ModelServiceStub(server.channel).GetModelStatus
    (status,) = call(
        messages.GetModelStatusRequest(model_spec={"name": "sentex"})
    ).model_version_status
    assert (status.version, status.state) == (1, status.AVAILABLE)
    for spec in ({"name": "other"}, {"name": "sentex", "version": {"value": 9}}):
        assert "NOT_FOUND" in refusal(call, messages.GetModelStatusRequest(model_spec=spec))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"name": ""}, "INVALID_ARGUMENT"),
        ({"name": "other"}, "NOT_FOUND: Servable not found for request: Latest(other)"),
        (
            {"version": {"value": 9}},
            "NOT_FOUND: Servable not found for request: Specific(sentex, 9",
        ),
        ({"version_label": "canary"}, "INVALID_ARGUMENT"),
        ({"signature": "other"}, "FAILED_PRECONDITION"),
        ({"signature": "annotate"}, "INVALID_ARGUMENT: The inputs of annotate are"),
        ({"output_filter": ["other"]}, "INVALID_ARGUMENT"),
        ({"output_filter": ["label", "label"]}, "INVALID_ARGUMENT"),
        ({"inputs": INPUTS | {"text": np.zeros(1, np.int32)}}, "INVALID_ARGUMENT"),
        ({"inputs": INPUTS | {"text": INPUTS["text"][None]}}, "INVALID_ARGUMENT"),
    ],
)
def test_grpc_refusals_have_the_stock_codes(server, changes, expected):
    assert refusal(server.predict, **{"inputs": INPUTS, **changes}).startswith(expected)


def test_limits_name_their_flags(server):
    assert len(server.predict(text_inputs([Row("a")] * 4096))["label"]) == 4096
    assert "--max-rows" in refusal(server.predict, text_inputs([Row("a")] * 4097))
    assert "--max-request-mb" in refusal(server.predict, text_inputs([Row("a" * 32_000_000)]))
    # A tensor's last value stands for all the rest of its shape.
    short = server.request(text_inputs([Row("a" * 10_000)]))
    short.inputs["text"].tensor_shape.dim[0].size = 4000
    assert "--max-request-mb" in refusal(server.stub.Predict, short)

    large = b" " * 32_000_001
    for body, headers, flag in [
        ({"instances": [ROW] * 4097}, {}, "--max-rows"),
        (large, {}, "--max-request-mb"),
        (gzip.compress(large, 1), {"Content-Encoding": "gzip"}, "--max-request-mb"),
    ]:
        status, answer = server.rest("sentex:predict", body, **headers)
        assert status == 400 and flag in answer["error"]


def test_rest_answers_as_grpc_does_in_both_forms(server):
    inputs = text_inputs(ROWS[:2])
    scores = server.predict(inputs)["scores"]
    columns = {name: [text.decode() for text in texts] for name, texts in inputs.items()}
    _, answer = server.rest("sentex/versions/1:predict", {"inputs": columns | {"extra": 1}})
    np.testing.assert_allclose(answer["outputs"]["scores"], scores, atol=1e-6)
    rows = [
        {name: {"b64": base64.b64encode(inputs[name][i]).decode()} for name in inputs}
        for i in range(2)
    ]
    _, answer = server.rest("sentex:predict", {"instances": rows})
    np.testing.assert_allclose([row["scores"] for row in answer["predictions"]], scores, atol=1e-6)
    empty = {"inputs": {name: [] for name in ROW}}
    assert server.rest("sentex:predict", empty) == (200, {"outputs": {"label": [], "scores": []}})


def test_rest_status_and_metadata(server):
    ok = {"error_code": "OK", "error_message": ""}
    status = {"model_version_status": [{"version": "1", "state": "AVAILABLE", "status": ok}]}
    assert server.rest("sentex") == (200, status)
    signatures = server.rest("sentex/metadata")[1]["metadata"]["signature_def"]["signature_def"]
    assert signatures["serving_default"]["inputs"]["text"]["dtype"] == "DT_STRING"


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("other:predict", {"instances": [ROW]}, 404),
        ("sentex/versions/9", None, 404),
        ("sentex/labels/canary:predict", {"instances": [ROW]}, 400),
        ("sentex:predict", None, 400),
        ("sentex:predict", b"{", 400),
        ("sentex:predict", b"\xff", 400),
        ("sentex:predict", [], 400),
        ("sentex:predict", {"instances": []}, 400),
        ("sentex:predict", {"instances": [ROW], "inputs": {}}, 400),
        ("sentex:predict", {"instances": [ROW | {"extra": ""}]}, 400),
        ("sentex:predict", {"instances": [ROW | {"text": None}]}, 400),
        ("sentex:predict", {"instances": [ROW | {"text": "\ud800"}]}, 400),
        ("sentex:predict", {"instances": [ROW], "signature_name": "other"}, 400),
    ],
)
def test_rest_refusals_have_the_stock_codes(server, path, body, expected):
    status, answer = server.rest(path, body)
    assert (status, list(answer)) == (expected, ["error"])


def write_toy(folder, version):
    """A version that loads at once. Its `hold` signature waits until a file `<text>.go` exists."""
    from sentex_tf.backend import tf

    def hold(text):
        with tf.control_dependencies([tf.io.write_file(text[0] + ".held", "")]):
            tf.while_loop(
                lambda _: tf.size(tf.io.matching_files(text[0] + ".go")) == 0, lambda i: [i], [0]
            )
        return answer(text)

    def answer(text):
        return {"version": tf.fill(tf.shape(text), version)}

    spec = [tf.TensorSpec([None], tf.string, "text")]
    signatures = {
        name: tf.function(function, input_signature=spec, autograph=False)
        for name, function in [("serving_default", answer), ("hold", hold)]
    }
    tf.saved_model.save(tf.Module(), str(folder / "draft"), signatures)
    (folder / "draft").rename(folder / str(version))


def wait_until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def test_versions_change_and_the_server_drains_without_losing_a_request(tmp_path):
    write_toy(tmp_path, 1)
    add_configuration(tmp_path)
    # The server goes first, so that a failure does not leave the pool waiting on it.
    with ThreadPoolExecutor(4) as pool, ServerProcess(tmp_path) as server:

        def version(text="", *signature, **spec):
            inputs = {"text": np.array([os.fsencode(text)], object)}
            return server.predict(inputs, *signature, **spec)["version"][0]

        def traffic():
            seen = {version()}
            while not done.wait(0.01):
                seen.add(version())
            return seen | {version()}

        done = threading.Event()
        held = pool.submit(version, tmp_path / "a", "hold")
        steady = pool.submit(traffic)
        wait_until((tmp_path / "a.held").exists)
        write_toy(tmp_path, 2)
        server.wait_for("Retired version 1")
        (tmp_path / "a.go").touch()
        (tmp_path / "3").mkdir()
        server.wait_for("3: cannot be loaded")
        done.set()
        assert (held.result(), steady.result()) == (1, {1, 2})
        states = server.rest("sentex")[1]["model_version_status"]
        assert [one["state"] for one in states] == ["END", "AVAILABLE", "END"]

        config = tmp_path / "models.config"
        policy = 'specific { versions: [1, 2] } } version_labels { key: "stable" value: 1'
        (tmp_path / "edit").write_text(
            config.read_text().replace("latest { num_versions: 1 }", policy)
        )
        (tmp_path / "edit").replace(config)
        server.wait_for("Loaded version 1")
        wait_until(lambda: server.rest("sentex/labels/stable/metadata")[0] == 200)
        assert (version(version_label="stable"), version()) == (1, 2)

        body = {"signature_name": "hold", "inputs": {"text": [str(tmp_path / "c")]}}
        over_grpc = pool.submit(version, tmp_path / "b", "hold")
        over_rest = pool.submit(server.rest, "sentex:predict", body)
        wait_until(lambda: (tmp_path / "b.held").exists() and (tmp_path / "c.held").exists())
        server.process.send_signal(signal.SIGTERM)
        server.wait_for("Stopping")
        for name in ("b.go", "c.go"):
            (tmp_path / name).touch()
        assert (over_grpc.result(), over_rest.result()[0]) == (2, 200)
        assert server.process.wait(120) == 0


@pytest.mark.parametrize("flag", ["--port", "--rest-port"])
def test_a_taken_port_is_named(flag):
    from serving.local.limits import Limits
    from serving.local.running import listening

    with socket.create_server(("127.0.0.1", 0)) as taken:
        ports = [taken.getsockname()[1], 0][:: 1 if flag == "--port" else -1]
        with pytest.raises(SentexError, match=f"in use.*another {flag} "):
            listening(None, Limits(), "127.0.0.1", *ports).__enter__()


def test_a_folder_without_versions_is_refused(tmp_path, capsys):
    assert command.main(["--models", str(tmp_path)]) == 1
    assert "python -m serving.export" in capsys.readouterr().err


def test_the_stock_server_is_preferred(tmp_path, exported):
    stock = tmp_path / "tensorflow_model_server"
    stock.write_text(f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\n")
    stock.chmod(0o755)
    start = [sys.executable, "-m", "serving.server", "--models", exported, "--port", "9000"]
    options = {"cwd": ROOT, "env": os.environ | {"PATH": str(tmp_path)}, "capture_output": True}
    result = subprocess.run(start, **options)
    flags = dict(flag.split("=") for flag in json.loads(result.stdout))
    assert (flags["--port"], flags["--rest_api_port"]) == ("9000", "8501")
    assert flags["--batching_parameters_file"] == str(exported / "batching.config")
    with open(flags["--model_config_file"]) as config:
        assert f'base_path: "{exported}"' in config.read()
    assert b"every network interface" in result.stderr
    assert subprocess.run([*start, "--host", "127.0.0.1"], **options).returncode == 2
