import pytest

from sentex_tf.document import DISCOURSE_LABELS, LABELS, ROLES


@pytest.fixture(scope="session")
def served_model(make_model, tmp_path_factory):
    """A model with every head, whose label order and temperatures an export must not overlook."""
    folder = tmp_path_factory.mktemp("served") / "model"
    heads = {"discourse_labels": DISCOURSE_LABELS, "roles": ROLES}
    own = {"abstract_outputs": True, "abstract_temperature": 0.6}
    make_model(labels=LABELS[::-1], temperature=1.7, tag_weight=0.3, **heads, **own).save(folder)
    return folder


@pytest.fixture(scope="session")
def local_engine(served_model):
    from sentex_tf.engines import open_engine

    return open_engine(served_model, "tensorflow")


@pytest.fixture(scope="session")
def exported(served_model, tmp_path_factory):
    """The folder of versions. Batches are small, so that a few rows make several."""
    pytest.importorskip("tensorflow_serving", reason="the serve extra is not installed")
    from serving.export import export

    return export(tmp_path_factory.mktemp("export"), served_model, batch_tokens=128).parent


@pytest.fixture(scope="session")
def server(exported):
    """A clean process, which runs the export in a graph session as the stock server does."""
    from tests.serving.helpers import ServerProcess

    with ServerProcess(exported) as running:
        yield running
