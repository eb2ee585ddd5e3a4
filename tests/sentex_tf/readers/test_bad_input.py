"""Limits, confinement to the input, and damage of every kind."""

import gzip
import random
import tarfile

import pytest

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from sentex_tf.readers import Failure
from tests.sentex_tf.readers.inputs import (
    EXAMPLES,
    example,
    example_rows,
    example_word_document,
    read_content,
    tarred,
    workbook,
    zipped,
)

SAMPLES = {
    **{path.name: path.read_bytes() for path in sorted(EXAMPLES.glob("[pr]*"))},
    "paper.docx": example_word_document(),
    "paper.tar": tarred({"main.tex": example("paper.tex")})[:2048],
    "paper.zip": zipped({"main.tex": example("paper.tex")}),
    "records.ris.gz": gzip.compress(example("records.ris").encode(), mtime=0),
    "records.xlsx": workbook(example_rows()),
}
PRIVATE = "Private words."


def damage(content, rng):
    start, end = sorted(rng.randrange(len(content)) for _ in range(2))
    symbols = bytes(rng.choices(b'{}[]<>"\\$%&,\n\t 1', k=3))
    return rng.choice(
        [
            content[:end],
            content[:start] + content[end:],
            content[:end] + content[start:],
            content[:start] + symbols + content[start + 3 :],
            content[:start] + rng.randbytes(2) + content[start + 2 :],
        ]
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_one_line_error_or_sound_offsets(tmp_path, name):
    rng = random.Random(name)
    for _ in range(40):
        try:
            results = read_content(tmp_path, damage(SAMPLES[name], rng), name)
        except InputError as error:
            results = [Failure(name, str(error))]
        assert results
        for result in results:
            if isinstance(result, Failure):
                assert name in result.message and "\n" not in result.message
            elif isinstance(result, Document):
                assert result.sentences
                assert all(result.text[s.start : s.end] == s.text for s in result.sentences)


# Plain text, Markdown and MEDLINE have no closing mark whose absence could be noticed.
@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"paper.txt", "paper.md", "records.nbib"}))
def test_a_cut_is_reported(tmp_path, name):
    content = SAMPLES[name]
    cut = content.find(b"U-Net") if b"U-Net" in content else len(content) // 2
    try:
        results = read_content(tmp_path, content[:cut], name)
    except InputError:
        return
    assert isinstance(results[-1], Failure)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_scrambled_file_is_refused(tmp_path, name):
    with pytest.raises(InputError):
        read_content(tmp_path, random.Random(name).randbytes(2000), name)


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("records*")))
def test_the_limit_is_on_a_record_not_on_its_file(tmp_path, name):
    assert len(read_content(tmp_path, example(name), max_file_mb=1e-4, max_record_mb=0.002)) == 3
    long = example(name).replace("Flood maps age", "Flood maps age" + " more" * 40_000)
    with pytest.raises(InputError, match=r"0\.05 MB.*--max-record-mb"):
        read_content(tmp_path, long, max_record_mb=0.05)


@pytest.mark.parametrize("name", [*(path.name for path in EXAMPLES.glob("paper*")), "paper.docx"])
def test_the_limit_on_a_paper(tmp_path, name):
    with pytest.raises(InputError, match="--max-file-mb"):
        read_content(tmp_path, SAMPLES[name], max_file_mb=1e-4)


def test_archives_are_refused_by_their_stated_size(tmp_path):
    member = tarfile.TarInfo("data.bin")
    member.size = 600_000_000
    with pytest.raises(InputError, match=r"500 MB.*--max-unpacked-mb"):
        read_content(tmp_path, gzip.compress(member.tobuf()))
    with pytest.raises(InputError, match="--max-unpacked-mb"):
        read_content(tmp_path, zipped({"word/document.xml": " " * 20_000}), max_unpacked_mb=0.01)


@pytest.fixture
def project(tmp_path):
    """An empty folder, beside a file that nothing in it may read."""
    (tmp_path / "private.tex").write_text(PRIVATE)
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def including(name):
    return example("paper.tex").replace("We train", f"\\input{{{name}}}")


def test_xml_entities_stay_inside_the_file(project):
    (project.parent / "private.dtd").write_text(f'<!ENTITY other "{PRIVATE}">')
    content = (
        f'<!DOCTYPE article SYSTEM "{project.parent}/private.dtd" '
        f'[<!ENTITY leak SYSTEM "{project.parent}/private.tex">]>'
        "<article><body><p>We use &alpha; &leak; &other;</p></body></article>"
    )
    assert read_content(project, content)[0].text == "We use α &leak; &other;"


@pytest.mark.parametrize("name", ["../private", "{parent}/private.tex", "link", "folder/private"])
def test_includes_stay_inside_the_project(project, name):
    (project / "link.tex").symlink_to(project.parent / "private.tex")
    (project / "folder").symlink_to(project.parent)
    with pytest.raises(InputError, match="outside the paper's folder"):
        read_content(project, including(name.format(parent=project.parent)))


def test_archive_members_stay_inside_the_archive(project):
    files = {"main.tex": including("link"), "../written.tex": "Out."}
    links = [("link.tex", str(project.parent / "private.tex"))]
    (paper,) = read_content(project, tarred(files, links))
    assert PRIVATE not in paper.text and paper.warnings
    assert not (project.parent / "written.tex").exists()
    with pytest.raises(InputError, match="outside"):
        read_content(project, tarred({"main.tex": including("../private")}))


def test_endless_latex_is_refused(project):
    with pytest.raises(InputError, match="without end"):
        read_content(project, including("main"), "main.tex")
    names = "abcdefghij"
    macros = "".join(
        f"\\def\\m{a}{{{f'{chr(92)}m{b}' * 9}}}"
        for a, b in zip(names, names[1:] + "z", strict=True)
    )
    with pytest.raises(InputError, match="never ends"):
        read_content(project, example("paper.tex").replace("We train", macros + "\\ma "))


@pytest.mark.parametrize(
    "content",
    [
        '{"a":' * 5000,
        "<article><body>" + "<sec>" * 1500 + "</sec>" * 1500 + "</body></article>",
        example("paper.tex").replace("We train", "{" * 3000),
    ],
    ids=["JSON", "XML", "LaTeX"],
)
def test_deep_nesting_is_no_traceback(tmp_path, content):
    try:
        assert isinstance(read_content(tmp_path, content)[0], Failure)
    except InputError as error:
        assert "deep" in str(error)
