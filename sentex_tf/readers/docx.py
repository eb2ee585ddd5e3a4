"""Word documents, as they read with tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import groupby
from zipfile import ZipFile

from lxml import etree

from sentex_tf.document import ABSTRACT, Document
from sentex_tf.readers.cleaning import tidy
from sentex_tf.readers.marks import display_formula, settle_citations, superscript
from sentex_tf.readers.outline import Block, Heading, is_standard_heading, outline, split_title
from sentex_tf.readers.plain_text import looks_like_heading
from sentex_tf.readers.record import make_paper
from sentex_tf.readers.source import Source
from sentex_tf.readers.xml_stream import SAFE, Element, find, find_all, name_of

BODY = "word/document.xml"
_STYLES = "word/styles.xml"
_NOT_PROSE = re.compile(r"caption|bibliograph|^toc|author|affiliation|^date|subtitle|source code")
_SKIPPED = {"del", "moveFrom", "drawing", "pict", "object", "AlternateContent", "pPr"}
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def read_docx(source: Source, archive: ZipFile) -> Iterator[Document]:
    source.check_paper_size()
    parser = etree.XMLParser(**SAFE)
    try:
        root = etree.fromstring(archive.read(BODY), parser)
        has_styles = _STYLES in archive.namelist()
        styles = _styles(etree.fromstring(archive.read(_STYLES), parser)) if has_styles else {}
    except etree.XMLSyntaxError as error:
        raise source.error("the document is damaged. Save it again from Word.") from error
    title = None
    blocks: list[Block] = []
    in_abstract = False
    for paragraph in _paragraphs(root):
        runs = list(_runs(paragraph))
        text = _text(runs)
        style, level = styles.get(_value(paragraph, "pPr/pStyle") or "", ("", None))
        level = _outline_level(paragraph) or level
        if not text or _NOT_PROSE.search(style):
            continue
        if style == "title":
            title = title or text
        elif level or is_standard_heading(text) or _is_bold_heading(runs, text):
            blocks.append(Heading(text, level))
        else:
            # Templates mark the abstract by its style alone.
            if ("abstract" in style) != in_abstract and blocks[-1:] != [Heading(ABSTRACT)]:
                blocks.append(Heading("" if in_abstract else ABSTRACT))
            in_abstract = "abstract" in style
            blocks.append(text)
            continue
        in_abstract = False
    if title is None:
        title, blocks = split_title(blocks)
    yield make_paper(source, outline(blocks), title=title)


def _value(element: Element, path: str) -> str | None:
    """The `val` of a property; "" where it is there without one."""
    found = find(element, path)
    if found is None:
        return None
    return next((value for key, value in found.attrib.items() if key.endswith("}val")), "")


def _outline_level(element: Element) -> int | None:
    level = _value(element, "pPr/outlineLvl") or ""
    return int(level) + 1 if re.fullmatch("[0-8]", level) else None


def _styles(root: Element) -> dict[str, tuple[str, int | None]]:
    """Each style's name, which is English whatever Word's language, and its heading level."""
    styles = {}
    for style in find_all(root, "style"):
        id = next((value for key, value in style.attrib.items() if key.endswith("}styleId")), "")
        name = (_value(style, "name") or "").lower()
        heading = re.search(r"heading ?([1-9])", name)
        styles[id] = name, int(heading[1]) if heading else _outline_level(style)
    return styles


def _paragraphs(parent: Element) -> Iterator[Element]:
    for child in parent:
        if name_of(child) == "p":
            yield child
        elif name_of(child) != "tbl":
            yield from _paragraphs(child)


def _runs(parent: Element) -> Iterator[Element]:
    for child in parent:
        if name_of(child) in ("r", "oMathPara"):
            yield child
        elif name_of(child) not in _SKIPPED:
            yield from _runs(child)


def _run_text(run: Element) -> str:
    if name_of(run) == "oMathPara":
        return display_formula("".join(text.text or "" for text in run.iter("{*}t")))
    return "".join(
        (child.text or "") if name_of(child) == "t" else _CHARACTERS.get(name_of(child), "")
        for child in run
    )


def _text(runs: list[Element]) -> str:
    parts: list[str] = []
    for raised, group in groupby(runs, lambda run: _value(run, "rPr/vertAlign") == "superscript"):
        text = "".join(map(_run_text, group))
        parts.append(superscript("".join(parts[-1:]), text) if raised else text)
    return tidy(settle_citations("".join(parts)))


def _is_bold_heading(runs: list[Element], text: str) -> bool:
    return looks_like_heading(text, 25) and all(
        _value(run, "rPr/b") in ("", "1", "true") for run in runs if _run_text(run).strip()
    )
