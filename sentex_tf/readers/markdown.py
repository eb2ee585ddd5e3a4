"""Markdown, written by hand or converted from a PDF."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from sentex_tf.document import Document
from sentex_tf.readers.abstracts import abstract_paragraphs
from sentex_tf.readers.cleaning import tidy
from sentex_tf.readers.marks import FORMULA, display_formula, settle_citations, superscript
from sentex_tf.readers.outline import (
    Block,
    Heading,
    body_paragraphs,
    is_standard_heading,
    outline,
    split_title,
)
from sentex_tf.readers.plain_text import looks_like_heading
from sentex_tf.readers.record import make_paper
from sentex_tf.readers.source import Source

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=\w[\w-]*:)(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*\n", re.S
)
_DISPLAY_MATH = re.compile(r"\$\$([^$]{1,3000})\$\$")
_FOOTNOTE = re.compile(r"^\[\^[\w-]{1,30}\]:.*|\[\^[\w-]{1,30}\]", re.MULTILINE)
_ANCHOR = re.compile(r" ?\{[#.-][^{}]{0,80}\}$")


def read_markdown(source: Source) -> Iterator[Document]:
    text = source.text().replace("\0", "")
    front: dict[str, Any] = {}
    if match := _FRONT_MATTER.match(text):
        try:
            loaded = yaml.load(match[1], yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise source.error("the front matter is not valid YAML. Correct it.") from error
        front, text = loaded if isinstance(loaded, dict) else {}, text[match.end() :]
    fields = {key: value for key, value in front.items() if isinstance(value, str)}
    text = _FOOTNOTE.sub("", _DISPLAY_MATH.sub(lambda m: display_formula(m[1]).strip(), text))
    blocks = list(_blocks(MarkdownIt("commonmark").enable("table").parse(text)))
    title, blocks = (fields["title"], blocks) if "title" in fields else split_title(blocks)
    abstract = abstract_paragraphs(tidy(fields.get("abstract", "")))
    authors = front.get("author") or front.get("authors") or []
    authors = authors if isinstance(authors, list) else [authors]
    names = [author.get("name") if isinstance(author, dict) else author for author in authors]
    yield make_paper(
        source,
        abstract + body_paragraphs(blocks) if abstract else outline(blocks),
        title=title,
        doi=fields.get("doi"),
        year=fields.get("year") or fields.get("date"),
        authors=[name for name in names if isinstance(name, str)],
    )


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    for opening, token in pairwise(tokens):
        if token.type == "html_block" and "formula-not-decoded" in token.content:
            yield FORMULA
        if token.type != "inline" or not (text := _text(token)):
            continue
        if opening.type == "heading_open":
            yield Heading(_ANCHOR.sub("", text), int(opening.tag[1]))
        elif opening.type == "paragraph_open":
            bold = token.content.startswith("**") and token.content.endswith("**")
            heading = is_standard_heading(text) or (bold and looks_like_heading(text))
            yield Heading(text) if heading and not opening.level else text


def _text(inline: Token) -> str:
    parts: list[str] = []
    raised = False
    for child in inline.children or ():
        if child.type == "html_inline":
            raised = child.content == "<sup>"
        elif child.type in ("text", "code_inline"):
            parts.append(
                superscript("".join(parts[-2:]), child.content) if raised else child.content
            )
        elif child.type in ("softbreak", "hardbreak"):
            parts.append(" ")
    return tidy(settle_citations("".join(parts)))
