"""Citation numbers, superscripts and formulas of rich formats, in a form that plain text keeps."""

import re

FORMULA = "[formula]"

# XML cannot hold these two characters, so they are safe as temporary quotes.
_OPEN, _CLOSE = "\x01", "\x02"
_NUMBERS = re.compile(r"[\s\[(]*[1-9]\d{0,2}[a-z]?(?:[\s,;–−-]+[1-9]\d{0,2}[a-z]?)*[\s,;\])–-]*")
_QUOTED = f"{_OPEN}[^{_CLOSE}]*+{_CLOSE}"
_RUN = re.compile(rf"(?:[\[(] ?)?{_QUOTED}(?:[ ,;–−-]{{0,3}}{_QUOTED})*+(?: ?[\])])?")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_BEFORE_CITATION = re.compile(r"(?:\D[.,;:]|[a-z]{4}|\d{4}[.,])$")


def citation(text: str) -> str:
    """Note that `text` cites a work. `settle_citations` must follow."""
    return f"{_OPEN}{text.strip()}{_CLOSE}" if _NUMBERS.fullmatch(text) else text


def superscript(before: str, text: str) -> str:
    """A number raised after a word is a citation; after a digit it is a power, and stays raised."""
    if _OPEN in text:
        return text
    if _BEFORE_CITATION.search(before[-6:]):
        return citation(text)
    return text.translate(_RAISED) if before[-1:].isdigit() else text


def settle_citations(text: str) -> str:
    """Put each run of cited numbers in square brackets: bare, they would pass for quantities."""
    return _RUN.sub(_bracket, text) if _OPEN in text else text


def _bracket(match: re.Match[str]) -> str:
    run = match[0].replace(_OPEN, "").replace(_CLOSE, "").replace("−", "–")
    if "[" in run or "]" in run:
        return run
    numbers = run.strip("() ,;")
    if run.startswith("(") == run.endswith(")"):
        return f"[{numbers}]"
    return f"([{numbers}]" if run.startswith("(") else f"[{numbers}])"


def display_formula(content: str) -> str:
    """A placeholder that keeps the formula's closing punctuation, which belongs to the sentence."""
    last = content.rstrip()[-1:]
    return f" {FORMULA}{last if last in ('.', ',') else ''} "
