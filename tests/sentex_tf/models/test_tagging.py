import numpy as np
import pytest

from sentex_tf.models.config import TAGS
from sentex_tf.models.tagging import spans_to_tags, tags_to_spans

TEXT = "Use graph-based parsers for tagging."
PIECES = [(0, 3), (4, 9), (9, 10), (10, 15), (16, 19), (19, 23), (24, 27), (28, 35), (35, 36)]
OFFSETS = np.array([(0, 0), *PIECES, (0, 0)])


def test_spans_survive_the_round_trip():
    spans = (("method", 4, 23), ("problem", 28, 35))
    tags = spans_to_tags(spans, OFFSETS)
    assert tags.tolist() == [-1, 0, 3, 4, 4, 4, 4, 0, 1, 0, -1]
    assert tags_to_spans(TEXT, tags, OFFSETS) == spans


@pytest.mark.parametrize(
    ("tags", "phrases"),
    [
        ("O O O O B-method O O O O", ["parsers"]),
        ("O O O O O B-method O O O", []),
        ("O B-method I-method B-method O O O O O", ["graph-based"]),
        ("O O O O O O O I-problem I-problem", ["tagging"]),
        ("O O O B-method I-method I-method I-method O O", ["graph-based parsers"]),
        ("O B-method O O B-method O B-problem O O", ["graph-based", "parsers"]),
    ],
)
def test_phrases_are_whole_words_without_stray_punctuation(tags, phrases):
    indexes = np.array([0, *map(TAGS.index, tags.split()), 0])
    assert [TEXT[start:end] for _, start, end in tags_to_spans(TEXT, indexes, OFFSETS)] == phrases
