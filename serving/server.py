"""Serve an export: with tensorflow_model_server if it is on the PATH, or else from Python."""

import argparse
import hashlib
import logging
import os
import shutil
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from sentex_tf.commands import run_command
from sentex_tf.engines import wire
from sentex_tf.engines.server import MODEL_NAME
from sentex_tf.errors import ModelError, UsageError, require
from sentex_tf.files import cache_dir, write_text
from serving import layout
from serving.arguments import Parser, whole_number
from serving.local.limits import Limits

logger = logging.getLogger("serving")

_STOCK = "tensorflow_model_server"
_LOOPBACK = "127.0.0.1"


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(lambda: _run(_parser().parse_args(arguments)))


def _parser() -> Parser:
    parser = Parser("server", __doc__)
    add, port = parser.add_argument, whole_number(0, 65535)
    add("--models", required=True, type=Path, metavar="DIR", help="serving.export's --output")
    add("--port", type=port, default=8500, help="for gRPC (default: %(default)s)")
    add("--rest-port", type=port, default=8501, metavar="PORT", help="default: %(default)s")
    add("--builtin", action="store_true", help=f"serve from Python even if there is a {_STOCK}")
    add = parser.add_argument_group("the built-in server").add_argument
    add("--host", help=f"the address to listen on (default: {_LOOPBACK})")
    add(
        "--max-rows",
        type=whole_number(1, 100_000),
        metavar="N",
        help=f"the most rows in a request (default: {wire.MAX_ROWS})",
    )
    add(
        "--max-request-mb",
        type=whole_number(1, 2000),
        metavar="MB",
        help=f"the largest request (default: {wire.MAX_REQUEST_MB})",
    )
    return parser


def _run(args: argparse.Namespace) -> int:
    if not layout.find_versions(args.models):
        raise ModelError(
            f"{args.models}: holds no version folder. Give --models the folder above the "
            f"versions, or write one with: python -m serving.export --output {args.models}"
        )
    stock = None if args.builtin else shutil.which(_STOCK)
    if stock:
        _become_stock_server(stock, args)
    return _serve(args)


def _become_stock_server(program: str, args: argparse.Namespace) -> NoReturn:
    if args.host or args.max_rows or args.max_request_mb or not (args.port and args.rest_port):
        raise UsageError(
            f"{_STOCK} takes no --host, --max-rows, --max-request-mb or port 0. "
            "Leave those out, or add --builtin."
        )
    folder = args.models.resolve()
    # The folder's own file has the path that a container sees.
    config = wire.api("config.model_server_config_pb2").ModelServerConfig()
    config.model_config_list.config.append(layout.read_model_config(folder))
    config.model_config_list.config[0].base_path = str(folder)
    path = cache_dir("serving") / f"{hashlib.sha256(bytes(folder)).hexdigest()[:16]}.config"
    write_text(path, str(config))
    command = [
        program,
        f"--port={args.port}",
        f"--rest_api_port={args.rest_port}",
        f"--model_config_file={path}",
        "--allow_version_labels_for_unavailable_models=true",
    ]
    if (batching := folder / layout.BATCHING_CONFIG).exists():
        command += ["--enable_batching=true", f"--batching_parameters_file={batching}"]
    if (monitoring := folder / layout.MONITORING_CONFIG).exists():
        command.append(f"--monitoring_config_file={monitoring}")
    logger.warning("%s listens on every network interface. For loopback, add --builtin.", _STOCK)
    os.execv(program, command)


def _serve(args: argparse.Namespace) -> int:
    for module in ("tensorflow_serving", "grpc", "werkzeug"):
        require(module, "serve")
    from serving.local.catalogue import Catalogue
    from serving.local.running import follow, listening
    from serving.local.servable import silence_first_session

    silence_first_session()
    catalogue = Catalogue(args.models)
    catalogue.refresh()
    limits = Limits(args.max_rows or wire.MAX_ROWS, args.max_request_mb or wire.MAX_REQUEST_MB)
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    # In a thread of its own, so that a signal is heeded while a version loads.
    follower = threading.Thread(target=follow, args=(catalogue, stop))
    with listening(catalogue, limits, args.host or _LOOPBACK, args.port, args.rest_port) as at:
        follower.start()
        try:
            logger.info("Serving %s: gRPC at %s, REST at %s", MODEL_NAME, *at)
            # Not `stop.wait()`: the handler would need the lock that this thread may hold.
            while follower.is_alive() and not stop.is_set():
                follower.join(0.1)
            logger.info("Stopping, once the requests in progress are answered.")
        finally:
            stop.set()
    follower.join()
    return 0


if __name__ == "__main__":
    sys.exit(main())
