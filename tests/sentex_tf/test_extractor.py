import itertools
import threading

import pytest

from sentex_tf import Extractor, InputError, UsageError, engines, readers
from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.batch import pipeline
from tests.sentex_tf.command import SAMPLE_PDF, write_records
from tests.sentex_tf.fake_engine import ABSTRACT_TEXT, FakeEngine


@pytest.fixture
def engine():
    return FakeEngine()


@pytest.fixture
def extractor(engine):
    return Extractor(engine=engine)


def test_a_pdf_gives_one_labelled_document_whose_offsets_slice_back(extractor):
    (document,) = extractor.extract(SAMPLE_PDF)

    assert document.digest.method
    for sentence in document.sentences:
        assert sentence.label and sentence.boxes
        assert document.text[sentence.start : sentence.end] == sentence.text


def test_running_text_is_split_and_labelled(extractor):
    document = extractor.extract_text(ABSTRACT_TEXT)

    assert [s.label for s in document.sentences] == ["problem", "both", "method", "neither"]


@pytest.mark.parametrize(("abstract", "discourse"), [(False, None), (True, "observation")])
def test_given_sentences_get_discourse_only_as_an_abstract(extractor, abstract, discourse):
    document = extractor.extract_sentences(["Errors fall."], abstract=abstract)

    assert document.sentences[0].discourse == discourse


def test_given_sentences_are_not_split_and_phrases_refer_to_the_original_text(extractor):
    given = ["Wait. As in (Example et al., 2020), a small tagger helps.", "Good"]
    document = extractor.extract_sentences(given)

    assert [sentence.text for sentence in document.sentences] == given
    (phrase,) = document.sentences[0].phrases
    assert given[0][phrase.start : phrase.end] == phrase.text == "small tagger"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: e.extract_sentences("One string."), "call extract_text"),
        (lambda e: e.extract_sentences(["Fine.", " "]), r"sentences\[1\]"),
        (lambda e: e.extract_text(["A list."]), "call extract_sentences"),
        (lambda e: Extractor(top=0), "at least 1"),
        (lambda e: Extractor("other", engine=FakeEngine()), "already holds"),
    ],
)
def test_a_wrong_call_says_what_to_do(extractor, call, message):
    with pytest.raises(UsageError, match=message):
        call(extractor)


def test_the_model_loads_once_and_only_for_a_sentence(monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(engines, "open_engine", lambda *a, **k: opened.append(a) or FakeEngine())
    extractor = Extractor()

    assert extractor.extract_text(" ").sentences == extractor.extract_sentences([]).sentences == ()
    with pytest.raises(InputError, match="no such file"):
        list(extractor.extract(tmp_path / "absent.pdf"))
    assert opened == []
    extractor.extract_text("One.")
    extractor.extract_text("Two.")
    assert len(opened) == 1


def test_a_bad_file_among_good_ones_is_logged_or_handed_over(extractor, tmp_path, caplog):
    inputs = [
        tmp_path / "absent.pdf",
        write_records(tmp_path / "a.jsonl", {"id": "a"}, {"id": "a"}),
    ]
    errors = []

    assert [document.id for document in extractor.extract(inputs)] == ["a", "a-2"]
    assert len(list(extractor.extract(inputs, on_error=errors.append))) == 2
    assert caplog.messages == [str(error) for error in errors]
    assert "absent.pdf" in caplog.text


def test_batches_fill_across_files_and_results_keep_their_order(extractor, engine, tmp_path):
    for file in range(3):
        write_records(tmp_path / f"{file}.jsonl", *({"id": f"{file}.{n}"} for n in range(100)))
    ids = [document.id for document in extractor.extract(tmp_path)]

    assert ids == [f"{file}.{n}" for file in range(3) for n in range(100)]
    assert engine.calls == [1000, 200]


def test_reading_runs_ahead_of_the_model_but_not_far_and_stops_with_it(monkeypatch, tmp_path):
    ahead, closed, count = threading.Event(), threading.Event(), itertools.count(1)

    def endless(path, options):
        try:
            while True:
                if next(count) == 30:
                    ahead.set()
                yield assemble("a", [Paragraph("One sentence.")])
        finally:
            closed.set()

    class Waiting(FakeEngine):
        def predict(self, rows, attention=False):
            assert ahead.wait(30)
            return super().predict(rows, attention)

    monkeypatch.setattr(pipeline, "BATCH_SENTENCES", 10)
    monkeypatch.setattr(readers, "read", endless)
    documents = Extractor(engine=Waiting()).extract(write_records(tmp_path / "a.jsonl"))
    next(documents)
    documents.close()

    assert closed.wait(30)
    assert next(count) <= 41
