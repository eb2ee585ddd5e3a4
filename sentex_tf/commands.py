"""What every command does around its work: messages, errors and exit statuses."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sentex_tf.errors import SentexError, UsageError

_LOGGERS = ("sentex_tf", "training", "serving")
# A shell reports death by a signal as 128 plus its number: SIGINT is 2 and SIGPIPE 13.
_INTERRUPTED = 130
_BROKEN_PIPE = 141
# C0 and C1 controls, which drive a terminal, and the marks that reorder what it shows.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return `text` with line breaks and tabs kept, and nothing that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Return `text` as one printable line, with each run of white space as a single space."""
    return printable(" ".join(text.split()))


def describe_os_error(error: OSError) -> str:
    """Return "file: cause." without Python's "[Errno 13]"."""
    if error.strerror is None:
        return str(error)
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."


def run_command(main: Callable[[], int]) -> int:
    """Run `main` and return the exit status: its own, 1 for a failure, 2 for wrong usage.

    `SentexError` and `OSError` are printed as one line. Anything else is a bug, and keeps its
    traceback. Ctrl-C gives 130, and a reader that closes the pipe early 141.
    """
    with _logging_to_stderr():
        try:
            status = main()
            sys.stdout.flush()
            return status
        except SentexError as error:
            _print_error(str(error))
            return 2 if isinstance(error, UsageError) else 1
        except BrokenPipeError:
            _discard_unwritable_output()
            return _BROKEN_PIPE
        except OSError as error:
            _print_error(describe_os_error(error))
            _discard_unwritable_output()
            return 1
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return _INTERRUPTED


def _print_error(message: str) -> None:
    print(f"error: {one_line(message)}", file=sys.stderr)


def _discard_unwritable_output() -> None:
    """Keep Python's own flush at exit from failing a second time, with a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        level = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        # Through tqdm, so that a message does not tear a progress bar.
        with suppress(BrokenPipeError):
            tqdm.write(level + printable(self.format(record)), file=sys.stderr)


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    handler = _StderrHandler()
    loggers = [logging.getLogger(name) for name in _LOGGERS]
    before = [(logger.level, logger.propagate) for logger in loggers]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        # TensorFlow's absl gives the root logger a handler, which would repeat each message.
        logger.propagate = False
    try:
        yield
    finally:
        for logger, (level, propagate) in zip(loggers, before, strict=True):
            logger.removeHandler(handler)
            logger.setLevel(level)
            logger.propagate = propagate
