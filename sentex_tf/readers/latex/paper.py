"""A LaTeX project to a document."""

import logging
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sentex_tf.document import Document
from sentex_tf.readers.abstracts import abstract_paragraphs
from sentex_tf.readers.cleaning import tidy
from sentex_tf.readers.latex.includes import (
    Flattener,
    Loader,
    archive_loader,
    folder_loader,
    is_root,
)
from sentex_tf.readers.latex.macros import MacroLoopError, argument, expand, take_definitions
from sentex_tf.readers.latex.prose import HEADING, to_text
from sentex_tf.readers.marks import display_formula
from sentex_tf.readers.outline import Block, Heading, as_appendix, body_paragraphs, outline
from sentex_tf.readers.record import make_paper
from sentex_tf.readers.source import Source

_BEGIN, _END = re.compile(r"\\begin\s*\{document\}"), re.compile(r"\\end\s*\{document\}")
_NOT_PROSE = re.compile(
    r"\\begin\s*\{((?:wrap|sideways|long|teaser|SC)?(?:figure|table)\*?|tabular[x*]?|deluxetable\*?"
    r"|algorithm(?:ic)?\*?|tikzpicture|picture|thebibliography|(?:IEEE)?keywords?|IEEEbiography"
    r"|acks?|acknowledge?ments?|icmlauthorlist|highlights|graphicalabstract|listing)\}"
    r".*?(?:\\end\s*\{\1\}|\Z)",
    re.DOTALL,
)
_DISPLAY = re.compile(
    r"\\begin\s*\{((?:equation|align|alignat|flalign|gather|multline|(?:IEEE)?eqnarray|displaymath)"
    r"\*?)\}(?P<a>.*?)(?:\\end\s*\{\1\}|\Z)"
    r"|(?<!\\)\\\[(?P<b>.*?)(?:\\\]|\Z)|\$\$(?P<c>.*?)(?:\$\$|\Z)|\\.|\$(?:[^$\\]|\\.){1,500}+\$",
    re.DOTALL,
)
_AFTER_FORMULA = re.compile(r"\\label\{[^{}]{0,200}\}|\\end\{\w+\}|\\nonumber|\\[\\,;]|[{}]")
_ABSTRACT = re.compile(r"\\begin\s*\{abstract\}(.*?)(?:\\end\s*\{abstract\}|\Z)", re.DOTALL)
_APPENDIX = re.compile(r"\\appendi(?:x|ces)(?![a-zA-Z])|(?=\\begin\s*\{appendi(?:x|ces)\})")
_OPTIONS = re.compile(r"(\\begin\s*\{[\w*]{1,40}\})\[[^\]\n]{0,200}\]")
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[.,;](?: |$))")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")

# pylatexenc logs each fault that it gets past.
logging.getLogger("pylatexenc").addHandler(logging.NullHandler())


def read_latex(source: Source) -> Iterator[Document]:
    load = folder_loader(source, source.path.parent) if source.path else lambda name: None
    yield _read(source, source.text(), load)


def read_latex_archive(source: Source, files: dict[str, bytes]) -> Iterator[Document]:
    """Read the project in an archive. Of several roots, the paper is the one with an abstract."""
    files = {posixpath.normpath(name): content for name, content in files.items()}
    roots = [
        name
        for name, content in files.items()
        if not name.startswith(("/", "../")) and is_root(content[:65_536].decode("latin-1"))
    ]
    if not roots:
        raise source.error("the archive holds no LaTeX paper. Unpack it and pass the folder.")
    root = max(roots, key=lambda name: (b"abstract" in files[name], len(files[name])))
    folder, name = posixpath.split(root)
    load = archive_loader(source, files, folder)
    yield _read(source, load(name) or "", load)


