"""The author's own macros, which pylatexenc does not expand."""

import re
from dataclasses import dataclass

_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator)\*?"
    r"\s*\{?\s*\\(?P<name>[A-Za-z@]+|.)\s*\}?\s*"
    r"(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]{0,200})\]\s*)?)?(?=[{\\])"
    r"|\\[gex]?def\s*\\(?P<def>[A-Za-z@]+|.)(?P<parameters>[^{}\n]{0,40})\s*(?=\{)"
    r"|\\(?:re)?newenvironment\*?\s*\{[^{}]{1,60}\}(?:\s*\[[^\]]{0,200}\]){0,2}\s*(?=\{)"
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\?.)", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^\]]{0,500})\]")
# Papers restyle these, and the reader needs them as they are.
_KEPT = re.compile(
    r"(?:sub)*(?:section|paragraph)|chapter|(?:new|short)?cite[pt]?|(?:eq|auto|[cCh])?ref|title"
    r"|author|(?i:and)|abstract|maketitle|footnote|item|label|caption|begin|end"
)
_DEEPEST = 20
_LONGEST_GROUP = 50_000


class MacroLoopError(Exception):
    """Macros grow without end, or their braces never close."""


@dataclass(frozen=True, slots=True)
class Macro:
    count: int
    default: str | None
    body: str


def argument(text: str, start: int) -> tuple[str, int]:
    """The braced group or single token at `start`, and where it ends."""
    token = _TOKEN.match(text, start)
    if not token:
        return "", len(text)
    if token[1] != "{":
        return token[1], token.end()
    depth = 1
    for brace in _BRACE.finditer(text, token.end(), token.end() + _LONGEST_GROUP):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return text[token.end() : brace.start()], brace.end()
    raise MacroLoopError


def take_definitions(text: str) -> tuple[str, dict[str, Macro]]:
    """Return `text` without its definitions, and the macros that they define."""
    macros = {}
    parts = []
    done = 0
    while match := _DEFINITION.search(text, done):
        parts.append(text[done : match.start()])
        body, done = argument(text, match.end())
        name = match["name"] or match["def"]
        if not name:
            _, done = argument(text, done)
        elif not _KEPT.fullmatch(name) and not re.search(r"\\[a-z]*@[a-z]", body):
            count = int(match["count"] or 0) or (match["parameters"] or "").count("#")
            macros[name] = Macro(count, match["default"], body)
    return "".join(parts) + text[done:], macros


def expand(text: str, macros: dict[str, Macro]) -> str:
    """Replace each use of `macros`. A macro that uses its own name means the earlier meaning."""
    budget = 10 * len(text) + 200_000

    def expand_within(text: str, active: tuple[str, ...]) -> str:
        nonlocal budget
        parts = []
        done = position = 0
        while match := _COMMAND.search(text, position):
            name, position = match[1], match.end()
            if name not in macros or name in active:
                continue
            macro = macros[name]
            arguments, position = _arguments(text, position, macro)
            values = [expand_within(value, active) for value in arguments]
            body = _substitute(macro.body, values)
            budget -= len(body) + 10
            if budget < 0 or len(active) > _DEEPEST:
                raise MacroLoopError
            expanded = expand_within(body, (*active, name))
            # Braces keep the text from fusing with a command before it; they would hide \begin.
            bare = "\\begin" in expanded or "\\end" in expanded or re.search(r"cite\w*$", expanded)
            parts += [text[done : match.start()], expanded if bare else f"{{{expanded}}}"]
            done = position
        return "".join(parts) + text[done:]

    return expand_within(text, ())


def _arguments(text: str, position: int, macro: Macro) -> tuple[list[str], int]:
    values = []
    if macro.default is not None:
        option = _OPTION.match(text, position)
        values.append(option[1] if option else macro.default)
        position = option.end() if option else position
    while len(values) < macro.count:
        value, position = argument(text, position)
        values.append(value)
    return values, position


def _substitute(body: str, values: list[str]) -> str:
    def fill(match: re.Match[str]) -> str:
        value = "".join(values[int(match[2]) - 1 : int(match[2])])
        # A space keeps the value from fusing with a command before it.
        return f"{match[1]} {value}" if match[1] else value

    return re.sub(r"(\\[A-Za-z]+)?(?<!\\)#([1-9])", fill, body)
