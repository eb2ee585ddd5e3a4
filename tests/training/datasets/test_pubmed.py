import gzip

import pytest

from sentex_tf.commands import run_command
from sentex_tf.errors import InputError
from training import pubmed
from training.datasets import load_dataset

PARTS = """
<AbstractText Label="WHY" NlmCategory="OBJECTIVE">To count <i>Strix</i> owls.</AbstractText>
<AbstractText Label="DESIGN" NlmCategory="UNASSIGNED">We listened. We waited.</AbstractText>
<AbstractText Label="FINDINGS" NlmCategory="CONCLUSIONS">Owls abound.</AbstractText>
<AbstractText Label="FUNDING">A bird trust.</AbstractText>
"""


def article(pmid, parts=PARTS, kind="Journal Article"):
    return f"""<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>
    <ArticleTitle>Owls</ArticleTitle><Abstract>{parts}</Abstract>
    <PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList>
    </Article></MedlineCitation></PubmedArticle>"""


def xml(*articles):
    return f'<?xml version="1.0"?><PubmedArticleSet>{"".join(articles)}</PubmedArticleSet>'.encode()


PLAIN = article(3, "<AbstractText>No headings here.</AbstractText>")
XML = xml(article(1), article(2, kind="Randomized Controlled Trial"), PLAIN)
FIVE = ["objective", "method", "method", "conclusion", None]
THREE = ["background", "technique", "technique", "observation", None]


def labels(dataset):
    return [[s.discourse for s in document.sentences] for document in dataset.documents]


def run(*arguments):
    return run_command(lambda: pubmed.main([str(argument) for argument in arguments]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_xml_is_a_dataset(load, pack):
    assert labels(load(pack(XML))) == [THREE, THREE]
    assert labels(load(pack(XML), five_labels=True)) == [FIVE, FIVE]


def test_other_xml_is_refused(load):
    with pytest.raises(InputError, match="no structured PubMed abstract"):
        load("<html><p>Hello</p></html>")


def test_the_command_writes_a_set_for_three_labels_or_five(tmp_path, capsys):
    (tmp_path / "a.xml").write_bytes(XML)
    (tmp_path / "b.xml.gz").write_bytes(gzip.compress(xml(article(1))))
    output = tmp_path / "set.jsonl"
    assert run(tmp_path, "-o", output, "--no-trials") == 0
    assert "1 trials, 1 not structured, 1 repeated" in capsys.readouterr().err
    assert labels(load_dataset(str(output))) == [THREE]
    assert labels(load_dataset(str(output), five_labels=True)) == [FIVE]


@pytest.mark.parametrize("content", [XML[:-60], xml(PLAIN)], ids=["cut short", "unstructured"])
def test_a_failed_run_keeps_the_old_output(tmp_path, capsys, content):
    (tmp_path / "a.xml").write_bytes(content)
    output = tmp_path / "set.jsonl"
    output.write_text("old")
    assert run(tmp_path / "a.xml", "-o", output) == 1
    assert "a.xml" in capsys.readouterr().err
    assert output.read_text() == "old"


def test_an_input_is_not_overwritten(tmp_path):
    (tmp_path / "a.xml").write_bytes(XML)
    assert run(tmp_path / "a.xml", "-o", tmp_path / "a.xml") == 2
