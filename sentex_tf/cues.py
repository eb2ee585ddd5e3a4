"""What the digest knows about a sentence: the model's scores, its section and its wording."""

import re
from functools import lru_cache

from sentex_tf.citations import mask_citations
from sentex_tf.document import ABSTRACT, Sentence

_SECTIONS = {
    kind: re.compile(pattern, re.IGNORECASE)
    for kind, pattern in {
        "back_matter": r"acknowledg|^funding|\breferences\W*$|bibliography|"
        r"appendi(?:x|ces)|supplementa(?:ry|l)\b|"
        r"authors?\W*(?:s\W*)?contributions|(?:competing|conflicts? of) interest|^ethic|"
        r"(?:data|code) availability|availability of|declarations|abbreviations",
        "related": r"(?:related|previous|prior) (?:work|research|stud|literature)|"
        r"literature review|state of the art|preliminaries",
        "outlook": r"^(?!.*conclu).*(?:limitation|future (?:work|direction|research))",
        "introduction": r"introduction|motivation|^[\W\d]*background\W*$|^main$|author summary|"
        r"significance|problem statement",
        "conclusion": r"conclu|^[\W\dIVX]*(?:discussion|summary)",
        "results": r"results?\b|experiments?\b|evaluation|ablation|findings",
        "methods": r"method|approach|model|architecture|algorithm|framework|proposed|design|"
        r"implementation|procedure",
    }.items()
}
_OWN_WORK = re.compile(
    r"\b(?:[Ww]e|[Oo]ur)\b|^Here\b|\b(?:[Tt]his|[Tt]he (?:present|current)) "
    r"(?:paper|work|study|article|review|research|letter|report|trial)\b|\b[Tt]he proposed\b"
)
_GAP_WORDS = re.compile(
    r"\b(?:however|unclear|unknown|lack(?:s|ing)?|little is known|remains?|fails?|suffers?|"
    r"limited|challeng\w+|difficult|poorly|cannot|few studies)\b",
    re.IGNORECASE,
)
# A stock phrase in medicine and biology, which the roles, learned from NLP abstracts, miss.
_LITTLE_KNOWN = re.compile(
    r"\b(?:little|less|not much) is (?:\w+ )?(?:known|understood)\b", re.IGNORECASE
)
_AIM_WORDS = re.compile(
    r"\b(?:we (?:\w+ )?(?:propose|present|introduce|investigate|aim|sought|develop|examine)|"
    r"(?:aim|goal|objective|purpose) of (?:this|the present|our)|"
    r"this (?:paper|study|work|article) (?:\w+ )?(?:propos|present|introduc|investigat|aim))",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"(?:It|They|Such|Both|The (?:former|latter)|"
    r"(?:This|These|That|Those)(?! (?:paper|work|study|article|review|research)))\b"
)
_SIGNPOST = re.compile(
    r"\b(?:Fig(?:ure)?s?|Tables?|Sec(?:tion)?s?|Appendix|Eq(?:uation)?s?)\.? ?\(?[\dA-Z]|§|"
    r"\b(?:rest|remainder) of (?:this|the) (?:paper|article)|https?://"
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:in the future|future (?:work|research|stud)|we (?:plan|intend|hope) to|"
    r"(?:one|another|a further) limitation|limitations? of (?:this|our|the present))",
    re.IGNORECASE,
)
_FEWEST_WORDS = 6
_MOST_WORDS = 70
_LEAST_LETTER_SHARE = 0.7


@lru_cache(maxsize=256)
def section_kind(section: tuple[str, ...]) -> str:
    """Return "abstract", "other" or a key of `_SECTIONS` for a path of headings."""
    if section[:1] == (ABSTRACT,):
        return "abstract"
    kinds = [
        next((kind for kind, pattern in _SECTIONS.items() if pattern.search(heading)), None)
        for heading in section
    ]
    # The outermost heading decides, except that these stay what they are wherever they sit.
    for kind in ("back_matter", "related", "outlook"):
        if kind in kinds:
            return kind
    return next(filter(None, kinds), "other")


def cues(sentence: Sentence, position: float) -> dict[str, float]:
    """Return a sentence's cues, each from 0 to 1; one that is left out is 0.

    `position` runs from 0 at the document's start to 1 at its end. For a model without roles,
    wording stands in for them.
    """
    text = sentence.text
    scores = sentence.scores or ({sentence.label: 1.0} if sentence.label else {})
    roles = sentence.roles or {
        "gap": float(bool(_GAP_WORDS.search(text))),
        "aim": float(bool(_AIM_WORDS.search(text))),
    }
    own_work = bool(_OWN_WORK.search(text))
    words = text.split()
    is_prose = sum(map(str.isalpha, text)) >= _LEAST_LETTER_SHARE * sum(map(len, words))
    found = {
        "problem": scores.get("problem", 0.0) + scores.get("both", 0.0),
        "method": scores.get("method", 0.0) + scores.get("both", 0.0),
        "gap": 1.0 if _LITTLE_KNOWN.search(text) else roles["gap"],
        "aim": roles["aim"],
        "own_work": own_work,
        "cites_others": not own_work and bool(mask_citations(text).replacements),
        "points_back": bool(_POINTS_BACK.match(text)),
        "signpost": bool(_SIGNPOST.search(text)),
        "looks_ahead": bool(_LOOKS_AHEAD.search(text)),
        "hard_to_read": not (is_prose and _FEWEST_WORDS <= len(words) <= _MOST_WORDS),
        "early": 1.0 - position,
        f"in_{section_kind(sentence.section)}": 1.0,
    }
    if sentence.discourse:
        found[sentence.discourse] = 1.0
    return found
