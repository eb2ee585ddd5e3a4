"""Errors whose message is all that a user needs: the cause and the remedy, on one line."""

import importlib
from types import ModuleType


class SentexError(Exception):
    """A failure that commands print as one line, without a traceback."""


class InputError(SentexError):
    """A file, or one record of it, cannot be read. The message names the file."""


class ModelError(SentexError):
    """A model or an encoder cannot be found, loaded or run."""


class UsageError(SentexError):
    """The arguments contradict each other. Commands exit with status 2."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SentexError(
            f"{error.name or module} is not installed. "
            f'In the sentex checkout, run: pip install ".[{extra}]"'
        ) from error
