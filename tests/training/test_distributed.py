"""Several devices and workers, a killed run, XLA and mixed precision."""

import json
import shutil
import signal
from dataclasses import replace
from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from sentex_tf.backend import keras, tf
from sentex_tf.commands import run_command
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.folder import read_trained_weights
from sentex_tf.models.tokens import Tokens
from tests.training.processes import run_alone, run_workers
from training import run, strategies
from training.cluster import read_cluster
from training.datasets import PROBLEM_METHOD
from training.examples import Example, Stream
from training.losses import TaskLoss
from training.optimizer import LinearSchedule, SummedAdam
from training.pipeline import Batcher
from training.progress import StepDisplay
from training.schedule import Step
from training.settings import Settings
from training.trainer import Trainer

needs_official = pytest.mark.skipif(not find_spec("official"), reason="needs the distribute extra")
RUN = "runs/sample"
WORKERS = ["127.0.0.1:2222", "127.0.0.1:2223"]


@pytest.fixture(scope="module")
def flags(tiny_encoder):
    small = ["--lstm-units", 8, "--adapter-rank", 2, "--epochs", 1, "--dropout", 0]
    return ["--dataset", "sample", "--preset", "cpu", "--encoder", tiny_encoder, *small]


@pytest.fixture(scope="module")
def reference(flags, tmp_path_factory):
    """The folder of an unbroken run on one device."""
    home = tmp_path_factory.mktemp("reference") / "home"
    status, output = run_alone(home, flags)
    assert status == 0, output
    return home / RUN


def assert_same_weights(folder, reference, tolerance):
    found, wanted = (read_trained_weights(f / "model") for f in (folder, reference))
    assert found.keys() == wanted.keys()
    # Adapters start at zero, so this is how far training moves a weight.
    assert max(np.abs(v).max() for name, v in wanted.items() if name.endswith(".up")) > 1e-3
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], 0, tolerance, err_msg=name)


def test_a_run_logs_its_losses_attention_and_test_scores(reference):
    tags = EventAccumulator(str(reference / "tensorboard")).Reload().Tags()["tensors"]
    assert {"loss/label", "context/sentence_1", "confusion/test", "test_f1/both"} <= set(tags)


def test_two_devices_learn_what_one_does(flags, reference, tmp_path):
    status, output = run_alone(tmp_path / "a", [*flags, "--strategy", "mirrored", "--devices", 2])
    assert status == 0, output
    config = json.loads((tmp_path / "a" / RUN / "config.json").read_text())
    assert config["hardware"] == {"replicas": 2, "precision": "float32"}
    assert_same_weights(tmp_path / "a" / RUN, reference, 2e-5)


def test_a_killed_run_resumes_to_the_very_same_weights(flags, reference, tmp_path):
    assert run_alone(tmp_path / "a", flags, die_at=4)[0] == -signal.SIGKILL
    status, output = run_alone(tmp_path / "a", [*flags, "--resume"])
    assert status == 0 and "Resuming at step 3 " in output, output
    assert_same_weights(tmp_path / "a" / RUN, reference, 0)


def test_a_checkpoint_holds_the_state_of_dropout_too(make_model, tmp_path, monkeypatch):
    monkeypatch.setattr("training.trainer.CHECKPOINT_SECONDS", 10**6)
    groups = tuple((Example(f"We use {word}.", label="method"),) for word in ("it", "data"))
    model = make_model(architecture="bilstm-att", dropout=0.5)
    trainer = Trainer(model, [Stream(PROBLEM_METHOD, groups)], Settings(epochs=2, batch_size=1))
    checkpoint, halfway = tmp_path / "checkpoint", tmp_path / "halfway"
    monitor = Mock()
    # A monitor hears of the second epoch while the checkpoint is still that of the first.
    monitor.after_epoch = lambda epoch: epoch == 2 and shutil.copy(checkpoint, halfway)
    trainer.fit(checkpoint, monitor)
    unbroken = model.get_weights()
    trainer.fit(halfway, monitor)

    assert [call.args[0] for call in monitor.after_step.call_args_list] == [1, 2, 3, 4, 3, 4]
    np.testing.assert_equal(model.get_weights(), unbroken)


