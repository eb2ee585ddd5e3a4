"""PubMed XML, from efetch or the baseline files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sentex_tf.readers.abstracts import abstract_paragraphs
from sentex_tf.readers.base import DEFAULT_OPTIONS, ReadOptions, ReadResult
from sentex_tf.readers.opening import open_source
from sentex_tf.readers.record import make_record
from sentex_tf.readers.source import Source
from sentex_tf.readers.xml_stream import Element, find_all, iter_elements, text_at, text_of


@dataclass(frozen=True, slots=True)
class AbstractPart:
    """One `AbstractText`. `label` is the journal's heading, `category` its `NlmCategory`."""

    label: str | None
    category: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Article:
    """A PubMed record. `abstract` is empty where it has none."""

    pmid: str
    title: str
    publication_types: tuple[str, ...]
    abstract: tuple[AbstractPart, ...]
    doi: str = ""
    date: str = ""
    authors: tuple[str, ...] = ()


def iter_articles(path: Path | str, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Article]:
    """Stream the articles of a file, which may be gzipped.

    Raises:
        InputError: Where the file cannot be opened, or at the place where it is damaged.
    """
    with open_source(path, options) as source:
        yield from _articles(source)


def read_pubmed(source: Source) -> Iterator[ReadResult]:
    for number, article in enumerate(_articles(source), 1):
        paragraphs = [
            paragraph
            for part in article.abstract
            for paragraph in abstract_paragraphs(part.text, part.label)
        ]
        yield make_record(
            source,
            article.pmid or f"{source.stem}-{number}",
            paragraphs,
            title=article.title,
            doi=article.doi,
            year=article.date,
            authors=article.authors,
        )


def _articles(source: Source) -> Iterator[Article]:
    for element in iter_elements(source, "PubmedArticle", "PubmedBookArticle", "MedlineCitation"):
        dois = find_all(element, "PubmedData/ArticleIdList/ArticleId[@IdType='doi']")
        dois += find_all(element, ".//ELocationID[@EIdType='doi']")
        yield Article(
            pmid=text_at(element, ".//PMID"),
            title=text_at(element, ".//ArticleTitle") or text_at(element, ".//BookTitle"),
            publication_types=tuple(map(text_of, find_all(element, ".//PublicationType"))),
            abstract=tuple(map(_part, find_all(element, ".//Abstract/AbstractText"))),
            doi=text_of(dois[0]) if dois else "",
            date=text_at(element, ".//PubDate/Year") or text_at(element, ".//PubDate"),
            authors=tuple(map(_author, find_all(element, ".//AuthorList/Author"))),
        )


def _part(element: Element) -> AbstractPart:
    label = element.get("Label")
    return AbstractPart(
        None if label == "UNLABELLED" else label, element.get("NlmCategory"), text_of(element)
    )


def _author(element: Element) -> str:
    names = (text_at(element, "LastName"), text_at(element, "ForeName"))
    return ", ".join(filter(None, names)) or text_at(element, "CollectiveName")
