"""The structured abstracts of a PubMed XML file, labelled by their own headings."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sentex_tf.document import Document
from sentex_tf.readers.cleaning import drop_copyright
from sentex_tf.readers.pubmed import AbstractPart, Article, iter_articles
from training.datasets.labels import heading_label, three_labels
from training.datasets.structured import structured_abstract


def read_pubmed_xml(
    path: Path, five_labels: bool, trials: bool = True, left_out: Counter[str] | None = None
) -> Iterator[Document]:
    """Yield the abstracts whose headings give at least two of the three discourse labels.

    Args:
        path: The file, which may be gzipped.
        five_labels: Whether to keep PubMed's five labels.
        trials: Whether to keep reports of clinical trials.
        left_out: Counts the other articles, by reason.
    """
    left_out = Counter() if left_out is None else left_out
    for number, article in enumerate(iter_articles(path), 1):
        sections = [(_heading(part), drop_copyright(part.text)) for part in article.abstract]
        labels = {three_labels(heading_label(heading)) for heading, text in sections if text}
        if len(labels - {None}) < 2:
            left_out["not structured"] += 1
        elif not trials and _is_trial(article):
            left_out["trials"] += 1
        else:
            id = f"pmid-{article.pmid}" if article.pmid else f"{path.name}-{number}"
            yield structured_abstract(
                id, sections, five_labels, title=article.title, source=str(path)
            )


def _heading(part: AbstractPart) -> str:
    """The National Library of Medicine's category wins, unless it is UNASSIGNED."""
    return part.category if part.category and heading_label(part.category) else part.label or ""


def _is_trial(article: Article) -> bool:
    return any("trial" in kind.lower() for kind in article.publication_types)
