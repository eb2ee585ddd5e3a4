"""Sentences a second of the `cpu` preset's training step, beside the same step in PyTorch."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from benchmarks.measure import (
    build_parser,
    in_turn,
    positive,
    print_machine,
    print_table,
    read_papers,
    spread,
)
from benchmarks.peer import add_peer_argument, check_comparable, torch_peer
from sentex_tf.commands import run_command
from sentex_tf.models.folder import find_model, read_info, read_trained_weights
from training.datasets import PROBLEM_METHOD
from training.examples import sentence_stream
from training.settings import Settings


def main() -> int:
    parser = build_parser(__doc__)
    parser.add_argument("--steps", type=positive, default=10, help="in a round (default: 10)")
    add_peer_argument(parser)
    arguments = parser.parse_args()
    folder = find_model(arguments.model)
    info = read_info(folder)
    check_comparable(info, arguments.torch_python)
    print_machine()
    settings = Settings(epochs=1)
    # A step costs the same whatever the gold, so every sentence gets the same label.
    papers = [
        replace(paper, sentences=tuple(replace(s, label="neither") for s in paper.sentences))
        for paper in read_papers(arguments.papers, arguments.steps * settings.batch_size)
    ]

    from sentex_tf.models.model import Model
    from training.trainer import Trainer

    model = Model.create(info)
    model.set_weights(read_trained_weights(folder))
    trainer = Trainer(model, [sentence_stream(papers, settings.window, True)], settings)
    steps = trainer.steps[: arguments.steps]
    batches = [trainer.batcher.batch(step.task, step.groups) for step in steps]
    step_function = trainer.step_functions[PROBLEM_METHOD]
    step_function(batches[0])
    contenders: dict[str, Callable[[], object]] = {
        "sentex": lambda: [float(step_function(batch)["label"]) for batch in batches]
    }
    with ExitStack() as stack:
        if arguments.torch_python:
            work = {"batches": [{k: v.tolist() for k, v in batch.items()} for batch in batches]}
            peer = stack.enter_context(torch_peer(arguments.torch_python, folder, info, work))
            contenders["PyTorch"] = partial(peer, "train")
        seconds = in_turn(contenders, arguments.repeats)

    sentences = sum(len(batch["labels"]) for batch in batches)
    print(f"{len(batches)} steps, {sentences} sentences\n")
    print_table(
        ["", "Sentences a second"],
        [[name, spread([sentences / s for s in taken], 1)] for name, taken in seconds.items()],
    )
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
