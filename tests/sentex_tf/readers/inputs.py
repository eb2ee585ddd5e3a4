"""Builds inputs for the readers' tests, and shortens their results."""

import csv
import io
import tarfile
import zipfile
from pathlib import Path

import openpyxl

from sentex_tf.document import Document
from sentex_tf.readers import ReadOptions, read

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "data" / "examples"


def example(name):
    return (EXAMPLES / name).read_text(encoding="utf-8")


def read_content(folder, content, name="input.txt", **options):
    """The default name says nothing, so the format must be found from the content."""
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read(path, ReadOptions(**options)))


def texts(document):
    return [sentence.text for sentence in document.sentences]


def placed(document):
    return [(" > ".join(sentence.section), sentence.text) for sentence in document.sentences]


def summary(results):
    return [
        (r.title, r.doi, r.year, r.authors, placed(r)) if isinstance(r, Document) else r.title
        for r in results
    ]


def example_rows():
    return list(csv.reader(io.StringIO(example("records.csv"))))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return buffer.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def word_run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def word_paragraph(content, style="Normal"):
    runs = content if content.startswith("<") else word_run(content)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def word_document(*body):
    """Its style ids are German, as only the styles' names are the same in every language."""
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    names = {"Titel": "Title", "Kopf1": "heading 1", "Kopf2": "heading 2", "Bild": "caption"}
    styles = "".join(
        f'<w:style w:styleId="{id}"><w:name w:val="{name}"/></w:style>'
        for id, name in {**names, "Kurz": "Abstract"}.items()
    )
    document = f"<w:document {namespace}><w:body>{''.join(body)}</w:body></w:document>"
    return zipped(
        {
            "word/document.xml": document,
            "word/styles.xml": f"<w:styles {namespace}>{styles}</w:styles>",
        }
    )


def example_word_document():
    raised = '<w:vertAlign w:val="superscript"/>'
    return word_document(
        word_paragraph("Keeping flood maps current", "Titel"),
        word_paragraph("A. Author, Example University"),
        word_paragraph("Flood maps age quickly. We redraw them from radar.", "Kurz"),
        word_paragraph("Introduction", "Kopf1"),
        word_paragraph(
            word_run("Surveys are slow")
            + word_run("1,", raised)
            + word_run("2", raised)
            + word_run(". No method yet copes with ")
            + f"<w:del>{word_run('rain')}</w:del><w:ins>{word_run('cloud cover.')}</w:ins>"
        ),
        word_paragraph("A flooded valley.", "Bild"),
        f"<w:tbl><w:tr><w:tc>{word_paragraph('A cell.')}</w:tc></w:tr></w:tbl>",
        word_paragraph("Methods", "Kopf1"),
        word_paragraph(word_run("Model", "<w:b/>")),
        word_paragraph("We train a U-Net on Sentinel-1 images."),
        word_paragraph("References", "Kopf1"),
        word_paragraph("Author, A. (2020). Surveying floods."),
    )
