"""Runs the `sentex` command in this process, with the keyword engine."""

import json
from pathlib import Path
from types import SimpleNamespace

from sentex_tf import cli, engines
from tests.sentex_tf.fake_engine import ABSTRACT_TEXT, FakeEngine

ROOT = Path(__file__).parents[2]
SAMPLE_PDF = ROOT / "data/sample-paper.pdf"


class Command:
    """Call it with arguments for `sentex extract`. It works in `folder`."""

    def __init__(self, folder, monkeypatch, capsys):
        self.engine = FakeEngine()
        self.opened = []
        self._capsys = capsys
        monkeypatch.chdir(folder)
        monkeypatch.setattr(engines, "open_engine", self._open)

    def _open(self, *args, **kwargs):
        self.opened.append((args, kwargs))
        return self.engine

    def __call__(self, *arguments):
        status = cli.main(["extract", *map(str, arguments)])
        out, err = self._capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)


def write_records(path, *records):
    """Write JSON Lines. A record has the usual abstract unless it says otherwise."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"abstract": ABSTRACT_TEXT} | record) + "\n" for record in records)
    path.write_text("".join(lines))
    return path


def parse_records(text):
    return [json.loads(line) for line in text.splitlines()]
