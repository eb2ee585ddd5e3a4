import io
import os
import re

from sentex_tf.writers import text
from sentex_tf.writers.base import WriteOptions
from tests.sentex_tf.fake_engine import paper


class Terminal(io.BytesIO):
    def isatty(self):
        return True

    def fileno(self):
        return 1


def written(document, stream=None, **options):
    stream = stream or io.BytesIO()
    text.write([document], stream, WriteOptions(**options))
    return stream.getvalue().decode()


def test_a_paper_shows_its_digest():
    output = written(paper(title="Radar floods", source="a.pdf", year=2024))

    assert output.startswith("Radar floods\na.pdf · 2024\n\nProblem\n  - However, flood mapping")
    assert "\nFinding\n  - Errors fall by a third in our trials.\n" in output
    assert "Problem phrases  flood mapping" in output
    assert "Rivers rise" not in output


def test_all_shows_a_structured_abstract_and_every_labelled_sentence():
    output = written(paper(), view="all")

    assert "Abstract > Observation\n  neither  Errors fall" in output
    assert "Methods > Gauges\n  method   We fit" in output
    assert "Rivers rise" not in output


def test_a_lone_abstract_is_structured_unless_a_digest_is_asked_for_or_discourse_is_lacking():
    assert "Abstract > Technique\n  both     We propose" in written(paper(body=()))
    assert "\nAim\n" in written(paper(body=()), view="digest")
    assert "\nAim\n" in written(paper(body=(), without=["discourse"]))


def test_only_lists_all_sentences_of_its_labels():
    output = written(paper(), only={"neither"})

    assert re.findall(r"^  (\w+) +(\w+)", output, re.M) == [
        ("neither", "Errors"),
        ("neither", "Rivers"),
    ]


def test_an_empty_result_says_so():
    dull = paper(abstract="It rained.", body=())

    assert "No key sentences" in written(dull, view="digest")
    assert "No sentence is labelled both" in written(dull, only={"both"})


def test_a_terminal_gets_colour_and_wrapping_but_no_control_from_the_text(monkeypatch):
    monkeypatch.setattr(os, "get_terminal_size", lambda *_: os.terminal_size((40, 24)))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    document = paper(title="\x1b]0;x\x07 [red]a[/red] :dog:\x9b\u202e")
    output = written(document, Terminal())
    plain = re.sub(r"\x1b\[[\d;]*m", "", output)

    assert "\x1b[34m" in output
    assert plain.replace("\n", "").isprintable()
    assert "[red]a[/red] :dog:" in plain
    assert max(map(len, plain.splitlines())) <= 40
    assert plain.split() == written(document).split()
