"""TEI, as GROBID writes it."""

from collections.abc import Iterator

from sentex_tf.assemble import Paragraph
from sentex_tf.readers.abstracts import abstract_paragraphs
from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.marks import citation, display_formula
from sentex_tf.readers.outline import Block, Heading, as_appendix, body_paragraphs
from sentex_tf.readers.record import make_paper
from sentex_tf.readers.source import Source
from sentex_tf.readers.xml_stream import (
    Element,
    find,
    find_all,
    iter_elements,
    name_of,
    raw_text,
    text_at,
    text_of,
)

_NOT_PROSE = {"figure", "table", "note", "label", "listBibl"}
_WORK = "teiHeader/fileDesc/sourceDesc/biblStruct"


def read_tei(source: Source) -> Iterator[ReadResult]:
    source.check_paper_size()
    for tei in iter_elements(source, "TEI", records=False):
        body = [p for part in find_all(tei, "text/body") for p in body_paragraphs(_blocks(part))]
        for annex in find_all(tei, "text/back/div[@type='annex']"):
            body += as_appendix(body_paragraphs(_blocks(annex)))
        dates = find_all(tei, "teiHeader/fileDesc/publicationStmt/date")
        dates += find_all(tei, f"{_WORK}/monogr/imprint/date")
        yield make_paper(
            source,
            [*_abstract(find(tei, "teiHeader/profileDesc/abstract")), *body],
            title=text_at(tei, "teiHeader/fileDesc/titleStmt/title"),
            doi=text_at(tei, f"{_WORK}//idno[@type='DOI']"),
            year=" ".join(date.get("when") or text_of(date) for date in dates),
            authors=map(_name, find_all(tei, f"{_WORK}/analytic/author/persName")),
        )


def _name(person: Element) -> str:
    forenames = " ".join(map(text_of, find_all(person, "forename")))
    return ", ".join(filter(None, (text_at(person, "surname"), forenames)))


def _abstract(abstract: Element | None) -> Iterator[Paragraph]:
    label = None
    for block in _blocks(abstract) if abstract is not None else ():
        if isinstance(block, Heading):
            label = None if block.text.lower() == "abstract" else block.text
        else:
            yield from abstract_paragraphs(str(block), label)


def _blocks(parent: Element) -> Iterator[Block]:
    for child in parent:
        name = name_of(child)
        if name == "head":
            # GROBID's divs are flat, so only real nesting says anything about the level.
            text = f"{child.get('n', '')} {text_of(child, _special)}".strip()
            depth = sum(find(div, "head") is not None for div in child.iterancestors("{*}div"))
            nested = depth > 1 or find(parent, "div/head") is not None
            yield Heading(text, depth if nested else None)
        elif name in ("p", "item", "quote"):
            yield text_of(child, _special)
        elif name == "formula":
            yield (_special(child) or "").strip()
        elif name not in _NOT_PROSE:
            yield from _blocks(child)


def _special(element: Element) -> str | None:
    name = name_of(element)
    if name in _NOT_PROSE or (name == "ref" and element.get("type") == "foot"):
        return ""
    if name == "ref" and element.get("type") == "bibr":
        return citation(raw_text(element))
    if name == "formula" and element.get("rend") != "inline":
        return display_formula(raw_text(element, _special))
    # GROBID's own sentences touch each other, and are split again by our rules.
    return f"{raw_text(element, _special)} " if name in ("s", "lb", "item") else None
