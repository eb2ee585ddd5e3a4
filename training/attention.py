"""`python -m training.attention`: draw what one model, or several, attend to in a text."""

import argparse
import logging
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from sentex_tf.citations import mask_citations
from sentex_tf.commands import run_command
from sentex_tf.errors import InputError, UsageError, require
from sentex_tf.models.folder import find_model, read_info
from sentex_tf.segment import split_sentences
from training.arguments import at_least
from training.attention_views import (
    Attention,
    context_figure,
    passage_rows,
    pooling_figure,
    read_attention,
)
from training.run_folder import default_folder

logger = logging.getLogger("training.attention")

_LONGEST_NAME = 18


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m training.attention",
        description="Draw the pooling weights and the context-to-target attention of each "
        "sentence of a text, as PNG files and as a TensorBoard log.",
    )
    add = parser.add_argument
    add("text", metavar="TEXT", help="a few sentences, or - for standard input")
    add(
        "--model",
        action="append",
        metavar="NAME_OR_DIR",
        help="repeat it to compare models (default: the shipped one)",
    )
    add("--encoder", metavar="DIR", help="a folder that stands in for the models' hub encoder")
    add("--max-sentences", type=at_least(1), default=20, metavar="N", help="default: 20")
    add("--output", type=Path, metavar="DIR", help="default: a new folder under runs/")
    arguments = parser.parse_args(argv)
    for module in ("matplotlib", "tensorboard"):
        require(module, "train")

    sentences = _sentences(arguments.text)
    if len(sentences) > arguments.max_sentences:
        logger.warning(
            "Drawing the first %d of %d sentences; --max-sentences raises that.",
            *(arguments.max_sentences, len(sentences)),
        )
    rows = passage_rows(sentences)[: arguments.max_sentences]
    output = arguments.output or default_folder("attention", resume=False)
    if output.exists() and any(output.iterdir()):
        raise UsageError(f"{output} is not empty. Name a new --output.")
    folders = [find_model(model) for model in arguments.model or [None]]
    for folder in folders:
        # A missing encoder is reported before the wait for TensorFlow.
        read_info(folder, arguments.encoder)

    from sentex_tf.engines.tensorflow import tensorflow_engine
    from sentex_tf.models.model import Model

    views = {
        name: read_attention(tensorflow_engine(Model.load(folder, arguments.encoder)), rows)
        for name, folder in zip(_names(folders), folders, strict=True)
    }
    write_attention(output, views)
    logger.info("Wrote PNG files and a log. See it with: tensorboard --logdir %s", output)
    return 0


def write_attention(output: Path, views: Mapping[str, Sequence[Attention]]) -> None:
    """Write each named model's view of the same sentences.

    The models share each pooling picture. For its maps each has a folder, which TensorBoard
    takes for a run and shows beside the others.
    """
    from training.board import Board

    shared = Board(output)
    own = {n: Board(output / n) for n, some in views.items() if some[0].context is not None}
    for number, sentence in enumerate(zip(*views.values(), strict=True), 1):
        named = dict(zip(views, sentence, strict=True))
        png = shared.figure(f"pooling/sentence_{number}", pooling_figure(named))
        (output / f"pooling-{number}.png").write_bytes(png)
        for name, view in named.items():
            if maps := context_figure(view):
                png = own[name].figure(f"context/sentence_{number}", maps)
                (output / name / f"context-{number}.png").write_bytes(png)
    for board in (shared, *own.values()):
        board.flush()


def _sentences(text: str) -> list[str]:
    if text == "-":
        try:
            text = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError("Standard input is not UTF-8. Pass plain text.") from error
    elif re.fullmatch(r"\S{1,200}", text) and Path(text).is_file():
        raise UsageError(f"{text} is a file, but TEXT is the text itself. Use - and < {text}.")
    sentences = [" ".join(text[start:end].split()) for start, end in split_sentences(text)]
    if not sentences:
        raise UsageError("The text is empty. Give at least one sentence.")
    return [mask_citations(sentence).text for sentence in sentences]


def _names(folders: Sequence[Path]) -> list[str]:
    """Name each model for its run or its folder, with a number in front if two names clash."""
    resolved = (folder.resolve() for folder in folders)
    stems = (path.parent.name if path.name == "model" else path.name for path in resolved)
    names = [re.sub(r"[^\w-]+", "-", stem)[-_LONGEST_NAME:] or "model" for stem in stems]
    if len(set(names)) == len(names):
        return names
    return [f"{number}-{name}" for number, name in enumerate(names, 1)]


if __name__ == "__main__":
    sys.exit(run_command(main))
