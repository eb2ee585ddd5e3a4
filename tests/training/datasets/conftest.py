from functools import cache

import pytest

from training.datasets import files, load_dataset

_load_once = cache(load_dataset)


@pytest.fixture
def public():
    """Loads a public dataset from the mirror, never from the network."""
    if files.mirror() is None:
        pytest.skip("no copy of the public datasets: set SENTEX_DATA_MIRROR or link data/mirror")
    return _load_once


@pytest.fixture
def load(tmp_path):
    """Writes a file and loads it as a user's dataset."""

    def write_and_load(content, name="mine.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_dataset(str(path), **options)

    return write_and_load
