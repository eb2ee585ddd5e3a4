"""The last step of every reader: paragraphs and raw metadata to a result."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.document import Document
from sentex_tf.readers.abstracts import abstract_paragraphs
from sentex_tf.readers.base import NoText
from sentex_tf.readers.cleaning import strip_markup, tidy
from sentex_tf.readers.marks import FORMULA
from sentex_tf.readers.source import Source

_DOI = re.compile(r"10\.\d{4,9}/[^\s\"]+")
# Abstracts that come from arXiv or IEEE keep their authors' LaTeX.
_LATEX = re.compile(r"\\[%&]|\\(?:text[a-z]{2}|emph|url)\{|\$[^$]{0,60}\\[a-z][^$]{0,60}\$")
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?=\D|$|\d{4}$)")


def make_record(
    source: Source,
    id: str,
    content: str | Iterable[Paragraph],
    *,
    title: str | None = None,
    doi: str | None = None,
    year: str | None = None,
    authors: Iterable[str] = (),
) -> Document | NoText:
    """Build a document. `content` is an abstract as an export gives it, or ready paragraphs.

    `doi` and `year` are any text that holds one, such as a link or a date.
    """
    if isinstance(content, str):
        if _LATEX.search(content):
            from sentex_tf.readers.latex.prose import latex_field

            content = latex_field(content)
        content = abstract_paragraphs(strip_markup(content))
    title = strip_markup(title or "") or None
    found_doi = _DOI.search(unquote(tidy(doi or "")))
    found_year = _YEAR.search(year or "")
    document = assemble(
        tidy(id),
        content,
        source=source.name,
        title=title,
        doi=found_doi[0].rstrip(".,;") if found_doi else None,
        year=int(found_year[0]) if found_year else None,
        authors=tuple(name for author in authors if (name := strip_markup(author))),
    )
    return document if document.sentences else NoText(source.name, title)


def make_paper(
    source: Source,
    paragraphs: Iterable[Paragraph],
    *,
    title: str | None = None,
    doi: str | None = None,
    year: str | None = None,
    authors: Iterable[str] = (),
) -> Document:
    """Build the one document of a file, which must not pass as a paper with nothing in it."""
    result = make_record(
        source,
        source.stem,
        join_broken(paragraphs),
        title=title,
        doi=doi,
        year=year,
        authors=authors,
    )
    if isinstance(result, NoText):
        raise source.error("it has no abstract or body text. Check that it is the full paper.")
    return result


def join_broken(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """Rejoin sentences that a formula, a figure or a page break has cut in two."""
    groups: list[list[Paragraph]] = []
    for paragraph in paragraphs:
        if not paragraph.text:
            continue
        if groups and _continues(groups[-1][-1], paragraph):
            groups[-1].append(paragraph)
        else:
            groups.append([paragraph])
    return [
        Paragraph(" ".join(str(p.text) for p in group), group[0].section) if group[1:] else group[0]
        for group in groups
        if group[1:] or group[0].text not in (FORMULA, f"{FORMULA}.", f"{FORMULA},")
    ]


def _continues(before: Paragraph, after: Paragraph) -> bool:
    if not (isinstance(before.text, str) and isinstance(after.text, str)):
        return False
    return (
        before.section == after.section
        and before.text[-1] not in ".?!"
        and (after.text[0].islower() or after.text.startswith(FORMULA))
    )
