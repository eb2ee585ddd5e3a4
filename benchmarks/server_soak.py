"""Clients against a built-in server of their own on loopback, with a version swap halfway.

Linux only: the server's memory is read from /proc.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc
import numpy as np

from benchmarks.measure import (
    ROOT,
    build_parser,
    paper_rows,
    positive,
    print_machine,
    print_table,
    run_python,
)
from sentex_tf.commands import run_command
from sentex_tf.engines import Row, wire
from sentex_tf.errors import SentexError

_DEADLINE = 60
_PERIODS = 10


@dataclass(frozen=True)
class Call:
    started: float
    seconds: float
    outcome: str


@contextmanager
def running_server(folder: Path) -> Iterator[tuple[str, int]]:
    """Yield the gRPC address and the process id."""
    flags = ["--models", str(folder), "--port", "0", "--rest-port", "0", "--builtin"]
    command = [sys.executable, "-m", "serving.server", *flags]
    log = folder / "server.log"
    with log.open("w") as stream, subprocess.Popen(command, cwd=ROOT, stderr=stream) as process:
        try:
            while not (found := re.search(r"gRPC at (\S+),", log.read_text())):
                if process.poll() is not None:
                    raise SentexError(f"The server did not start: {log.read_text()[-300:]}")
                time.sleep(0.2)
            yield found[1], process.pid
            process.terminate()
            if process.wait(2 * _DEADLINE):
                raise SentexError(f"The server did not stop cleanly: {log.read_text()[-300:]}")
        finally:
            process.kill()


def client(
    address: str, rows: Sequence[Row], size: int, seed: int, stop: threading.Event
) -> list[Call]:
    """Send one request after another. There are no retries, which would hide a failure."""
    choose = random.Random(seed)
    calls = []
    with grpc.insecure_channel(address) as channel:
        stub = wire.api("apis.prediction_service_pb2_grpc").PredictionServiceStub(channel)
        while not stop.is_set():
            request = wire.api("apis.predict_pb2").PredictRequest(
                model_spec={"name": "sentex", "signature_name": "annotate"}
            )
            first = choose.randrange(len(rows) - size + 1)
            wire.write_tensors(request.inputs, wire.row_inputs(rows[first : first + size]))
            started = time.monotonic()
            try:
                response = stub.Predict(request, timeout=_DEADLINE)
                whole = len(response.outputs["length"].int_val) == size
                outcome = f"version {response.model_spec.version.value}" if whole else "short"
            except grpc.RpcError as error:
                outcome = error.code().name
                stop.wait(0.1)
            calls.append(Call(started, time.monotonic() - started, outcome))
    return calls


def resident_mb(pid: int) -> float:
    found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else float("nan")


def figures(calls: Sequence[Call]) -> list[object]:
    failed = sum(not call.outcome.startswith("version") for call in calls)
    times = [1000 * call.seconds for call in calls] or [float("nan")]
    return [len(calls), failed, *(f"{one:.0f}" for one in np.percentile(times, [50, 99]))]


def main() -> int:
    parser = build_parser(__doc__, repeats=None)
    for flag, default, help in [
        ("--clients", 8, "how many call at once"),
        ("--seconds", 300, "for how long"),
        ("--rows", 8, "the sentences in a request"),
        ("--sentences", 500, "how many of the papers' sentences to draw from"),
    ]:
        parser.add_argument(
            flag, type=positive, default=default, help=f"{help} (default: {default})"
        )
    args = parser.parse_args()
    rows = paper_rows(args.papers, max(args.sentences, args.rows))
    print_machine()
    stop = threading.Event()
    period = args.seconds / _PERIODS
    memory = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_python(
            "-m",
            "serving.export",
            "--output",
            folder,
            *(["--model", args.model] if args.model else []),
        )
        shutil.copytree(folder / "1", folder / "next")
        with running_server(folder) as (address, pid), ThreadPoolExecutor(args.clients) as pool:
            start = time.monotonic()
            try:
                clients = [
                    pool.submit(client, address, rows, args.rows, i, stop)
                    for i in range(args.clients)
                ]
                for number in range(_PERIODS):
                    if number == _PERIODS // 2:
                        (folder / "next").rename(folder / "2")
                    time.sleep(max(start + (number + 1) * period - time.monotonic(), 0))
                    memory.append(resident_mb(pid))
            finally:
                stop.set()
            calls = [call for one in clients for call in one.result()]

    table = []
    for number, megabytes in enumerate(memory):
        some = [c for c in calls if min((c.started - start) // period, _PERIODS - 1) == number]
        table.append([f"{(number + 1) * period:g}", *figures(some), f"{megabytes:.0f}"])
    header = ["Up to second", "Requests", "Failed", "p50 ms", "p99 ms", "Server MB"]
    print_table(header, [*table, ["All", *figures(calls), ""]])
    outcomes = Counter(call.outcome for call in calls)
    print(f"{len(calls) * args.rows / args.seconds:.0f} sentences a second; {dict(outcomes)}")
    if "version 2" not in outcomes:
        print("The new version was not ready before the end. Raise --seconds.")
    return int(set(outcomes) != {"version 1", "version 2"})


if __name__ == "__main__":
    sys.exit(run_command(main))
