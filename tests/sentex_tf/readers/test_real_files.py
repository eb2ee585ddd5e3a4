"""The collected papers and exports, which are not part of the repository."""

import csv
import re

import pytest

from sentex_tf.document import Document
from sentex_tf.readers import Failure, read
from tests.sentex_tf.readers.inputs import ROOT

PAPERS = ROOT.parent / "shared" / "papers"
pytestmark = pytest.mark.skipif(not PAPERS.is_dir(), reason="../shared/papers is absent")


def test_each_export_yields_its_number_of_records():
    with (PAPERS / "SOURCES.tsv").open(encoding="utf-8") as stream:
        exports = [row for row in csv.DictReader(stream, delimiter="\t") if row["records"]]
    assert exports
    for row in exports:
        results = list(read(PAPERS / row["file"]))
        documents = [result for result in results if isinstance(result, Document)]
        assert not any(isinstance(result, Failure) for result in results), row["file"]
        assert len(results) == int(row["records"]), row["file"]
        assert len(documents) == int(row["records_with_abstract"]), row["file"]
        abstracts = " ".join(s.text for d in documents for s in d.sentences if s.in_abstract)
        assert not re.search(r"©|\(C\) \d|rights reserved", abstracts), row["file"]


@pytest.mark.parametrize(
    "pattern", ["jats/*", "tei/*", "markdown/*", "latex/*.tex", "latex/*/main.tex"]
)
def test_whole_papers_have_a_title_an_abstract_and_a_clean_body(pattern):
    for path in PAPERS.glob(pattern):
        (paper,) = read(path)
        assert paper.title and not paper.warnings, path.name
        assert 4 < sum(sentence.in_abstract for sentence in paper.sentences) < 20, path.name
        assert len(paper.sentences) > 100, path.name
        assert not re.search(r"\\[a-z]{3}|documentclass", paper.text), path.name
