"""Text for people: wrapped and coloured in a terminal, a sentence a line anywhere else."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import groupby
from typing import BinaryIO

from rich.console import Console
from rich.text import Text

from sentex_tf.commands import one_line
from sentex_tf.document import ABSTRACT, DIGEST_PARTS, PHRASE_KINDS, Document, Sentence
from sentex_tf.writers.base import WriteOptions, digest_sentences, page_of

_COLOURS = {
    "problem": "yellow",
    "method": "blue",
    "both": "magenta",
    "aim": "magenta",
    "finding": "green",
}
_WIDEST = 100
_NARROWEST = 30


@dataclass(frozen=True, slots=True)
class _Line:
    """`text` wraps beside `margin`."""

    text: Text
    margin: Text | None = None


def write(documents: Iterable[Document], stream: BinaryIO, options: WriteOptions) -> None:
    console = _terminal(stream)
    for count, document in enumerate(documents):
        lines = [_blank(), _blank()] if count else []
        lines += [*_header(document), *_body(document, options)]
        stream.write(_render(lines, console).encode())
        stream.flush()


def _terminal(stream: BinaryIO) -> Console | None:
    if not stream.isatty():
        return None
    width = min(os.get_terminal_size(stream.fileno()).columns or _WIDEST, _WIDEST)
    return Console(file=StringIO(), force_terminal=True, width=max(width, _NARROWEST))


def _render(lines: Iterable[_Line], console: Console | None) -> str:
    if console is None:
        return "".join(f"{line.margin or ''}{line.text}\n" for line in lines)
    with console.capture() as capture:
        for line in lines:
            margin = line.margin or Text()
            for piece in line.text.wrap(console, console.width - len(margin)):
                piece.rstrip()
                console.print(Text.assemble(margin, piece), soft_wrap=True)
                margin = Text(" " * len(margin))
    return capture.get()


def _blank() -> _Line:
    return _Line(Text())


def _header(document: Document) -> Iterator[_Line]:
    title = document.title or document.id
    yield _Line(Text(one_line(title), "bold"))
    facts = [document.source != title and document.source, document.year, document.doi]
    if document.duplicate_of:
        facts.append(f"duplicate of {document.duplicate_of}")
    if any(facts):
        yield _Line(Text(one_line(" · ".join(str(fact) for fact in facts if fact)), "dim"))


def _body(document: Document, options: WriteOptions) -> list[_Line]:
    sentences = document.sentences
    if options.only is not None:
        lines = list(_listing([sentence for sentence in sentences if options.keeps(sentence)]))
        return lines or _note(f"No sentence is labelled {' or '.join(sorted(options.only))}.")
    lone_abstract = all(sentence.in_abstract for sentence in sentences) and any(
        sentence.discourse for sentence in sentences
    )
    if options.view == "all" or (options.view == "auto" and lone_abstract):
        shown = [s for s in sentences if s.discourse or s.label not in (None, "neither")]
        lines = list(_listing(shown)) or _note("No problem or method sentences.")
    else:
        lines = list(_digest(document)) or _note("No key sentences. --all lists every label.")
    return lines + _key_phrases(document)


def _note(message: str) -> list[_Line]:
    return [_blank(), _Line(Text(message, "italic"))]


def _digest(document: Document) -> Iterator[_Line]:
    for part in DIGEST_PARTS:
        if sentences := digest_sentences(document, part):
            yield _blank()
            yield _Line(Text(part.capitalize(), f"bold {_COLOURS[part]}"))
            for sentence in sentences:
                yield _Line(_sentence(sentence), Text("  - ", "dim"))


def _listing(sentences: Sequence[Sentence]) -> Iterator[_Line]:
    for heading, group in groupby(sentences, _heading):
        yield _blank()
        if heading:
            yield _Line(Text(one_line(heading), "bold"))
        for sentence in group:
            label = sentence.label or ""
            yield _Line(_sentence(sentence), Text(f"  {label:<9}", _COLOURS.get(label, "dim")))


def _heading(sentence: Sentence) -> str:
    if sentence.discourse:
        return f"{ABSTRACT} > {sentence.discourse.capitalize()}"
    return " > ".join(sentence.section)


def _sentence(sentence: Sentence) -> Text:
    text = Text()
    done = 0
    for phrase in sentence.phrases:
        text.append(_inline(sentence.text[done : phrase.start]))
        text.append(_inline(phrase.text), _COLOURS[phrase.kind])
        done = phrase.end
    text.append(_inline(sentence.text[done:]))
    if page := page_of(sentence):
        text.append(f" (p. {page})", "dim")
    return text


def _inline(piece: str) -> str:
    """`one_line`, but a space at either end stays."""
    return one_line(f"|{piece}|")[1:-1]


def _key_phrases(document: Document) -> list[_Line]:
    lines = [
        _Line(
            Text(one_line("; ".join(phrases)), _COLOURS[kind]),
            Text(f"{kind.capitalize() + ' phrases':<17}", "bold"),
        )
        for kind in PHRASE_KINDS
        if (phrases := getattr(document.key_phrases, kind))
    ]
    return [_blank(), *lines] if lines else []
