"""An abstract to paragraphs, with the labels of a structured one as sections."""

import re

from sentex_tf.assemble import Paragraph
from sentex_tf.document import ABSTRACT
from sentex_tf.readers.cleaning import drop_copyright, is_filler

_PART = (
    r"(?:(?:main|primary|secondary|study|research|principal|key|practical|social|clinical|trial"
    r"|data|statistical|experimental|authors'|selection|search|eligibility) ){0,2}"
    r"(?:backgrounds?|introduction|context|importance|rationale|motivation|purposes?|aims?"
    r"|objectives?|objective\(s\)|goals?|hypothesis|questions?|design|settings?|participants"
    r"|patients|subjects|population|materials?|methods?|methodology|approach|interventions?"
    r"|exposures?|outcomes?(?: measures?)?|measures|measurements|results?|findings|discussion"
    r"|conclusions?|interpretation|limitations?|implications?|significance|relevance|originality"
    r"|value|funding|registration|availability|implementation|summary|sources|selection|criteria"
    r"|extraction|synthesis|collection|analysis|case (?:presentation|report)|level of evidence)"
)
_KNOWN = rf"(?=[A-Z])(?i:{_PART}(?:(?:,? and | & |, | ?/ ?){_PART}){{0,4}})"
_CAPITALS = r"[A-Z]{4,20}(?:[ ,/&'-]{1,3}[A-Z]{2,20}){0,6}"
_LABEL = re.compile(
    rf"(?:^|(?<=[.?!)\]] )|(?<=[a-z]\.))"
    rf"(?:(?P<known>{_KNOWN})(?: ?:| [-–—] |—|(?P<stop>\.) (?=[A-Z]))|(?P<other>{_CAPITALS}):) ?"
)
_BARE_LABEL = re.compile(_KNOWN)
_LEAD = re.compile(r"(?:Abstract|ABSTRACT)(?: ?[:.—–-]+ ?| (?=[A-Z]))")


def is_label(heading: str) -> bool:
    """Whether structured abstracts use this heading."""
    return bool(_BARE_LABEL.fullmatch(heading))


def section_name(label: str) -> str:
    """Turn "MATERIALS AND METHODS:" into "Materials and methods"; "BERT" stays."""
    label = label.strip().rstrip(":. ")
    shouted = label.isupper() and len(label) > 6
    # Small capitals come out of a PDF in any mixture of cases.
    miscased = (label.isupper() or label[:1].islower()) and is_label(label.upper())
    return label.capitalize() if shouted or miscased else label


def abstract_paragraphs(text: str, label: str | None = None) -> list[Paragraph]:
    """Split tidy `text` at its inline labels. A filler or a copyright notice gives nothing.

    `label` is the heading that the file itself gives to this text.
    """
    if lead := _LEAD.match(text):
        text = text[lead.end() :]
    text = drop_copyright(text)
    if is_filler(text):
        return []
    section: tuple[str, ...] = (ABSTRACT, section_name(label)) if label else (ABSTRACT,)
    labels = list(_LABEL.finditer(text))
    # "BERT: a model" and a lone "Results." are labels only in the company of others.
    if len(labels) < 3:
        labels = [m for m in labels if m["known"] and (not m["stop"] or m.start() == 0)]
    paragraphs = []
    start = 0
    for match in labels:
        paragraphs.append(Paragraph(text[start : match.start()].strip(), section))
        section, start = (ABSTRACT, section_name(match["known"] or match["other"])), match.end()
    paragraphs.append(Paragraph(text[start:].strip(), section))
    return [paragraph for paragraph in paragraphs if paragraph.text]
