import pytest

from tests.sentex_tf.readers.pdf.typeset import Paper


@pytest.fixture
def paper(tmp_path):
    return Paper(tmp_path / "paper.pdf")
