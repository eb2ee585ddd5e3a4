from contextlib import closing

import pytest

from sentex_tf import Document
from sentex_tf.batch.identity import Register

LONG = "Mapping floods with radar at night"


def entered(*documents):
    with closing(Register()) as register:
        return [register.enter(document) for document in documents]


def test_an_id_never_meets_one_that_was_made_up_or_given():
    ids = ["a", "a-2", "a", "a-3", "a", "\udcff", "\udcff"]
    documents = entered(*(Document(id, "", ()) for id in ids))

    assert [d.id for d in documents] == ["a", "a-2", "a-3", "a-3-2", "a-4", "\udcff", "\udcff-2"]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({"doi": "10.1/AB"}, {"doi": "https://doi.org/10.1/ab"}, True),
        ({"title": "Naïve ﬂood-maps."}, {"title": "NAIVE FLOOD MAPS"}, True),
        ({"title": "洪水地图"}, {"title": "洪水地图"}, True),
        ({"title": LONG, "doi": "10.1/preprint"}, {"title": LONG, "doi": "10.1/final"}, True),
        ({"title": "Editorial", "doi": "10.1/a"}, {"title": "Editorial", "doi": "10.1/b"}, False),
        ({"title": "Floods, part 1"}, {"title": "Floods, part 2"}, False),
        ({"title": "?", "doi": "n/a"}, {"title": "-", "doi": "n/a"}, False),
        ({}, {}, False),
    ],
)
def test_a_paper_is_known_by_its_doi_or_title(first, second, same):
    one, other = entered(Document("a", "", (), **first), Document("b", "", (), **second))

    assert (one.duplicate_of, other.duplicate_of) == (None, "a" if same else None)


def test_every_copy_points_at_the_first():
    documents = entered(
        Document("a", "", (), title=LONG),
        Document("b", "", (), title=LONG, doi="10.1/x"),
        Document("c", "", (), doi="10.1/x"),
    )

    assert [document.duplicate_of for document in documents] == [None, "a", "a"]
