import json
import shutil
from pathlib import Path

import pytest

from sentex_tf.engines import Row, open_engine
from sentex_tf.engines.tensorflow import tensorflow_engine
from sentex_tf.errors import ModelError, UsageError
from sentex_tf.models.folder import bundle, find_model, read_info
from sentex_tf.models.model import Model

DATA = Path(__file__).parent / "data"
ROWS = [Row("We propose a parser.", "Parsing is hard.", "", 0)]


@pytest.mark.parametrize("tuning", ["adapters", "full"])
def test_a_saved_model_gives_the_same_scores_without_its_encoders_folder(
    tuning, make_model, tiny_encoder, tmp_path
):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    model = make_model(encoder, tuning=tuning)
    (wanted,) = tensorflow_engine(model).predict(ROWS)
    model.save(tmp_path / "model")
    shutil.rmtree(encoder)

    (found,) = open_engine(tmp_path / "model", "tensorflow").predict(ROWS)

    assert found.scores == pytest.approx(wanted.scores, abs=1e-5)
    assert found.phrases == wanted.phrases
    files = [path for path in (tmp_path / "model").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors"}


@pytest.mark.parametrize("name", ["model-v1", "model-v2", "model-v3"])
def test_a_folder_of_each_format_still_gives_its_scores(name):
    wanted = json.loads((DATA / f"{name}.expected.json").read_text())
    (found,) = open_engine(DATA / name, "tensorflow").predict(ROWS)
    assert found.scores == pytest.approx(wanted["scores"], abs=1e-5)
    assert found.roles == pytest.approx(wanted["roles"], abs=1e-5)
    assert found.discourse == wanted["discourse"]


def change_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.update(format_version=99), "Upgrade sentex"),
        (lambda c: c.pop("model"), "damaged"),
        (lambda c: c["model"].update(architecture="os.system"), "not one of"),
        (lambda c: c["model"].update(lstm_units=9), "do not fit"),
        (lambda c: c["model"].update(phrases=False), "0 without phrases"),
        (lambda c: c["encoder"].update(included=False, hub_id="../other"), "not a hub id"),
    ],
)
def test_a_damaged_folder_is_refused_in_one_line(change, message, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    change_config(folder, change)
    with pytest.raises(ModelError, match=message):
        Model.load(folder)


def test_a_link_cannot_lead_out_of_the_folder(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "card.json").rename(tmp_path / "outside.json")
    (folder / "card.json").symlink_to(tmp_path / "outside.json")
    with pytest.raises(ModelError, match="leaves the model folder"):
        read_info(folder)


def test_an_unknown_name_lists_the_shipped_models():
    with pytest.raises(ModelError, match="sentex-mini"):
        find_model("nothing")


def test_a_bundle_holds_its_encoder_and_replaces_only_a_model(tmp_path):
    bundle(None, tmp_path / "offline")
    info = read_info(tmp_path / "offline")
    assert info.encoder.folder == tmp_path / "offline" / "encoder"
    assert (
        info.encoder.read_weights().keys() == read_info(find_model()).encoder.read_weights().keys()
    )
    with pytest.raises(UsageError, match="other files"):
        bundle(None, tmp_path)
