import json
import re
from pathlib import Path

import pytest

from sentex_tf import Box, InputError, Phrase
from sentex_tf.records import from_record, to_record


@pytest.fixture
def record():
    return json.loads((Path(__file__).parent / "data/record-v1.jsonl").read_text("utf-8"))


def test_a_stored_record_of_version_1_is_read_and_written_unchanged(record):
    document = from_record(record)

    assert document.sentences[0].phrases == (Phrase("method", "prune the parser", 3, 19),)
    assert document.sentences[0].boxes == (Box(1, 72.0, 301.5, 290.2, 312.4),)
    assert document.digest.aim == (0,)
    assert to_record(document) == record


def test_only_id_text_and_sentences_are_needed_and_unknown_fields_are_ignored():
    sentence = {"text": "Hi.", "start": 0, "end": 3, "note": "mine"}
    document = from_record({"id": "a", "text": "Hi.", "sentences": [sentence]})

    assert document.sentences[0].label is None
    assert to_record(document)["digest"] == {"problem": [], "aim": [], "method": [], "finding": []}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2, "sentences": 0}, "format_version 2, and this sentex reads up to 1"),
        ({"text": None}, "text is missing"),
        ({"year": "2024"}, "year must be a whole number"),
        ({"authors": [3]}, "authors[0] must be a string"),
        ({"digest": {"aim": [2]}}, "digest.aim must point into the 2 sentences"),
    ],
)
def test_a_faulty_document_field_is_named(record, change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_record(record | change)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "Method"}, "label must be one of problem, method, both, neither"),
        ({"end": 30}, "text is not characters 0 to 30"),
        ({"start": False}, "start must be a whole number"),
        ({"scores": {"problem": float("nan")}}, "scores.problem must be a number"),
        ({"phrases": [{"kind": "method", "text": "x", "start": 0, "end": 1}]}, "phrases[0].text"),
        ({"attention": [[1, 2]]}, "attention must hold"),
    ],
)
def test_a_faulty_sentence_field_is_named(record, change, message):
    record["sentences"][0] |= change
    with pytest.raises(InputError, match=re.escape(f"sentences[0].{message}")):
        from_record(record)


def test_a_list_is_not_a_record():
    with pytest.raises(InputError, match="JSON object"):
        from_record([])
