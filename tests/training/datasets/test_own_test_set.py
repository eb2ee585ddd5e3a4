import pytest

from sentex_tf.errors import InputError
from training.datasets import load_dataset, split_dataset


def folder_with(tmp_path, test_label):
    rows = "".join(f"Sentence {number}.,method\n" for number in range(300))
    (tmp_path / "train.csv").write_text(f"text,label\n{rows}")
    (tmp_path / "test.csv").write_text(f"text,label\nAnother one.,{test_label}\n")
    return str(tmp_path)


def test_a_training_file_without_document_ids_is_cut_for_validation(tmp_path):
    split = split_dataset(load_dataset(folder_with(tmp_path, "problem")))
    parts = (split.train, split.validation, split.test)
    assert [sum(len(d.sentences) for d in part) for part in parts] == [270, 30, 1]


def test_a_test_file_without_labels_is_refused_before_training(tmp_path):
    with pytest.raises(InputError, match="no label"):
        split_dataset(load_dataset(folder_with(tmp_path, "")))
