"""Attention under readable names, its figures, and `training.attention`."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer

from sentex_tf.commands import run_command
from sentex_tf.engines import Row, open_engine
from training import attention
from training.attention_views import MAX_PIECES, MAX_WORDS, context_figure, read_attention
from training.plots import confusion_figure, head_maps, pooling_heat_map, to_png

AWKWARD = [r"$\frac{$", "$x^2$", "<b>", "解析", "\x1b[31m", "\ud800", "w" * 500]


def command(*arguments):
    return run_command(lambda: attention.main(list(map(str, arguments))))


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


@pytest.fixture(scope="module")
def engine(tiny_model):
    return open_engine(tiny_model, "tensorflow")


def test_a_word_weighs_what_its_pieces_do(engine):
    row = Row("We use Zq-x data.", previous="It is hard to parse this new task and that.")
    (view,) = read_attention(engine, [row])
    ((_, outputs),) = engine.outputs([row])
    pieces = outputs["pooling"]

    assert view.keys == ["[CLS]", "We", "use", "Z", "##q", "-", "x", "data", ".", "[SEP]"]
    assert view.words == ["[CLS]", "We", "use", "Zq-x", "data", ".", "[SEP]"]
    np.testing.assert_allclose(view.pooling, [*pieces[:3], pieces[3:7].sum(), *pieces[7:]], 1e-5)
    assert view.queries[:4] == ["[CLS] | [CLS]", "It | END", "is | [SEP]", "hard | ·"]
    assert view.context.shape == (8, len(view.queries), len(view.keys))
    np.testing.assert_allclose(view.context.sum(axis=-1), 1, 1e-5)


def test_a_huge_sentence_gives_pictures_of_bounded_size(engine):
    (view,) = read_attention(engine, [Row("data " * 5000)])
    assert len(view.words) == len(view.pooling) == MAX_WORDS + 3
    assert view.pooling.sum() == pytest.approx(1, abs=1e-4)
    figure = context_figure(view)
    assert f"first {MAX_PIECES} of 512 pieces" in texts(figure)[0]
    assert max(figure.get_size_inches()) < 50


@pytest.mark.filterwarnings("error")
def test_text_is_drawn_as_it_is():
    size = len(AWKWARD)
    for figure in (
        pooling_heat_map(AWKWARD, {AWKWARD[0]: np.ones(size) / size}, AWKWARD[0]),
        confusion_figure(np.zeros((size, size), int), AWKWARD, AWKWARD[0]),
        head_maps(np.zeros((1, size, size)), AWKWARD, AWKWARD, AWKWARD[0]),
    ):
        assert set(AWKWARD[:4]) <= set(texts(figure))
        assert Image.open(io.BytesIO(to_png(figure, dpi=30))).format == "PNG"


def test_figures_put_each_number_in_its_place():
    def place(figure, text):
        return [t.get_position() for t in figure.axes[0].texts if t.get_text() == text]

    figure = pooling_heat_map(["we", "parse"], {"a": [0.25, 0.75], "b": [0.4, 0.6]})
    assert place(figure, "40") == [(place(figure, "we")[0][0], place(figure, "b")[0][1])]
    figure = confusion_figure([[1, 2], [3, 4]], ["yes", "no"])
    (predicted_no, _), (_, gold_yes) = place(figure, "no"), place(figure, "yes")
    assert place(figure, "2")[0] == pytest.approx((predicted_no[0], gold_yes[1]))
    with pytest.raises(ValueError, match="needs 2 weights"):
        pooling_heat_map(["we", "parse"], {"a": [1.0]})


def test_the_command_compares_two_models(tiny_model, make_model, tmp_path, monkeypatch, capsys):
    make_model(architecture="bilstm-att").save(tmp_path / "my *run*" / "model")
    text = io.TextIOWrapper(io.BytesIO(b"Parsing is hard [3]. We use data. It is new."))
    monkeypatch.setattr(sys, "stdin", text)
    drawn = []
    monkeypatch.setattr("training.board.to_png", lambda f: drawn.append(texts(f)) or to_png(f))
    output = tmp_path / "out"
    models = ["--model", tiny_model, "--model", tmp_path / "my *run*"]
    assert command("-", *models, "--max-sentences", 2, "--output", output) == 0

    assert "first 2 of 3 sentences" in capsys.readouterr().err
    assert "CITE" in drawn[0]
    assert [text.split(":")[0] for text in drawn[0] if ": " in text] == ["tiny", "my-run-"]
    files = {path.relative_to(output).as_posix() for path in output.rglob("*.png")}
    assert files == {"pooling-1.png", "pooling-2.png", "tiny/context-1.png", "tiny/context-2.png"}
    log = EventMultiplexer().AddRunsFromDirectory(str(output)).Reload()
    assert {run: set(tags) for run, tags in log.PluginRunToTagToContent("images").items()} == {
        ".": {"pooling/sentence_1", "pooling/sentence_2"},
        "tiny": {"context/sentence_1", "context/sentence_2"},
    }


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([" "], 2, "The text is empty"),
        (["paper.txt"], 2, "is a file"),
        (["We parse.", "--output", "."], 2, "is not empty"),
        (["We parse.", "--model", "nothing"], 1, "not a model"),
    ],
)
def test_a_mistake_is_one_line(arguments, status, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.txt").write_text("We parse.")
    assert command(*arguments) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "runs").exists()


def test_the_commands_start_without_tensorflow():
    code = "import sys, training.attention, training.run; sys.exit('tensorflow' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
