"""DOI, year and authors, given only where the file states them beyond doubt."""

import re
from collections.abc import Mapping

from sentex_tf.readers.pdf.layout import Block, Line, letters
from sentex_tf.readers.pdf.spelling import clean

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[^\s\"<>.,;:)\]]")
_PLACEHOLDER = re.compile(r"n{4}|x{4}", re.I)
_YEAR = r"((?:19[5-9]|20\d)\d)\b"
_YEAR_CUES = [
    re.compile(cue)
    for cue in (
        rf"(?:Published|Available) ?(?:online|on)?:? [\w ,.]{{0,16}}?{_YEAR}",
        rf"(?:©|Copyright) ?(?:The Author\(?s?\)?\.? )?{_YEAR}",
        rf"^(?:In )?Proceedings of .*?\b{_YEAR}",
        rf"\b{_YEAR} (?:Association for|IEEE\b|Elsevier|Springer|The Authors?\b)",
        rf"Conference on .*\(\w+ {_YEAR}\)",
    )
]
_PARTICLE = r"(?:van|von|de|der|den|del|le|la|di|da|dos|bin|al)"
_NAME = re.compile(rf"[^\W\d_][\w.’'-]*(?: (?:{_PARTICLE}|[^\W\da-z_][\w.’'-]*)){{1,4}}")
_NOT_A_NAME = re.compile(
    r"\b(?:Universi\w+|Institut\w*|Department|School|College|Lab\w*|Research|Cent(?:er|re)|Inc"
    r"|Hospital|Anonymous|Authors?|Member|Fellow|Science\w*|Group|Team|Paper|Article|[A-Z]{2,3})\b"
)


def find_doi(first_page: list[Line], properties: Mapping[str, str]) -> str | None:
    """Return the DOI in the file's properties, or else the only one on its first page."""
    for texts in (list(properties.values()), [line.text for line in first_page]):
        found = {doi for text in texts for doi in _DOI.findall(text)}
        # One that is broken across lines is the beginning of the whole one.
        found = {doi for doi in found if not any(d != doi and d.startswith(doi) for d in found)}
        if len(found) == 1 and not _PLACEHOLDER.search(doi := found.pop()) and doi[-1] not in "-/":
            return doi
    return None


def find_year(first_page: list[Line]) -> int | None:
    for cue in _YEAR_CUES:
        for line in first_page:
            if match := cue.search(line.text):
                return int(match[1])
    return None


def find_authors(
    title: list[Block], byline: list[Block], properties: Mapping[str, str]
) -> tuple[str, ...]:
    """Return the names under the title, or those in the properties if the page shows them too."""
    if not title:
        return ()
    byline = [block for block in byline if block.y0 > title[-1].y0]
    printed = _printed_names(byline)
    stated = [name.strip() for name in re.split(r";|,| and ", properties.get("Author", ""))]
    stated = [name for name in stated if name]
    shown = letters(clean(" ".join(block.text for block in byline)))
    # Properties often name only the first author, or whoever saved the file.
    confirmed = all(_NAME.fullmatch(name) and letters(name.split()[-1]) in shown for name in stated)
    return tuple(stated if confirmed and len(stated) > max(1, len(printed)) else printed)


def _printed_names(byline: list[Block]) -> list[str]:
    lines = sorted(
        (line for block in byline for line in block.lines if len(letters(line.text)) > 3),
        key=lambda line: (line.page, round(line.baseline / 3), line.x0),
    )
    if not lines:
        return []
    style = (lines[0].size, lines[0].font)
    text = ""
    previous = None
    for line in lines:
        if (line.size, line.font) != style:
            continue
        if previous and "," in lines[0].text and _NOT_A_NAME.search(line.text.split(",")[0]):
            break  # The addresses under a list of names can be in the same type.
        wrapped = previous and line.baseline - previous.baseline > 3 and "," in previous.text
        # A line that ends in a single word has broken a name in two.
        text += " " if wrapped and " " not in text.rsplit(",", 1)[-1].strip() else ","
        right = line.x0
        for span in line.spans:
            apart = span.x0 - right > 0.7 * line.size
            text += "," if line.is_raised(span) else "," * apart + " " * span.spaced + span.text
            right = span.x1
        previous = line
    parts = [part.strip() for part in re.split(r"[,;·•|*∗†‡§¶&\d]|\band\b", clean(text))]
    found = [part for part in parts if len(part) > 1 and part not in ("MD", "PhD", "IEEE")]
    certain = all(_NAME.fullmatch(name) and not _NOT_A_NAME.search(name) for name in found)
    return found if certain and len(set(found)) == len(found) else []