@needs_official
def test_two_workers_outlive_a_kill_and_learn_what_one_device_does(flags, reference, tmp_path):
    chief, other = homes = tmp_path / "chief", tmp_path / "other"
    flags = [*flags, "--strategy", "multi-worker", "--folds", 5]
    (status, output), (killed, _) = run_workers(homes, flags, die_at=(None, 4))
    assert (status, killed) == (1, -signal.SIGKILL), output
    assert "again with --resume" in output and "Traceback" not in output

    # Only the chief's disk has the checkpoint, and says that the later folds are done.
    for fold in "1234":
        (chief / RUN / "folds" / fold).mkdir(parents=True)
        shutil.copy(reference / "predictions.jsonl", chief / RUN / "folds" / fold)
    for status, output in run_workers(homes, [*flags, "--resume"]):
        assert status == 0 and "Resuming at step 4 " in output and "Fold 1" not in output, output
    assert_same_weights(chief / RUN, reference, 2e-5)
    assert list(other.iterdir()) == []


@needs_official
def test_all_workers_stop_at_what_one_of_them_finds_wrong(flags, tmp_path):
    homes = tmp_path / "chief", tmp_path / "other"
    for status, output in run_workers(homes, flags, extra=([], ["--seed", 1])):
        assert status == 2 and "Worker 1 has seed 1, but the chief has 0" in output, output
    (homes[0] / "taken" / "model").mkdir(parents=True)
    for status, output in run_workers(homes, [*flags, "--output", "taken"]):
        assert status == 2 and "taken is not empty" in output, output


def cluster(jobs, job="worker", index=0):
    return json.dumps({"cluster": jobs, "task": {"type": job, "index": index}})


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("", "is not set"),
        ("{'cluster': 1}", "is not JSON"),
        ("[]", 'needs a "cluster"'),
        (cluster({"worker": WORKERS}, index="0"), 'needs a "cluster"'),
        (cluster({"worker": WORKERS}, index=2), "makes this worker 2"),
        (cluster({"worker": WORKERS}, "chief"), "makes this chief 0"),
        (cluster({"worker": ["127.0.0.1"]}), "needs a list of HOST:PORT"),
        (cluster({"worker": WORKERS[:1] * 2}), "names two chiefs, or one address twice"),
        (cluster({"worker": WORKERS[:1], "ps": WORKERS[1:]}), "has the job 'ps'"),
    ],
)
def test_a_broken_tf_config_is_one_line(config, message, monkeypatch, capsys):
    monkeypatch.setenv("TF_CONFIG", config)
    monkeypatch.setattr(strategies, "_official_strategy", lambda *_: pytest.fail("it joined"))
    assert run_command(lambda: run.main(["--dataset", "sample", "--strategy", "multi-worker"])) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f"TF_CONFIG {message}" in line and "Set it like this" in line


def test_a_named_chief_comes_first(monkeypatch):
    monkeypatch.setenv("TF_CONFIG", cluster({"worker": WORKERS[:1], "chief": WORKERS[1:]}))
    assert read_cluster() == (WORKERS[::-1], 1)


@pytest.fixture
def hardware(monkeypatch):
    """Pretend to have GPUs of some compute capabilities, or a TPU, and build no strategy."""
    monkeypatch.delenv("TF_CONFIG", raising=False)
    monkeypatch.setattr(strategies, "_official_strategy", lambda name, **options: (name, options))
    details = tf.config.experimental, "get_device_details"
    monkeypatch.setattr(*details, lambda gpu: {"compute_capability": gpu})
    devices = {}
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: devices.get(kind, []))
    return devices


