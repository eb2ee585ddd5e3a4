"""XML, streamed and with no way out of the file: no DTD is loaded and no entity is expanded."""

import html
from collections.abc import Callable, Iterator
from typing import TypeAlias

from lxml import etree

from sentex_tf.readers.cleaning import tidy
from sentex_tf.readers.marks import settle_citations, superscript
from sentex_tf.readers.source import Source

Element: TypeAlias = etree._Element
# Gives the text of an element that a format treats specially, else None.
Special = Callable[[Element], str | None]

SAFE = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_CHUNK_BYTES = 65_536


def iter_elements(source: Source, *names: str, records: bool = True) -> Iterator[Element]:
    """Yield each outermost element of these names, and free it afterwards.

    With `records`, each must be within the limit for one record.
    """
    tags = [f"{{*}}{name}" for name in names]
    # libxml2's own cap on a text is below the limit for a record, and cannot be set.
    parser = etree.XMLPullParser(tag=tags, huge_tree=True, **SAFE)
    size = 0
    fault = None
    chunk = source.stream.read(_CHUNK_BYTES).lstrip(b" \t\r\n")
    while True:
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            fault = error
        size += len(chunk)
        for _, element in parser.read_events():
            if next(element.iterancestors(*tags), None) is None:
                size = 0
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        if fault:
            cause = tidy(fault.msg.rsplit(", line ", 1)[0])[:120]
            raise source.error(
                f"the XML is damaged or cut short ({cause}). Download it again.", fault.lineno
            ) from fault
        if records and size > source.record_limit:
            raise source.record_too_large(None)
        if not chunk:
            return
        chunk = source.stream.read(_CHUNK_BYTES)


def name_of(element: Element) -> str:
    """The tag without its namespace; nothing for an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def find(element: Element, path: str) -> Element | None:
    return next(iter(find_all(element, path)), None)


def find_all(element: Element, path: str) -> list[Element]:
    """Follow a path of child names, in whatever namespace."""
    steps = (f"{{*}}{step}" if step[:1].isalpha() else step for step in path.split("/"))
    found: list[Element] = element.findall("/".join(steps))
    return found


def text_of(element: Element | None, special: Special | None = None) -> str:
    """The running text of an element, through all its inline tags."""
    return "" if element is None else tidy(settle_citations(raw_text(element, special)))


def text_at(element: Element, path: str, special: Special | None = None) -> str:
    return text_of(find(element, path), special)


def raw_text(element: Element, special: Special | None = None) -> str:
    """As `text_of`, for use within a `Special`: spaces and citations are left unsettled."""
    parts = [element.text or ""]
    for child in element:
        name = name_of(child)
        if not name:
            # Named characters such as &alpha; are defined by the DTD, and HTML has the same.
            text = html.unescape(child.text or "")
        elif special and (replacement := special(child)) is not None:
            text = replacement
        elif name == "math":
            text = math_text(child)
        elif name == "sup":
            text = superscript("".join(parts[-3:]), raw_text(child, special))
        else:
            text = raw_text(child, special)
        parts += [text, child.tail or ""]
    return "".join(parts)


def math_text(math: Element) -> str:
    """The symbols of a MathML formula, without its TeX annotation."""
    tokens = math.iter("{*}mi", "{*}mn", "{*}mo", "{*}mtext")
    return "".join((token.text or "").strip().strip("\u2061\u2062\u2063") for token in tokens)
