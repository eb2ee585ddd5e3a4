"""JATS, the XML of PubMed Central and most publishers."""

import re
from collections.abc import Iterator

from sentex_tf.assemble import Paragraph
from sentex_tf.readers.abstracts import abstract_paragraphs, section_name
from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.marks import citation, display_formula
from sentex_tf.readers.outline import heading_name, in_appendix, is_prose_section
from sentex_tf.readers.record import join_broken, make_paper, make_record
from sentex_tf.readers.source import Source
from sentex_tf.readers.xml_stream import (
    Element,
    find,
    find_all,
    iter_elements,
    math_text,
    name_of,
    raw_text,
    text_at,
    text_of,
)

_NOT_PROSE = re.compile(
    "(?:fig|table-wrap|fn|kwd)(?:-group)?|table|array|media|(?:inline-)?graphic|caption|label"
    "|supplementary-material|ref-list|glossary|ack|object-id|alt-text|code|preformat|sec-meta"
    "|chem-struct-wrap|permissions|boxed-text"
)
_BLOCKS = {"p", "list", "list-item", "disp-quote", "def-item", "term", "def", "break", "title"}
_SECTIONS = {"sec", "app"}
_TEX_BODY = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.DOTALL)


def read_jats(source: Source) -> Iterator[ReadResult]:
    """One article."""
    source.check_paper_size()
    for article in iter_elements(source, "article", records=False):
        yield make_paper(source, _paragraphs(article), **_metadata(article))


def read_jats_set(source: Source) -> Iterator[ReadResult]:
    """Any number of articles in a wrapper, as efetch and OAI give them."""
    for number, article in enumerate(iter_elements(source, "article"), 1):
        id = text_at(article, "front/article-meta/article-id") or f"{source.stem}-{number}"
        yield make_record(source, id, join_broken(_paragraphs(article)), **_metadata(article))


def _metadata(article: Element) -> dict:
    meta = "front/article-meta"
    contributors = find_all(article, f"{meta}/contrib-group/contrib")
    authors = [
        contributor
        for contributor in contributors
        if contributor.get("contrib-type", contributor.getparent().get("content-type", "author"))
        in ("author", "authors")
    ]
    return {
        "title": text_at(article, f"{meta}/title-group/article-title", _special),
        "doi": text_at(article, f"{meta}/article-id[@pub-id-type='doi']"),
        "year": text_at(article, f"{meta}/pub-date/year"),
        "authors": [_name(author) for author in authors],
    }


def _name(author: Element) -> str:
    if (group := find(author, "collab")) is not None:
        return group.text or ""
    names = (text_at(author, ".//surname"), text_at(author, ".//given-names"))
    return ", ".join(filter(None, names)) or text_at(author, "string-name")


def _paragraphs(article: Element) -> Iterator[Paragraph]:
    # Typed abstracts are teasers, lay summaries and highlights, wanted only for lack of another.
    abstracts = find_all(article, "front/article-meta/abstract")
    if abstracts:
        main = min(abstracts, key=lambda a: a.get("abstract-type") not in (None, "structured"))
        for text, section in list(_walk(main, ())) or [(text_of(main, _special), ())]:
            yield from abstract_paragraphs(text, section[-1] if section else None)
    for part in find_all(article, "body") + find_all(article, "back/app-group"):
        is_body = name_of(part) == "body"
        for text, section in _walk(part, ()):
            if all(map(is_prose_section, section)):
                yield Paragraph(text, section if is_body else in_appendix(section))


def _walk(parent: Element, section: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for child in parent:
        name = name_of(child)
        if name == "p":
            yield text_of(child, _special), section
        elif name == "disp-formula":
            yield (_special(child) or "").strip(), section
        elif name in _SECTIONS:
            title = section_name(heading_name(text_at(child, "title", _special)))
            yield from _walk(child, (*section, title) if title else section)
        elif not _NOT_PROSE.fullmatch(name):
            yield from _walk(child, section)


def _special(element: Element) -> str | None:
    name = name_of(element)
    kind = element.get("ref-type")
    if _NOT_PROSE.fullmatch(name) or (name == "xref" and kind in ("fn", "author-notes")):
        return ""
    if name == "xref" and kind in ("bibr", "ref"):
        return citation("".join(element.itertext()))
    if name == "disp-formula":
        return display_formula(_formula(element))
    if name in ("inline-formula", "alternatives"):
        return _formula(element)
    return f" {raw_text(element, _special)} " if name in _BLOCKS else None


def _formula(element: Element) -> str:
    if (math := find(element, ".//math")) is not None:
        return math_text(math)
    if (tex := find(element, ".//tex-math")) is not None:
        from sentex_tf.readers.latex.prose import latex_field

        body = _TEX_BODY.search(tex.text or "")
        return latex_field(f"${(body[1] if body else tex.text or '').strip().strip('$')}$")
    return raw_text(element, lambda child: "" if name_of(child) == "label" else None)