@pytest.mark.parametrize(
    ("devices", "strategy", "policy"),
    [
        ({}, None, "float32"),
        ({"GPU": [(7, 5)]}, None, "float32"),
        ({"GPU": [(8, 0)]}, None, "mixed_bfloat16"),
        ({"GPU": [(9, 0), (7, 0)]}, ("mirrored", {"num_gpus": 2}), "float32"),
        ({"TPU": ["v3"]}, ("tpu", {"tpu_address": "local"}), "mixed_bfloat16"),
    ],
)
def test_auto_follows_the_hardware(devices, strategy, policy, hardware):
    hardware |= devices
    assert strategies.open_strategy() == (strategy or tf.distribute.get_strategy())
    with strategies.using_precision():
        assert keras.layers.Dense(1).dtype_policy.name == policy
    assert keras.config.dtype_policy().name == "float32"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--strategy", "tpu"], "sees no TPU"),
        (["--devices", "2"], "sees 1 GPU(s)"),
        (["--strategy", "tpu", "--devices", "2"], "--devices is for --strategy mirrored"),
    ],
)
def test_missing_hardware_is_one_line(arguments, message, hardware, capsys):
    hardware["GPU"] = [(8, 0)]
    assert run_command(lambda: run.main(["--dataset", "sample", *arguments])) in (1, 2)
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_whole_step_compiles_under_xla_in_bfloat16(make_model):
    sentence = Example("Parsing remains hard.", label="problem", spans=(("problem", 0, 7),))
    fields = {"dropout": 0.0, "tag_weight": 0.5, "abstract_outputs": True}
    with strategies.using_precision("bfloat16"):
        model = make_model(**fields)
    assert model.network.encoder.compute_dtype == "bfloat16"
    trainer = Trainer(model, [Stream(PROBLEM_METHOD, ((sentence,),))], Settings(), xla=True)
    start = model.get_weights()
    batch = trainer.batcher.batch(PROBLEM_METHOD, trainer.steps[0].groups)
    wanted = TaskLoss(make_model(**fields).network, PROBLEM_METHOD, 3.0)(batch)

    # A TPU compiles the optimizer's update too.
    losses = tf.function(trainer.step_functions[PROBLEM_METHOD], jit_compile=True)(batch)

    assert {name: float(loss) for name, loss in losses.items()} == pytest.approx(
        {name: float(loss) for name, loss in wanted.items()}, rel=0.1
    )
    weights = model.get_weights()
    assert all(w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values())
    moved = {name.split("/")[0] for name in start if (weights[name] != start[name]).any()}
    assert moved == {"encoder", "label_head"}


def test_with_fixed_shapes_replicas_get_like_batches_of_their_own_sentences():
    lengths = {"START": 3, "END": 3, "short": 5, "long": 100}
    tokens = {t: Tokens(np.arange(n) + n, np.zeros((n, 2))) for t, n in lengths.items()}
    short = Example("short", label="method")
    step = Step(0, PROBLEM_METHOD, ((short,) * 9, (replace(short, text="long"),)))
    shares = Batcher(ModelConfig(), tokens, fixed_shapes=True).shares(step, 3)

    assert len({tuple(array.shape for array in share.values()) for share in shares}) == 1
    assert [(share["labels"] >= 0).sum() for share in shares] == [9, 1, 0]
    assert [share["counts"][0] for share in shares] == [10] * 3
    for share, text in zip(shares, ("short", "long"), strict=False):
        places = share["target"][0]
        assert share["token_ids"].ravel()[places[places >= 0]].tolist() == list(tokens[text].ids)


def test_the_optimizer_is_kerass_adam():
    gradients = np.random.default_rng(0).normal(size=(5, 7)).astype(np.float32)
    results = []
    for kind in (SummedAdam, keras.optimizers.Adam):
        variable, optimizer = keras.Variable(np.ones(7, np.float32)), kind(LinearSchedule(1, 2, 6))
        for gradient in gradients:
            optimizer.apply([tf.constant(gradient)], [variable])
        results.append(variable.numpy())
    np.testing.assert_allclose(*results, atol=1e-6)


@pytest.mark.parametrize(("seconds", "steps"), [(0, [1, 2, 3]), (10**6, [1, 3])])
def test_progress_into_a_file_is_plain_lines(seconds, steps, monkeypatch, capsys):
    monkeypatch.setattr("training.progress.LINE_SECONDS", seconds)

    def train():
        display = StepDisplay(0, 3, 1)
        for _ in range(3):
            display.advance(1, 0.5)
        display.close()
        return 0

    run_command(train)
    output = capsys.readouterr().err
    assert "\r" not in output
    for line, step in zip(output.splitlines(), steps, strict=True):
        assert line.startswith(f"Epoch 1/1, step {step}/3: loss 0.500")
