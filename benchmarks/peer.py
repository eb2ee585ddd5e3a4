"""Starts the PyTorch peer, `benchmarks.torch_peer`, in another Python."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from benchmarks.measure import ROOT
from sentex_tf.engines.devices import usable_cores
from sentex_tf.errors import SentexError, UsageError
from sentex_tf.models.folder import ModelInfo


def add_peer_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--torch-python",
        type=Path,
        metavar="PATH",
        help="the Python of an environment with torch and transformers; without it, no peer runs",
    )


def check_comparable(info: ModelInfo, python: Path | None) -> None:
    config = info.config
    if (
        config.architecture != "context-enhanced"
        or config.tuning != "adapters"
        or not config.phrases
    ):
        raise UsageError(
            "The benchmark compares the context-enhanced network, with adapters and phrases. "
            "Name such a model, or leave out --model."
        )
    if python and not python.is_file():
        raise UsageError(f"{python}: no such Python. docs/performance.md says how to make it.")


@contextmanager
def torch_peer(
    python: Path, folder: Path, info: ModelInfo, work: dict[str, Any]
) -> Iterator[Callable[[str], Any]]:
    """Yield a function that runs one of the peer's jobs. Between jobs the peer is idle."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({**work, "cores": usable_cores()}, file)
        file.flush()
        paths = [str(path.absolute()) for path in (python, folder, info.encoder.folder)]
        command = [paths[0], "-m", "benchmarks.torch_peer", *paths[1:], file.name]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT) as process:

            def run(job: str) -> Any:
                assert process.stdin and process.stdout
                with suppress(BrokenPipeError):
                    os.write(process.stdin.fileno(), f"{job}\n".encode())
                if not (answer := process.stdout.readline()):
                    raise SentexError(f"The peer stopped. {python} needs torch and transformers.")
                return json.loads(answer)

            run("warm_up")
            yield run
