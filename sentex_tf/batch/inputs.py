"""The files that a run reads."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sentex_tf import readers
from sentex_tf.batch.own_outputs import without_own_outputs
from sentex_tf.commands import describe_os_error
from sentex_tf.errors import InputError

STDIN = "-"


@dataclass(frozen=True, slots=True)
class Input:
    """One file to read.

    Attributes:
        name: Its path, or `STDIN`.
        status: What `stat` said when the run began; None for anything but a regular file.
        from_folder: Whether it was found in a folder rather than named.
        fault: Why it cannot be read, where that is known beforehand.
    """

    name: str
    status: os.stat_result | None = None
    from_folder: bool = False
    fault: str | None = None


def find_inputs(paths: Iterable[str | os.PathLike[str]]) -> list[Input]:
    """Return `paths` in order, with each folder replaced by the readable files under it."""
    inputs = []
    for path in paths:
        name = os.fspath(path)
        if name == STDIN:
            inputs.append(Input(STDIN))
        elif os.path.isdir(name):
            inputs += _folder_inputs(name)
        else:
            inputs.append(_file_input(name))
    return inputs


def _folder_inputs(name: str) -> list[Input]:
    files = []

    def unlisted(folder: Path, error: InputError) -> None:
        files.append(Input(str(folder), fault=str(error)))

    for file in without_own_outputs(readers.find_files(Path(name), unlisted)):
        files.append(_file_input(str(file), from_folder=True))
    empty = f"{name}: no papers or exports in this folder. Name a file to have it read anyway."
    return files or [Input(name, fault=empty)]


def _file_input(name: str, from_folder: bool = False) -> Input:
    try:
        status = os.stat(name)
    except FileNotFoundError:
        remedy = "Download it first." if "://" in name else "Check the path."
        return Input(name, None, from_folder, f"{name}: no such file or folder. {remedy}")
    except OSError as error:
        return Input(name, None, from_folder, describe_os_error(error))
    return Input(name, status if stat.S_ISREG(status.st_mode) else None, from_folder)
