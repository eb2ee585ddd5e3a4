import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import grpc
import pytest

from sentex_tf import Extractor, ModelError, UsageError, cli, to_record
from sentex_tf.engines import Row, remote, wire
from sentex_tf.engines.remote import RemoteEngine
from sentex_tf.engines.server import Server
from tests.serving.helpers import ROOT, ROWS, SENTENCES, assert_close, rows_of


@pytest.fixture
def relay(server, monkeypatch):
    """Start a server before the real one. `meddle(context, response, count)` sees each call."""
    monkeypatch.setattr(remote, "_FIRST_PAUSE", 0.001)
    started = []

    def start(meddle=lambda *_: None, credentials=None):
        requests = []

        def handle(request, context):
            requests.append(request)
            response = server.stub.Predict(
                server.request(
                    {name: wire.read_tensor(one) for name, one in request.inputs.items()},
                    "annotate",
                )
            )
            meddle(context, response, len(requests))
            return response.SerializeToString()

        parse = wire.api("apis.predict_pb2").PredictRequest.FromString
        methods = {"Predict": grpc.unary_unary_rpc_method_handler(handle, parse)}
        service = grpc.method_handlers_generic_handler(
            "tensorflow.serving.PredictionService", methods
        )
        started.append(front := grpc.server(ThreadPoolExecutor(2), [service]))
        if credentials:
            port = front.add_secure_port("127.0.0.1:0", credentials)
        else:
            port = front.add_insecure_port("127.0.0.1:0")
        front.start()
        return f"127.0.0.1:{port}", requests

    yield start
    for front in started:
        front.stop(0)


def test_the_command_gives_the_local_records_without_tensorflow(server, local_engine):
    paper = str(ROOT / "data/sample-paper.pdf")
    program = (
        "import sys; from sentex_tf import cli; status = cli.main(); "
        "sys.exit('tensorflow' in sys.modules or status)"
    )
    flags = ["--server", server.address, "--server-version", "1", "--attention", "--format=jsonl"]
    line = subprocess.check_output(
        [sys.executable, "-c", program, "extract", paper, *flags], cwd=ROOT
    )
    (expected,) = Extractor(engine=local_engine, attention=True).extract(paper)
    assert_close(json.loads(line), json.loads(json.dumps(to_record(expected))))


def test_chunks_keep_context_and_abstracts(relay, local_engine, monkeypatch):
    monkeypatch.setattr(remote, "_CHUNK_ROWS", 2)
    address, requests = relay()
    rows = ROWS + rows_of(["A lone \ud800 surrogate.", "parser " * 600, ""])
    actual = RemoteEngine(Server(address)).predict(rows, attention=True)
    assert len(requests) > 3 and actual[-2].truncated
    assert_close([*map(asdict, actual)], [*map(asdict, local_engine.predict(rows, True))])


def test_long_texts_make_smaller_requests(relay, monkeypatch):
    monkeypatch.setattr(remote, "_CHUNK_CHARACTERS", 100)
    address, requests = relay()
    assert len(RemoteEngine(Server(address)).predict([Row("a" * 40)] * 4)) == 4
    assert [len(request.inputs["text"].string_val) for request in requests] == [2, 2]


@pytest.mark.parametrize(
    ("code", "failures", "calls", "succeeds"),
    [
        ("UNAVAILABLE", 2, 3, True),
        ("RESOURCE_EXHAUSTED", 9, 3, False),
        ("INVALID_ARGUMENT", 1, 1, False),
    ],
)
def test_only_passing_faults_are_retried_and_not_for_ever(relay, code, failures, calls, succeeds):
    def fail(context, _, count):
        if count <= failures:
            context.abort(grpc.StatusCode[code], "no")

    address, requests = relay(fail)
    extractor = Extractor(server=Server(address, retries=2))
    if succeeds:
        assert extractor.extract_sentences(SENTENCES).model == "tiny 1"
    else:
        with pytest.raises(ModelError, match=f"{address}: {code}"):
            extractor.extract_sentences(SENTENCES)
    assert len(requests) == calls


def test_a_silent_server_meets_the_deadline(relay):
    over = threading.Event()
    address, _ = relay(lambda *_: over.wait(60))
    with pytest.raises(ModelError, match=r"DEADLINE_EXCEEDED.*--server-timeout"):
        RemoteEngine(Server(address, timeout=0.1)).predict(ROWS)
    over.set()


def test_a_swap_between_chunks_gives_one_versions_answers(relay, monkeypatch):
    def swap(_, response, count):
        response.model_spec.version.value = min(count, 2)
        response.outputs["model"].string_val[0] = f"tiny {min(count, 2)}".encode()

    monkeypatch.setattr(remote, "_CHUNK_ROWS", 3)
    address, requests = relay(swap)
    engine = RemoteEngine(Server(address))
    assert len(engine.predict(rows_of(SENTENCES))) == len(SENTENCES)
    assert engine.model_name == "tiny 2"
    assert requests[2] == requests[0]


@pytest.mark.parametrize(
    ("meddle", "message"),
    [
        (lambda outputs: outputs.pop("length"), "not a sentex model"),
        (lambda outputs: outputs["format_version"].int_val.__setitem__(0, 2), "Upgrade sentex"),
    ],
)
def test_a_foreign_or_newer_answer_is_named(relay, meddle, message):
    address, _ = relay(lambda _, response, count: meddle(response.outputs))
    with pytest.raises(ModelError, match=message):
        RemoteEngine(Server(address)).predict(ROWS)


def test_the_model_and_a_label_are_sent(relay, tmp_path):
    address, requests = relay()
    (tmp_path / "a.txt").write_text(SENTENCES[0])
    flags = ["--server", address, "--server-model", "mine", "--server-version", "stable"]
    assert cli.main(["extract", str(tmp_path / "a.txt"), "-o", str(tmp_path / "o"), *flags]) == 0
    assert (requests[0].model_spec.name, requests[0].model_spec.version_label) == ("mine", "stable")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_tls_needs_a_trusted_certificate(relay, tmp_path):
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    pair = (key.read_bytes(), certificate.read_bytes())
    address, _ = relay(credentials=grpc.ssl_server_credentials([pair]))
    assert RemoteEngine(Server(address, ca_file=certificate)).model_name == "tiny 1"
    for tls in (True, False):
        with pytest.raises(ModelError, match="UNAVAILABLE"):
            RemoteEngine(Server(address, tls=tls, retries=0)).predict(ROWS)
    with pytest.raises(UsageError, match="not a certificate"):
        RemoteEngine(Server(address, ca_file=key))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--server http://localhost:8501", "not HOST:PORT"),
        ("--server localhost", "not HOST:PORT"),
        ("--server localhost:99999", "not HOST:PORT"),
        ("--server-tls", "need --server"),
        ("--server localhost:8500 --engine onnx", "runs its own model"),
    ],
)
def test_wrong_usage(flags, message, capsys):
    assert cli.main(["extract", "absent.pdf", *flags.split()]) == 2
    assert message in capsys.readouterr().err
