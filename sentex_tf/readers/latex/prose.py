"""LaTeX to plain text by pylatexenc, taught which commands are prose and which are not."""

import re
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from sentex_tf.readers.cleaning import tidy

# Starts a paragraph that is a heading; its level follows.
HEADING = "\x03"

_LEVELS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
# Packages and classes have dozens of citing commands, and the same arguments for all.
_ANY_CITE = re.compile(r"\\(?!nocite|set)[a-zA-Z]{0,10}[cC]ite[a-zA-Z]{0,10}(?=\*?\s*[\[{])")
_SPACING = re.compile(r"\\(?:[vh]skip|kern|looseness|itemsep)\s*=?\s*-?[\d.]+(?:pt|in|[cme]m|ex)?")
_REFERENCES = "ref eqref autoref cref Cref pageref nameref vref subref"
# By their arguments: "*" an optional star, "[" an optional and "{" a required argument.
_DROPPED = {
    "*[{": "label footnote footnotetext thanks vspace hspace includegraphics caption todo index "
    "bibliography bibliographystyle keywords author affiliation affil address institute email "
    "title subtitle date titlerunning authorrunning pagestyle thispagestyle nocite color orcid "
    "marginpar missinginput ccsdesc pacs inst orcidID acks phantom graphicspath hypersetup "
    "icmltitle icmlkeywords icmltitlerunning IEEEauthorblockN IEEEauthorblockA linespread ead "
    "tnoteref corref fnref thanksref authornote "
    "shorttitle shortauthors cortext fntext tnotetext usepackage documentclass captionsetup",
    "[{{": "setlength setcounter addtocounter addtolength markboth fontsize rule captionof "
    "icmlauthor icmlaffiliation icmlcorrespondingauthor newtheorem",
    "{{{": "addcontentsline definecolor",
    "[": "footnotemark printbibliography",
    "": "maketitle tableofcontents xspace today",
}
_LAST_ARGUMENT = {
    "{": "texttt textsf textsc textup textmd textnormal mbox hbox underline uline hl "
    "mathrm mathbf mathit mathsf mathtt boldsymbol bm operatorname textsubscript num "
    "textsuperscript gls ac acs acl",
    "[{{": "href textcolor colorbox foreignlanguage",
    "[{": "hyperref",
}
_SYMBOLS = {
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "par": "\n\n",
    "newline": " ",
    "textcopyright": "©",
    "onedot": ".",
    "eg": "e.g.",
    "ie": "i.e.",
    "etal": "et al.",
}
_FUNCTIONS = "log ln exp max min sin cos tan arg sup inf lim det"
_BARE_SPECIAL = re.compile(r"(?<!\\)[%&#]")
_BARE_DOLLAR = re.compile(r"(?<!\\)\$")


def to_text(latex: str) -> str:
    """Convert LaTeX whose comments are gone. Blank lines part the paragraphs."""
    parsing, converter = _converters()
    latex = _SPACING.sub("", _ANY_CITE.sub(r"\\cite", latex))
    walker = latexwalker.LatexWalker(latex, latex_context=parsing, tolerant_parsing=True)
    text: str = converter.nodelist_to_text(walker.get_latex_nodes()[0])
    return text


def latex_field(text: str) -> str:
    """Convert a field of BibTeX or arXiv, where "%", "&" and "$" often mean themselves."""
    if not re.search(r"[\\{$]|--|``", text):
        return tidy(text)
    latex = _BARE_SPECIAL.sub(r"\\\g<0>", text)
    if len(_BARE_DOLLAR.findall(latex)) % 2 or re.search(
        r"\$\d[^$\\^_=]* [a-z]{2,} [^$]*\$\d", latex
    ):
        latex = _BARE_DOLLAR.sub(r"\\$", latex)
    # Before a number, "~" means "about".
    latex = re.sub(r"(?<![\w\\.])~(?= ?\d)", "∼", latex)
    try:
        return tidy(to_text(latex))
    except Exception:  # pylatexenc fails in many ways on commands that lack their arguments.
        return tidy(text)


def _last(node: Any, l2tobj: Any) -> str:
    arguments = node.nodeargd.argnlist if node.nodeargd else []
    return str(l2tobj.nodelist_to_text(arguments[-1:]))


def _verbatim(node: Any) -> str:
    last = node.nodeargd.argnlist[-1] if node.nodeargd else None
    return str(last.latex_verbatim()).strip("{}") if last else ""


def _cite(node: Any) -> str:
    keys = [key.strip() for key in _verbatim(node).split(",") if key.strip()]
    return f"[{'; '.join(f'@{key}' for key in keys)}]" if keys else ""


def _heading(node: Any, l2tobj: Any) -> str:
    return f"\n\n{HEADING}{_LEVELS[node.macroname]}{tidy(_last(node, l2tobj))}\n\n"


def _literal(node: Any) -> str:
    return re.sub(r"\\(?![a-z])", "", _verbatim(node)).replace("\\", " ").strip()


def _quantity(node: Any, l2tobj: Any) -> str:
    return f"{l2tobj.nodelist_to_text(node.nodeargd.argnlist[-2:-1])} {_literal(node)}"


@cache
def _converters() -> tuple[Any, Any]:
    rules: list[tuple[str, str, Any]] = [
        (" ".join(_LEVELS), "*[{", _heading),
        ("cite", "*[[{", _cite),
        (_REFERENCES, "*{", lambda node: "[ref]"),
        ("item", "[", "\n\n"),
        (
            "IEEEPARstart",
            "{{",
            lambda node, l2tobj: l2tobj.nodelist_to_text(node.nodeargd.argnlist),
        ),
        ("SI qty", "[{{", _quantity),
        ("url path nolinkurl si unit", "{", _literal),
        ("texorpdfstring", "{{", _last),
        ("enquote", "*{", lambda node, l2tobj: f"“{_last(node, l2tobj)}”"),
        *((names, arguments, lambda node: "") for arguments, names in _DROPPED.items()),
        *((names, arguments, _last) for arguments, names in _LAST_ARGUMENT.items()),
        *((name, "", symbol) for name, symbol in _SYMBOLS.items()),
        *((name, "", f"{name} ") for name in _FUNCTIONS.split()),
    ]
    each = [(name, arguments, how) for names, arguments, how in rules for name in names.split()]
    parsing = latexwalker.get_default_latex_context_db()
    parsing.add_context_category(
        "sentex",
        macros=[macrospec.MacroSpec(name, arguments) for name, arguments, _ in each],
        environments=[
            macrospec.EnvironmentSpec(name, arguments)
            for name, arguments in {"minipage": "[{", "multicols": "{", "spacing": "{"}.items()
        ],
        prepend=True,
    )
    writing = latex2text.get_default_latex_context_db()
    writing.add_context_category(
        "sentex",
        macros=[latex2text.MacroTextSpec(name, how) for name, _, how in each],
        prepend=True,
    )
    return parsing, latex2text.LatexNodes2Text(latex_context=writing, strict_latex_spaces=True)
