from dataclasses import replace

import pytest

from sentex_tf.document import LABELS, Sentence
from sentex_tf.errors import InputError, UsageError
from training.datasets import Dataset, drop_overlap, fingerprints, split_dataset
from training.datasets.build import build_document

STOCK = "The remainder of this paper is organised as follows, beginning with the related work."


def long_sentence(*numbers):
    word = " ".join("".join(chr(97 + int(digit)) for digit in str(n)) + "z" for n in numbers)
    return f"This sentence about {word} is long enough to tell its document from all of the others."


def document(id, texts, reviewed=()):
    return build_document(
        str(id),
        [
            Sentence(text, 0, 0, label="method", label_source="user" if n in reviewed else None)
            for n, text in enumerate(texts)
        ],
    )


def paper(number, length=4, reviewed=()):
    return document(number, [long_sentence(number, n) for n in range(length)], reviewed)


def dataset(documents, **splits):
    return Dataset("mine", "problem-method", LABELS, tuple(documents), **splits)


def ids(documents):
    return [int(each.id) for each in documents]


def test_folds_and_validation_go_by_position():
    split = split_dataset(dataset(map(paper, range(20))), fold=1)
    assert ids(split.test) == [1, 6, 11, 16]
    assert ids(split.validation) == [9, 19]
    assert sorted(ids(split.train + split.validation + split.test)) == list(range(20))


def test_the_sources_own_splits_win():
    own = dataset(map(paper, range(9)), test=(paper(20),), validation=(paper(30),))
    split = split_dataset(own, fold=3)
    assert (ids(split.train), ids(split.validation), ids(split.test)) == ([*range(9)], [30], [20])


def test_copies_of_test_documents_are_dropped():
    documents = [paper(n) for n in range(20)]
    documents[1], documents[9] = replace(documents[0], id="1"), replace(documents[5], id="9")
    split = split_dataset(dataset(documents))
    assert not {1, 9} & set(ids(split.train + split.validation))
    assert len(split.train + split.validation) == 14


def test_overlap_ignores_typography_and_citations():
    text = long_sentence(1)
    retyped = text.upper().replace(" IS ", " [12] I-S ")
    assert fingerprints(document(1, [text])) == fingerprints(document(2, [retyped])) != set()


def test_an_abstract_overlaps_with_its_paper_either_way():
    assert drop_overlap([paper(1, 200)], [paper(1, 2)]) == ()
    assert drop_overlap([paper(1, 2)], [paper(1, 200)]) == ()


def test_a_stock_phrase_is_no_overlap():
    first, second = (
        document(n, [STOCK, "We agree.", long_sentence(n, 1), long_sentence(n, 2)]) for n in (1, 2)
    )
    assert drop_overlap([first], [second]) == (first,)


def test_one_long_document_is_cut_into_blocks(caplog):
    whole = paper(1, 103)
    split = split_dataset(dataset([whole]))
    blocks = split.train + split.validation + split.test
    assert "blocks of consecutive sentences" in caplog.text
    assert len({block.id for block in blocks}) == len(blocks) == 20
    assert sorted(s.text for b in blocks for s in b.sentences) == sorted(
        s.text for s in whole.sentences
    )
    for block in blocks:
        assert block.text in whole.text
        assert all(block.text[s.start : s.end] == s.text for s in block.sentences)


def test_reviewed_sentences_reach_every_part():
    documents = [paper(n, 60, reviewed=range(40, 56) if n == 7 else ()) for n in range(12)]
    split = split_dataset(dataset(documents))
    for held_out in split.validation + split.test:
        assert any(sentence.label_source == "user" for sentence in held_out.sentences)
    assert {str(n) for n in range(12) if n != 7} < {each.id for each in split.train}


@pytest.mark.parametrize(
    ("documents", "message"),
    [([paper(1, 5)], "too small"), ([], "too small"), ([paper(1)] * 12, "repeat the test set")],
)
def test_too_little_data(documents, message):
    with pytest.raises(InputError, match=message):
        split_dataset(dataset(documents))


@pytest.mark.parametrize(("fold", "folds"), [(5, 5), (-1, 5), (0, 1)])
def test_impossible_folds(fold, folds):
    with pytest.raises(UsageError):
        split_dataset(dataset(map(paper, range(20))), fold, folds)
