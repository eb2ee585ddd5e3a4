"""Chooses the reader by content. Each is imported when needed, so that starting stays quick."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.source import Source

_FORMATS_READ = "PDF, DOCX, XML, LaTeX, Markdown, text or a database export"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_XML_ROOT = re.compile(
    r"\s*+(?P<prolog>(?:(?><\?.*?\?>|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>)\s*+|(?><!--.*?-->)\s*+)*+)"
    r"<(?:[\w.-]+:)?(?P<root>[\w.-]+)",
    re.DOTALL | re.IGNORECASE,
)
_PUBMED_ROOT = re.compile(r"Pubmed(?:Book)?Article(?:Set)?|MedlineCitation(?:Set)?")
_JATS_SET_ROOT = re.compile(r"pmc-articleset|articles|article-set|OAI-PMH")
_JSON = re.compile(r'\s*+(?:\[\s*+(?:\{|\]\s*$|")|\{\s*+["\'}])')
_JSON_LINE = re.compile(r'^[ \t]*\{ ?".*\}[ \t]*$', re.MULTILINE)
_BIBTEX = re.compile(
    r"^[ \t]*@[A-Za-z][A-Za-z ]{1,30}[{(][^\n=]{0,200},\s*+[\w-]+\s*=", re.MULTILINE
)
_LATEX = re.compile(
    r"^[ \t]*\\(?:document(?:class|style)\b|begin\{(?:document|abstract)\}|(?:sub)?section\*?\{)",
    re.MULTILINE,
)
_CITATION_LIST = re.compile(r"\A\s*Scopus\s+EXPORT DATE|^PMID: \d+.*\n\s*\n2[.:] ", re.MULTILINE)
_MARKDOWN = re.compile(r"^#{1,6} +\S|\A---\n\w+:|^\*\*Abstract", re.MULTILINE)


def read_source(source: Source) -> Iterator[ReadResult]:
    magic = source.magic
    if b"%PDF-" in magic[:1024] and (
        magic.lstrip().startswith(b"%PDF-") or source.is_named(".pdf")
    ):
        return iter([_read_pdf(source)])
    if magic.startswith(b"PK\x03\x04") or magic[257:262] == b"ustar":
        from sentex_tf.readers.archive import read_tar, read_zip

        return read_zip(source) if magic.startswith(b"PK\x03\x04") else read_tar(source)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise source.error(
            "it is an old or password-protected Office file. Save it as .docx, .xlsx or CSV."
        )
    if magic.startswith((b"{\\rtf", b"%!PS")):
        raise source.error("RTF and PostScript are not read. Save it as PDF or .docx.")
    if not source.head.strip() and not source.text().strip():
        raise source.error("it is empty. Check the download or the export.")
    if len(_CONTROL.findall(source.head)) > len(source.head) / 100:
        raise source.error(
            f"it is damaged, or not a format that sentex reads. Pass {_FORMATS_READ}; "
            "for UTF-16 without a byte-order mark, add --encoding utf-16le."
        )
    return _read_xml(source) or _read_records(source) or _read_prose(source)


def _read_pdf(source: Source) -> Document:
    from sentex_tf.readers.pdf import read_pdf

    source.check_paper_size()
    if source.path:
        return read_pdf(source.path, source.options)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.pdf")
        with copy.open("wb") as stream:
            shutil.copyfileobj(source.stream, stream)
        try:
            document = read_pdf(copy, source.options)
        except InputError as error:
            raise InputError(str(error).replace(str(copy), source.name)) from error
    return replace(document, id=source.stem, source=source.name)


def _read_xml(source: Source) -> Iterator[ReadResult] | None:
    match = _XML_ROOT.match(source.head)
    root = match["root"] if match else ""
    if _PUBMED_ROOT.fullmatch(root):
        from sentex_tf.readers.pubmed import read_pubmed

        return read_pubmed(source)
    if root == "article" or _JATS_SET_ROOT.fullmatch(root):
        from sentex_tf.readers.jats import read_jats, read_jats_set

        return read_jats(source) if root == "article" else read_jats_set(source)
    if root in ("TEI", "teiCorpus"):
        from sentex_tf.readers.tei import read_tei

        return read_tei(source)
    if root.lower() in ("html", "head", "body"):
        raise source.error("it is a web page. Download the paper itself, as PDF or XML.")
    if source.head.lstrip().startswith(("<?xml", "<!DOCTYPE")) or source.is_named(".xml", ".nxml"):
        raise source.error(
            f"{f'XML with the root <{root}>' if root else 'this XML is damaged, or'} is not JATS, "
            "TEI or PubMed. Pass the PDF, or export as RIS or CSV."
        )
    return None


def _read_records(source: Source) -> Iterator[ReadResult] | None:
    from sentex_tf.readers.delimited import find_layout, read_delimited
    from sentex_tf.readers.json_files import read_json, read_json_lines
    from sentex_tf.readers.tagged import find_dialect, read_tagged

    head = source.head
    first, *rest = head.lstrip().split("\n", 3)[:3]
    if _JSON.match(head) or source.is_named(".json", ".jsonl", ".ndjson"):
        a_line_each = not first.startswith("[") and (
            not rest or first.rstrip().endswith("}") or any(map(_JSON_LINE.match, rest))
        )
        return read_json_lines(source) if a_line_each else read_json(source)
    # A paper may quote a BibTeX entry or a record, and is still a paper.
    if source.is_named(".md", ".tex") and (_MARKDOWN.search(head) or _LATEX.search(head)):
        return None
    if dialect := find_dialect(head):
        return read_tagged(source, dialect)
    if _is_bibtex(source):
        from sentex_tf.readers.bibtex import read_bibtex

        return read_bibtex(source)
    layout = find_layout(source)
    if layout:
        return read_delimited(source, layout)
    if _CITATION_LIST.search(head):
        raise source.error(
            "this export is laid out for people and has no fields. Export as RIS, CSV or "
            'in the format "PubMed".'
        )
    if source.is_named(".ris", ".bib", ".nbib", ".ciw", ".enw", ".xlsx", ".docx", ".pdf"):
        raise source.error("its content is not what its name says. Download or export it again.")
    return None


def _is_bibtex(source: Source) -> bool:
    """A paper may end with its own entry; a bibliography begins with entries or abbreviations."""
    entry = _BIBTEX.search(source.head)
    if source.is_named(".bib"):
        return bool(entry) or "@string" in source.head.lower()
    if not entry:
        return False
    before = source.head[: entry.start()].split("\n")
    return sum(len(line) for line in before if not line.startswith(("%", "@"))) < 1000


def _read_prose(source: Source) -> Iterator[ReadResult]:
    named_markdown = source.is_named(".md", ".markdown")
    if source.is_named(".tex", ".ltx") or (_LATEX.search(source.head) and not named_markdown):
        from sentex_tf.readers.latex.paper import read_latex

        return read_latex(source)
    if (named_markdown or _MARKDOWN.search(source.head)) and not source.options.sentence_per_line:
        from sentex_tf.readers.markdown import read_markdown

        return read_markdown(source)
    from sentex_tf.readers.plain_text import read_plain_text

    return read_plain_text(source)
