from dataclasses import replace

import pytest

from training.datasets import load_dataset
from training.sampling import chosen_labels
from training.settings import preset_settings

SAMPLE = load_dataset("sample")


def reviewed(documents, count):
    """The first `count` documents as a user's, the rest as a model's."""
    return tuple(
        replace(d, sentences=tuple(replace(s, label_source=source) for s in d.sentences))
        for number, d in enumerate(documents)
        for source in ["user" if number < count else "model"]
    )


def sources(documents):
    return [s.label_source for d in documents for s in d.sentences if s.label]


def test_a_limit_takes_a_seeded_sample_and_leaves_the_rest_as_context():
    chosen = chosen_labels(SAMPLE.documents, 50, seed=0)
    whole = {d.id: d.text for d in SAMPLE.documents}

    assert len(sources(chosen)) == 50
    assert all(whole[d.id] == " ".join(s.text for s in d.sentences) for d in chosen)
    assert (
        chosen == chosen_labels(SAMPLE.documents, 50, 0) != chosen_labels(SAMPLE.documents, 50, 1)
    )
    assert chosen_labels(SAMPLE.documents, None, 0) == SAMPLE.documents


@pytest.mark.parametrize(("limit", "user", "model"), [(None, 11, 11), (15, 11, 4), (5, 5, 0)])
def test_reviewed_sentences_come_first_with_as_many_of_the_models(limit, user, model):
    found = sources(chosen_labels(reviewed(SAMPLE.documents, 2), limit, 0))
    assert (found.count("user"), found.count("model")) == (user, model)


def test_a_few_corrections_in_a_large_batch_get_the_epochs_of_a_small_dataset():
    large = replace(SAMPLE, documents=SAMPLE.documents * 30)
    corrected = replace(large, documents=reviewed(large.documents, 10))
    assert [preset_settings("cpu", d).epochs for d in (large, corrected)] == [1, 4]
