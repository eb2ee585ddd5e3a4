import pytest

from sentex_tf.errors import UsageError
from sentex_tf.models.folder import find_model, read_info
from training import ship
from training.datasets import files, load_dataset, split_dataset
from training.describe import count_seen
from training.recipe import Recipe
from training.run_folder import write_config

pytestmark = pytest.mark.skipif(
    files.mirror() is None, reason="no copy of the public datasets: link data/mirror"
)


@pytest.mark.parametrize("name", ["fulltext", "samd", "pubmedqa", "cs-combined", "csabstruct"])
def test_the_shipped_model_never_trained_on_a_test_set(name):
    card = read_info(find_model()).card
    split = split_dataset(load_dataset(name))
    assert count_seen(card, split.test) == 0
    if name != "csabstruct":
        assert count_seen(card, split.train) > 0.9 * len(split.train)


def test_a_trials_models_are_not_taken_for_the_real_ones(tmp_path):
    write_config(tmp_path, Recipe(tmp_path, max_documents=5).description)
    with pytest.raises(UsageError, match="max_documents 5"):
        ship.main(["--output", str(tmp_path)])
