import os
import re

import pytest

from tests.encoders import write_bert

# Tiny networks gain nothing from threads, whose waiting would slow the other worker.
for name in ("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SENTEX_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a one-layer BERT, 16 wide, that knows the starter corpus's words."""
    from training.datasets import load_dataset

    text = " ".join(document.text for document in load_dataset("sample").documents)
    words = sorted(set(re.findall("[a-z]+", text.lower())))
    return write_bert(tmp_path_factory.mktemp("encoder"), words)


@pytest.fixture(scope="session")
def make_model(tiny_encoder):
    """Build an untrained `Model` on the tiny encoder from `ModelConfig` fields."""

    def make(encoder=tiny_encoder, seed=0, **fields):
        import numpy as np

        from sentex_tf.models.config import ModelConfig
        from sentex_tf.models.encoder_files import find_encoder
        from sentex_tf.models.folder import ModelInfo
        from sentex_tf.models.model import Model

        config = ModelConfig(**{"lstm_units": 8, "adapter_rank": 2, **fields})
        model = Model.create(ModelInfo(config, find_encoder(encoder), name="tiny"))
        # Adapters and transitions start at zero, which would hide faults in them.
        random = np.random.default_rng(seed)
        shapes = {name: value.shape for name, value in model.get_weights().items()}
        model.set_weights({name: random.normal(0, 0.4, shape) for name, shape in shapes.items()})
        return model

    return make


@pytest.fixture(scope="session")
def tiny_model(make_model, tmp_path_factory):
    """The folder of an untrained model with every head, like the shipped one."""
    from sentex_tf.document import DISCOURSE_LABELS, ROLES

    folder = tmp_path_factory.mktemp("models") / "tiny"
    heads = {"discourse_labels": DISCOURSE_LABELS, "roles": ROLES}
    make_model(**heads, tag_weight=0.5, abstract_outputs=True).save(folder)
    return folder
