from dataclasses import replace

import pytest

from sentex_tf.errors import InputError
from training.baseline import tfidf_outcomes
from training.datasets import Split, load_dataset, split_dataset
from training.metrics import compute_metrics


@pytest.mark.parametrize("name", ["sample", "sample-discourse"])
def test_it_beats_the_commonest_label(name):
    dataset = load_dataset(name)
    outcomes = tfidf_outcomes(dataset, split_dataset(dataset))
    metrics = compute_metrics(outcomes, dataset.labels)
    commonest = max(scores["support"] for scores in metrics["labels"].values())
    assert metrics["accuracy"] > commonest / len(outcomes)
    assert all(sum(outcome["scores"].values()) == pytest.approx(1) for outcome in outcomes)


def test_only_reviewed_sentences_are_scored():
    dataset = load_dataset("sample")
    test, *train = dataset.documents[:5]
    first, *others = test.sentences
    test = replace(test, sentences=(replace(first, label_source="user"), *others))
    outcomes = tfidf_outcomes(dataset, Split(tuple(train), (), (test,)))
    assert [(o["document"], o["sentence"], o["gold"]) for o in outcomes] == [
        (test.id, 0, first.label)
    ]


def test_one_label_is_too_few():
    dataset = load_dataset("sample")
    train = replace(dataset.documents[0], sentences=dataset.documents[0].sentences[:1])
    with pytest.raises(InputError, match="fewer than two labels"):
        tfidf_outcomes(dataset, Split((train,), (), dataset.documents[1:2]))
