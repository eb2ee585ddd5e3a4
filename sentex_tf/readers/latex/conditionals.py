"""`\\iffalse` blocks and the author's own switches, which choose between versions of the text."""

import re

_TOKEN = re.compile(
    r"\\(?:newif\s*\\if(?P<new>[a-zA-Z]+)|let\s*\\if[a-zA-Z@]+\s*=?\s*\\[a-zA-Z@]+"
    r"|if(?!f\b|thenelse|toggle|bool)(?P<test>[a-zA-Z]*)|(?P<turn>else|fi)"
    r"|(?P<switch>[a-zA-Z]+)(?P<value>true|false))(?![a-zA-Z])"
)


def resolve_conditionals(text: str, switches: dict[str, bool]) -> str:
    """Remove the branches that are not typeset. Of a test that is not known, both stay.

    `switches` is updated with those that `text` declares and sets.
    """
    parts = []
    open_tests: list[bool | None] = []
    done = false_count = 0
    for match in _TOKEN.finditer(text):
        was_hidden = false_count > 0
        if match["test"] is not None:
            open_tests.append(switches.get(match["test"]))
            false_count += open_tests[-1] is False
        elif match["turn"] and open_tests:
            outcome = open_tests.pop()
            false_count -= outcome is False
            if match["turn"] == "else":
                open_tests.append(None if outcome is None else not outcome)
                false_count += outcome is True
        elif match["new"]:
            switches[match["new"]] = False
        elif match["switch"] in switches and not was_hidden:
            switches[match["switch"]] = match["value"] == "true"
        if false_count and not was_hidden:
            parts.append(text[done : match.start()])
            done = match.start()
        elif was_hidden and not false_count:
            done = match.end()
    return "".join(parts) + text[done:]
