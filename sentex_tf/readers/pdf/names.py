"""The words by which papers announce their parts."""

import re


def _any_of(names: str) -> str:
    return "(?:" + "|".join(name.strip() for name in re.split(r"[;\n]", names.strip())) + ")"


NUMBERING = re.compile(
    r"(?:(?i:Appendix) [A-Z\d]\b[.:]?|(?P<arabic>(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2}){0,4})[.)]?"
    r"|(?P<roman>[IVX]{1,4})\.|(?P<letter>[A-Z])\.?)(?: ?\|)? (?=[A-Z\d“\"(]|[a-z]+[A-Z])"
)
# What stands a tab's width before a heading or a list item.
LABEL = re.compile(r"[^\w\s]|\(?(?:[A-Za-z]|[IVXivx]{1,4}|[A-Z]?[\d.]{1,8})[.)]?(?: \|)?|\[\d+\]")
EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d{1,3}(?:\.\d{1,2})?[a-z]?\)$")
STATEMENT = re.compile(
    r"(?:Theorem|Lemma|Proof|Proposition|Corollary|Definition|Remark|Example|Assumption|Note)\b"
    r"(?= \d| of |[.:]|$)"
)
LIST_MARK = re.compile(r"[•◦▪■●‣∙·\uf0b7\uf0a7] ?|(?:[–*-]|\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})[.)]) ")
CAPTION = re.compile(
    r"(?i:(?:Supplementa\w+ |Extended Data |Appendix )?"
    r"(?:Fig(?:ure|\.)?|F I G U R E|Tab(?:le|\.)|T A B L E|Scheme|Algorithm|Listing|Chart|Box))"
    r" ?(?:[A-Z]\.?)?(?:\d{1,3}(?:\.\d{1,2})?|[IVX]{1,5})(?: ?[:|–—]|\.(?!\d)|$| (?=[A-Z]))"
)
ABSTRACT_LABEL = re.compile(
    r"(?:A ?(?i:b ?s ?t ?r ?a ?c ?t)|a b s t r a c t|abstract$"
    r"|(?P<summary>S ?(?i:u ?m ?m ?a ?r ?y)))(?: ?[:.—–|-]+ ?|$| (?=[A-Z]))"
)
KEYWORDS = re.compile(
    r"(?i:k ?e ?y[ -]?w ?o ?r ?d ?s?(?: and phrases)?|index terms|ccs concepts|pacs(?: numbers)?"
    r"|additional key words and phrases|acm reference format|jel (?:classification|codes?))"
    r"(?: ?[:.—–-]|$| (?=[A-Z]))"
)
ABSTRACT_PART = _any_of(
    """
    background(?: (?:and|&) (?:aims?|objectives?|purpose))?; context; importance; introduction
    objectives?; aims?; purpose; rationale; motivation; (?:study |research )?design(?: and methods)?
    (?:materials?|patients|subjects) (?:and|&) methods?; methods? (?:and|&) (?:results|findings)
    methods?; methodology(?:/principal findings)?; design, setting,? and participants; settings?
    participants; patients; interventions?; exposures?; main outcomes?(?: and)? measures?
    measurements; results?; findings; discussion; interpretation; significance; limitations
    conclusions?(?:(?: and |/)(?:relevance|significance))?; trial registration; funding
    """
)
MAIN_SECTION = re.compile(
    _any_of(
        """
        introduction; background; related work; (?:materials?|patients|subjects) (?:and|&) methods?
        (?:online )?methods?; methodology; experiments; results(?: and discussions?)?; discussion
        conclusions?; appendix; appendices; main
        """
    ),
    re.I,
)
REFERENCES = re.compile(
    r"(?:(?:supplementa\w+|additional|online|methods) )?references(?: and notes| cited| list)?"
    r"|bibliography|(?:literature|works) cited|notes and references|reference list",
    re.I,
)
# Statements about the paper, which say nothing of its subject.
DECLARATION = re.compile(
    _any_of(
        """
        acknowledge?ments?(?: and disclosure of funding)?; funding(?: information| sources?)?
        financial (?:support(?: and sponsorship)?|disclosures?); disclosures?; declarations?
        (?:declaration of )?(?:competing|conflicts? of|conflicting) (?:financial )?interests?
        (?:credit )?author(?:s|ship)?[’']?s? (?:contributions?|information|details|affiliations)
        (?:data|code) availability; availability of data and materials?; orcid(?: ids?)?
        ethics approval and consent to participate; consent for publication; open access
        institutional review board(?= statement); informed consent(?= statement)
        publisher[’']s note; (?:supplementary|supporting|additional) (?:information|files?)
        supplementary materials; abbreviations; checklist; neurips paper checklist; contents
        article info; a r t i c l e i n f o
        """
    )
    + "(?: statement)?",
    re.I,
)
IMPRINT = re.compile(
    r"(?:Copyright:? ?)?(?:©|Ⓒ|c ?[©○⃝])|Copyright:? (?:\(c\) )?\d{4}|Permission to make digital"
    r"|(?:\S{1,2} )?(?:19|20)\d\d (?:Elsevier|Published by|The Authors?\b)"  # A mismapped sign.
    r"|This (?:article |work )?is (?:an open[ -]access|licensed under)|Citation:|Edited by"
    r"|(?:Manuscript )?(?:Received|Accepted|Published)(?: online| on)?:? (?:\d|[A-Z][a-z]+\.? \d)"
    r"|[*∗†]? ?(?:Correspond(?:ence|ing [Aa]uthor)s?(?: to)?[:.]|E-?mail(?: address(?:es)?)?:)"
    r"|Address for correspondence|How to cite|DOI:|(?:https?://)\S+$|Preprint\. "
    r"|Manuscript received|Contents lists available|\(See (?:figure|legend) on|\(Continued"
)


def unnumbered(text: str) -> str:
    """Return a heading without its number and closing punctuation."""
    number = NUMBERING.match(text)
    return text[number.end() if number else 0 :].strip(" .:—–■|")


def is_back_matter(heading: str) -> bool:
    name = unnumbered(heading)
    return bool(REFERENCES.fullmatch(name) or DECLARATION.fullmatch(name))
