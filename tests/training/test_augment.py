import json
import subprocess
import sys

import pytest

from sentex_tf.errors import UsageError
from training import augment
from training.datasets import load_dataset


def test_it_writes_a_line_for_each_new_sentence(tmp_path, capsys):
    flags = ["--dataset=sample", "--max-documents=2", "--augmenter=random"]
    augment.main([*flags, "-o", str(tmp_path / "new.jsonl")])
    lines = [json.loads(line) for line in (tmp_path / "new.jsonl").read_text().splitlines()]
    gold = {s.text: s.label for d in load_dataset("sample").documents[:2] for s in d.sentences}
    assert {line["original"]: line["label"] for line in lines} == gold
    assert all("_" in line["text"] for line in lines)
    augment.main(flags)
    assert capsys.readouterr().out == (tmp_path / "new.jsonl").read_text()


def test_it_lists_the_commonest_expressions(tmp_path, capsys):
    (tmp_path / "list.txt").write_text("we propose a\nwe\n")
    flags = ["--dataset=sample", "--augmenter=fe-lexicon", f"--lexicon={tmp_path / 'list.txt'}"]
    augment.main([*flags, "--expressions=1"])
    count, expression = capsys.readouterr().out.split()
    assert (int(count) > 1, expression) == (True, "we")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--augmenter=random", "--expressions"], "finds no expressions"),
        (["--augmenter=random", "-o", "."], "is a folder"),
        (["--augmenter=random", "-o", f"{__file__}/new.jsonl"], "cannot be written"),
        (["--augmenter=fe-llm"], "--llm-url"),
    ],
)
def test_wrong_usage_is_named(flags, message, monkeypatch):
    monkeypatch.delenv("SENTEX_LLM_URL", raising=False)
    with pytest.raises(UsageError, match=message):
        augment.main(["--dataset=sample", *flags])


def test_the_commands_load_nothing_heavy(pytestconfig):
    code = (
        "import sys, training.augment, training.audit, training.icl;"
        "print(*{'tensorflow', 'spacy', 'openai', 'sklearn'} & set(sys.modules))"
    )
    assert not subprocess.check_output(
        [sys.executable, "-c", code], cwd=pytestconfig.rootpath
    ).strip()