def _read(source: Source, text: str, load: Loader) -> Document:
    flattener = Flattener(source, load)
    text = flattener.flatten(text)
    if (is_root(text) or _BEGIN.search(text)) and not _END.search(text):
        raise source.error("it has no \\end{document}, so it may be cut short. Download it again.")
    try:
        text, macros = take_definitions(_END.split(text)[0])
        for package in reversed(flattener.packages):
            with suppress(MacroLoopError):
                macros = take_definitions(package)[1] | macros
        *preamble, body = _BEGIN.split(text, 1)
        title = _convert(expand(_argument_of("(?:icml)?title|Title", text)[0], macros))
        authors = _authors(expand("".join(preamble) + body[:10_000], macros))
        abstract, body = _take_abstract(expand("".join(preamble), macros), expand(body, macros))
        main, *behind = _APPENDIX.split(body, 1)
        abstract_blocks, blocks = list(_blocks(abstract)), list(_blocks(main))
        appendix = list(_blocks("".join(behind)))
    except MacroLoopError as error:
        raise source.error(
            "a macro never ends or lacks a closing brace. Correct it, or pass the PDF."
        ) from error
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        # These are how pylatexenc fails on a command that lacks its arguments.
        raise source.error("the LaTeX cannot be parsed. Correct it, or pass the PDF.") from error
    paragraphs = [p for b in abstract_blocks if isinstance(b, str) for p in abstract_paragraphs(b)]
    paragraphs += body_paragraphs(blocks) if paragraphs else outline(blocks)
    paragraphs += as_appendix(body_paragraphs(appendix))
    warnings = tuple(
        f"the included file {name} was not found, so its text is missing"
        for name in flattener.missing
        if f"\\missinginput{{{name}}}" in _NOT_PROSE.sub("", body)
    )
    return replace(make_paper(source, paragraphs, title=title, authors=authors), warnings=warnings)


def _argument_of(command: str, text: str) -> tuple[str, int, int]:
    """The argument of the first such command, and the span of the whole."""
    match = re.search(rf"\\(?:{command})\*?\s*(?:\[[^\]]{{0,300}}\]\s*)?(?=\{{)", text)
    if not match:
        return "", 0, 0
    content, end = argument(text, match.end())
    return content, match.start(), end


def _authors(text: str) -> list[str]:
    names = []
    while (found := _argument_of("author|icmlauthor", text))[2]:
        text = text[found[2] :]
        content = re.sub(r"\$[^$]*\$|\\textsuperscript\{[^{}]*\}", "", found[0])
        content = content.replace("\\IEEEauthorblockN", "")
        for entry in re.split(r"\\(?:and|And|AND)\b", content):
            # The lines under a name are its address.
            lines = to_text(re.sub(r"\\q?quad\b", ",", entry.replace("\n", " "))).strip()
            names += re.split(r",| and ", lines.split("\n")[0])
    return [name for name in names if len(name.split()) > 1]


def _take_abstract(preamble: str, body: str) -> tuple[str, str]:
    """Return the abstract and the rest. Some classes want it in the preamble, or as a command."""
    for text in (body, preamble):
        match = _ABSTRACT.search(text)
        content, start, end = (match[1], *match.span()) if match else _argument_of("abstract", text)
        if end:
            # What stands before the abstract is the title page.
            first_section = body.find("\\section", 0, start)
            lead = body[first_section:start] if first_section >= 0 else ""
            return content, lead + body[end:] if text is body else body
    return "", body


def _formula(match: re.Match[str]) -> str:
    content = match["a"] or match["b"] or match["c"]
    if content is None:
        return match[0]
    return f"{{{display_formula(_AFTER_FORMULA.sub('', content[-300:]))}}}"


def _convert(latex: str) -> str:
    return tidy(to_text(latex))


def _blocks(latex: str) -> Iterator[Block]:
    latex = _OPTIONS.sub(r"\1", _DISPLAY.sub(_formula, _NOT_PROSE.sub("", latex)))
    for piece in _BLANK_LINE.split(to_text(latex)):
        piece = piece.strip()
        if piece.startswith(HEADING) and piece[1:2].isdecimal():
            yield Heading(tidy(piece[2:]), int(piece[1]))
        elif any(map(str.isalpha, piece)):
            yield _SPACE_BEFORE_PUNCTUATION.sub("", tidy(piece))
