import json
import shutil
import subprocess
import sys

import pytest

from serving import export as exporting
from serving.layout import WARM_UP, find_versions
from tests.encoders import write_roberta
from tests.serving.helpers import ROOT

pytest.importorskip("tensorflow_serving", reason="the serve extra is not installed")

# The tensorflow-text operations for WordPiece that the stock server links.
STOCK_TEXT_OPS = {"FastWordpieceTokenizeWithOffsets", "RegexSplitWithOffsets"}
# Core operations that it cannot run on a CPU.
REFUSED = ("PyFunc", "Cudnn", "Xla", "Nccl")


@pytest.fixture
def quick_export(monkeypatch, served_model, tmp_path):
    """Run the command with a stand-in for the slow part, which calls `during` first."""
    from sentex_tf.models.model import Model
    from serving import saved_model

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    monkeypatch.setattr(Model, "load", lambda *_: None)

    def run(*flags, during=lambda: None):
        def write(model, folder, batch_tokens):
            folder.mkdir()
            (folder / "saved_model.pb").touch()
            during()

        monkeypatch.setattr(saved_model, "write_saved_model", write)
        return exporting.main(["--output", str(tmp_path), "--model", str(served_model), *flags])

    return run


def test_every_operation_runs_in_the_stock_server_on_any_device(exported):
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    from sentex_tf.backend import tf

    (meta,) = SavedModel.FromString((exported / "1/saved_model.pb").read_bytes()).meta_graphs
    functions = meta.graph_def.library.function
    nodes = [*meta.graph_def.node, *(node for one in functions for node in one.node_def)]
    used = {node.op for node in nodes}
    assert "FastWordpieceTokenizeWithOffsets" in used
    assert used - set(dir(tf.raw_ops)) <= STOCK_TEXT_OPS
    assert not [op for op in used if any(part in op for part in REFUSED)]
    assert not [node.name for node in nodes if "GPU" in node.device.upper()]
    assert not [one for one in (*nodes, *functions) if one.attr["_XlaMustCompile"].b]


def test_weights_are_stored_once(exported, served_model):
    import numpy as np

    from sentex_tf.backend import tf
    from sentex_tf.models.model import Model

    stored = tf.train.list_variables(str(exported / "1/variables/variables"))
    weights = Model.load(served_model).network.named_weights().values()
    assert sum(np.prod(shape) for name, shape in stored if "OBJECT_GRAPH" not in name) == sum(
        np.prod(variable.shape) for variable in weights
    )


def test_the_warm_up_calls_every_signature(exported):
    from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

    from sentex_tf.backend import tf

    records = tf.compat.v1.io.tf_record_iterator(str(exported / "1" / WARM_UP))
    specs = [PredictionLog.FromString(one).predict_log.request.model_spec for one in records]
    assert {spec.signature_name for spec in specs} == {"serving_default", "annotate", "attention"}


def unpackaged_message(name):
    """tensorflow-serving-api leaves these messages out, so their fields are declared here."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, wrappers_pb2

    number = {"type_name": ".google.protobuf.Int64Value"}
    counts = ["max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads"]
    messages = {
        "BatchingParameters": dict.fromkeys(counts, number),
        "PrometheusConfig": {"enable": {"type": "TYPE_BOOL"}, "path": {"type": "TYPE_STRING"}},
        "MonitoringConfig": {"prometheus_config": {"type_name": ".PrometheusConfig"}},
    }
    file = descriptor_pb2.FileDescriptorProto(name="a", dependency=[wrappers_pb2.DESCRIPTOR.name])
    for message, fields in messages.items():
        declared = [{"name": key, "number": i, **fields[key]} for i, key in enumerate(fields, 1)]
        file.message_type.add(name=message, field=declared)
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(wrappers_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))()


def test_the_configuration_files_parse(exported):
    from google.protobuf.text_format import Parse
    from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

    models = Parse((exported / "models.config").read_text(), ModelServerConfig())
    (model,) = models.model_config_list.config
    assert (model.name, model.model_platform) == ("sentex", "tensorflow")
    text = (exported / "batching.config").read_text()
    assert Parse(text, unpackaged_message("BatchingParameters")).max_batch_size.value == 4096
    text = (exported / "monitoring.config").read_text()
    assert Parse(text, unpackaged_message("MonitoringConfig")).prometheus_config.enable


def test_the_compose_file_mounts_what_its_flags_name(exported):
    for compose in (["docker", "compose"], ["docker-compose"]):
        version = [*compose, "version"]
        if shutil.which(compose[0]) and not subprocess.run(version, capture_output=True).returncode:
            break
    else:
        pytest.skip("Docker Compose is not installed")
    text = subprocess.check_output([*compose, "config", "--format", "json"], cwd=exported)
    service = json.loads(text)["services"]["sentex"]
    (volume,) = service["volumes"]
    assert volume["source"] == str(exported)
    assert f'base_path: "{volume["target"]}"' in (exported / "models.config").read_text()
    paths = [flag.partition("_file=")[2] for flag in service["command"] if "_file=" in flag]
    assert len(paths) == 3
    assert all((exported / path.removeprefix(f"{volume['target']}/")).is_file() for path in paths)
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}


def test_versions_count_up_appear_whole_and_keep_an_edited_configuration(quick_export, tmp_path):
    assert quick_export("--version", "7") == 0
    (tmp_path / "batching.config").write_text("# mine")
    seen = []
    assert quick_export(during=lambda: seen.extend(find_versions(tmp_path))) == 0
    assert (seen, sorted(find_versions(tmp_path))) == ([7], [7, 8])
    assert (tmp_path / "batching.config").read_text() == "# mine"


def test_a_version_is_never_replaced(quick_export, tmp_path, capsys):
    rival = tmp_path / "3/rival"
    assert quick_export("--version", "3", during=lambda: rival.mkdir(parents=True)) == 2
    assert quick_export("--version", "3") == 2
    assert "already has version 3" in capsys.readouterr().err
    assert rival.exists()


def test_an_interrupted_export_leaves_nothing(quick_export, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    assert quick_export(during=interrupt) == 130
    assert not list(tmp_path.iterdir())


def test_another_tokenizer_is_refused(quick_export, tmp_path_factory, capsys):
    encoder = write_roberta(tmp_path_factory.mktemp("roberta"))
    assert quick_export("--encoder", str(encoder)) == 1
    assert "needs a WordPiece encoder" in capsys.readouterr().err


def test_help_loads_neither_tensorflow_nor_beam():
    program = """
import contextlib, sys
from serving import batch, export, server
for command in (batch, export, server):
    with contextlib.suppress(SystemExit):
        command.main(["--help"])
assert not {"tensorflow", "apache_beam"} & sys.modules.keys()
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert output.count("usage: python -m serving.") == 3
