"""The life of the local server: listen, follow the folder, drain."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from sentex_tf.errors import SentexError
from serving.local.catalogue import Catalogue
from serving.local.grpc_api import grpc_server
from serving.local.limits import Limits
from serving.local.rest_api import rest_application

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_DRAIN_SECONDS = 30


class _Handler(WSGIRequestHandler):
    # A client that falls silent must not hold up the drain for good.
    timeout = 10

    def log(self, *_: Any) -> None:
        pass


class _RestServer(ThreadedWSGIServer):
    # So that closing waits for the requests in progress.
    daemon_threads = False


@contextmanager
def listening(
    catalogue: Catalogue, limits: Limits, host: str, port: int, rest_port: int
) -> Iterator[tuple[str, str]]:
    """Serve, and yield the gRPC and REST addresses. Leaving lets accepted requests finish."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    name = f"[{host}]" if ":" in host else host

    def bound(number: int, flag: str) -> socket.socket:
        try:
            return socket.create_server((host, number), family=family)
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
            raise SentexError(
                f"Cannot listen on {name}:{number} ({cause}). Choose another {flag} or --host."
            ) from error

    with ExitStack() as stack:
        with bound(rest_port, "--rest-port") as listener:
            application = rest_application(catalogue, limits)
            rest = _RestServer(host, rest_port, application, _Handler, fd=listener.fileno())
            rest_port = listener.getsockname()[1]
        stack.callback(rest.server_close)
        # gRPC does not say why it cannot bind.
        bound(port, "--port").close()
        server = grpc_server(catalogue, limits)
        port = server.add_insecure_port(f"{name}:{port}")
        server.start()
        thread = threading.Thread(target=rest.serve_forever, args=(0.1,))
        thread.start()
        try:
            yield f"{name}:{port}", f"http://{name}:{rest_port}"
        finally:
            stopped = server.stop(_DRAIN_SECONDS)
            rest.shutdown()
            thread.join()
            stopped.wait()


def follow(catalogue: Catalogue, stop: threading.Event) -> None:
    """Refresh the catalogue until `stop` is set, reporting each problem once."""
    reported = None
    while not stop.wait(_POLL_SECONDS):
        try:
            catalogue.refresh()
            reported = None
        except (SentexError, OSError) as error:
            if str(error) != reported:
                logger.warning("%s The loaded versions stay.", error)
            reported = str(error)
