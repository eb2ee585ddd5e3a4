"""The process that parses PDFs, kept between files and replaced when it hangs or crashes.

It is a plain subprocess: a fork is unsafe once TensorFlow has started its threads, and
`multiprocessing` would run the caller's script again.
"""

import atexit
import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, Any

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadOptions

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_STARTUP_SECONDS = 120
_PROGRESS = "progress"
_CLOSED = "closed"


class _Worker:
    """One child process. It answers a request with progress marks, then a result."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        self.replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        arguments = (self.process.stdout, self.replies)
        threading.Thread(target=_forward, args=arguments, daemon=True).start()

    def usable(self) -> bool:
        return self.owner == os.getpid() and self.process.poll() is None

    def ask(self, path: Path, options: ReadOptions) -> Document | InputError:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # A dead worker shows as a closed pipe below.
            pickle.dump((path.absolute(), str(path), options), self.process.stdin)
            self.process.stdin.flush()
        started = False  # Starting Python on a busy machine is not the file's fault.
        patience = min(max(options.pdf_timeout, 0), threading.TIMEOUT_MAX)
        while True:
            try:
                reply = self.replies.get(timeout=patience if started else _STARTUP_SECONDS)
            except queue.Empty:
                raise InputError(
                    f"{path}: reading made no progress for {options.pdf_timeout:g} s. "
                    "Save a new copy from a PDF viewer, or allow more time with --pdf-timeout."
                ) from None
            if reply == _CLOSED:
                raise InputError(
                    f"{path}: the PDF parser crashed on this file. Save a new copy from a viewer."
                    if started
                    else f"{path}: the PDF parser did not start. Reinstall sentex and pypdfium2."
                )
            if reply != _PROGRESS:
                return reply
            started = True

    def stop(self) -> None:
        if self.owner == os.getpid():
            self.process.kill()
            self.process.wait()
            if self.process.stdin:
                with contextlib.suppress(OSError):
                    self.process.stdin.close()


_idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()


def parse_in_worker(path: Path, options: ReadOptions) -> Document:
    """Parse `path` in an idle worker, or in a new one where other threads hold them all."""
    worker = _take()
    try:
        result = worker.ask(path, options)
    except BaseException:  # Also after Ctrl-C, or its late answer would go to the next file.
        worker.stop()
        raise
    _idle.put(worker)
    if isinstance(result, InputError):
        raise result
    return result


def _take() -> _Worker:
    with contextlib.suppress(queue.Empty):
        while not (worker := _idle.get_nowait()).usable():
            worker.stop()
        return worker
    return _Worker()


@atexit.register
def stop_workers() -> None:
    """End the idle workers. The next PDF starts a new one."""
    with contextlib.suppress(queue.Empty):
        while True:
            _idle.get_nowait().stop()


def _forward(stream: IO[bytes], messages: queue.SimpleQueue[Any]) -> None:
    with stream, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(stream))
    messages.put(_CLOSED)


def serve() -> None:
    """Answer requests on standard input until the parent goes away."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a library prints may land among the replies.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def send(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    # PDFium runs without the interpreter lock, so these threads act even while it hangs.
    def listen() -> None:
        _forward(sys.stdin.buffer, requests)
        os._exit(0)

    def watch(parent: int) -> None:  # A fork of the parent can hold the pipe open.
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()

    from sentex_tf.readers.pdf.parse import parse

    while (request := requests.get()) != _CLOSED:
        path, name, options = request
        send(_PROGRESS)
        try:
            send(parse(path, name, options, lambda: send(_PROGRESS)))
        except InputError as error:
            send(InputError(str(error)))
        except Exception as error:
            cause = f"{name}: the page layout could not be read ({type(error).__name__})."
            send(InputError(f"{cause} Save a new copy from a PDF viewer."))
    os._exit(0)
