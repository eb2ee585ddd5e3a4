"""The real datasets, against the counts that their papers give."""

from collections import Counter

import pytest

from training.datasets import annotator_labels, drop_overlap, files, fingerprints, split_dataset


def sentences(documents):
    return [sentence for document in documents for sentence in document.sentences]


def test_abstract_is_close_to_the_papers_set(public):
    documents = public("abstract").documents
    assert len(documents) == 303
    counts = Counter(sentence.label for sentence in sentences(documents))
    assert counts == {"both": 560, "method": 396, "problem": 262, "neither": 219}


def test_fulltext_has_sections_instead_of_headings(public):
    dataset = public("fulltext")
    assert dataset.full_text and dataset.has_phrases
    assert (len(dataset.documents), len(sentences(dataset.documents))) == (74, 18792)
    for sentence in sentences(dataset.documents):
        assert not sentence.text.startswith(("section:", "subsection:"))
        assert "[reference]" not in sentence.text


@pytest.mark.parametrize("name", ["sample", "abstract", "fulltext"])
def test_offsets_slice_the_text(public, name):
    for document in public(name).documents:
        for sentence in document.sentences:
            assert document.text[sentence.start : sentence.end] == sentence.text
            assert all(sentence.text[p.start : p.end] == p.text != "" for p in sentence.phrases)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("cs-ni", [110, 1224, 40, 460]),
        ("cs-tlt", [110, 928, 40, 326]),
        ("cs-tpami", [110, 901, 40, 326]),
        ("cs-combined", [330, 3053, 120, 1112]),
    ],
)
def test_cs_counts_match_table_2(public, name, counts):
    dataset = public(name)
    parts = (dataset.documents, dataset.test)
    assert [n for part in parts for n in (len(part), len(sentences(part)))] == counts
    assert all(sentence.discourse for part in parts for sentence in sentences(part))


def test_unlabelled_abstracts_are_in_no_labelled_set(public):
    documents = public("cs-unlabelled").documents
    labelled = public("cs-ni").documents + public("cs-ni").test
    assert len(documents) > 100
    assert not any(sentence.discourse for sentence in sentences(documents))
    assert drop_overlap(documents, labelled) == documents


@pytest.mark.parametrize(("name", "kappa"), [("cs-tlt", 0.915), ("cs-tpami", 0.874)])
def test_annotators_agree(public, name, kappa):
    first, second = annotator_labels(name)
    agreed = sum(a == b for a, b in zip(first, second, strict=True)) / len(first)
    chance = sum(first.count(label) * second.count(label) for label in set(first)) / len(first) ** 2
    assert (agreed - chance) / (1 - chance) == pytest.approx(kappa, abs=0.001)


def test_samd_keeps_its_repeats_out_of_training(public):
    dataset = public("samd")
    assert (len(dataset.documents), len(sentences(dataset.documents))) == (2804, 18539)
    split = split_dataset(dataset)
    assert not {d.text for d in split.test if fingerprints(d)} & {d.text for d in split.train}


def test_csabstruct_keeps_its_own_splits(public):
    dataset = public("csabstruct")
    assert [len(p) for p in (dataset.documents, dataset.validation, dataset.test)] == [
        1668,
        295,
        226,
    ]


def test_pubmedqa_ends_with_its_conclusions(public):
    documents = public("pubmedqa", True).documents
    assert len(documents) == 1000
    assert {document.sentences[-1].discourse for document in documents} == {"conclusion"}


def test_a_file_is_found_by_the_end_of_its_name(public):
    assert len(files.fetch("FES_problem").read_text(encoding="utf-8").splitlines()) >= 288
