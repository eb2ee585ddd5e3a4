"""Several worker processes: who they are, and how they agree without sharing a disk.

Every worker has to make the same calls in the same order. With one worker they do nothing.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from sentex_tf.commands import describe_os_error
from sentex_tf.errors import SentexError, UsageError

if TYPE_CHECKING:
    from sentex_tf.backend import keras, tf

_EXAMPLE = (
    '{"cluster": {"worker": ["HOST:PORT", "HOST:PORT"]}, "task": {"type": "worker", "index": 0}}'
)


def read_cluster() -> tuple[list[str], int]:
    """Return the addresses in `$TF_CONFIG`, the chief's first, and this worker's place in them."""
    try:
        return _parse(os.environ.get("TF_CONFIG", ""))
    except ValueError as error:
        raise UsageError(f"TF_CONFIG {error}. Set it like this: {_EXAMPLE}") from error


def _parse(text: str) -> tuple[list[str], int]:
    if not text:
        raise ValueError("is not set")
    try:
        config = json.loads(text)
    except ValueError as error:
        raise ValueError(f"is not JSON ({error})") from error
    match config:
        case {"cluster": dict(jobs), "task": {"type": str(job), "index": int(index)}}:
            pass
        case _:
            raise ValueError('needs a "cluster", and a "task" with a type and an index')
    for name, addresses in jobs.items():
        if name not in ("chief", "worker"):
            raise ValueError(f'has the job {name!r}, but only "chief" and "worker" train')
        if not isinstance(addresses, list) or not all(map(_is_address, addresses)):
            raise ValueError(f"needs a list of HOST:PORT for {name!r}")
    chief = jobs.get("chief", [])
    everyone = chief + jobs.get("worker", [])
    if len(chief) > 1 or len(set(everyone)) < len(everyone):
        raise ValueError("names two chiefs, or one address twice")
    if not 0 <= index < len(jobs.get(job, ())):
        raise ValueError(f"makes this {job} {index}, which its cluster does not list")
    return everyone, everyone.index(jobs[job][index])


def _is_address(value: object) -> bool:
    found = re.fullmatch(r"[^\s/]+:([0-9]+)", str(value))
    return found is not None and 0 < int(found[1]) < 2**16


def together(strategy: "tf.distribute.Strategy", work: Callable[[], Any]) -> list[Any]:
    """Return what `work` gives on each worker, the chief's first; it must fit into JSON.

    If it fails on one worker it fails on all, so that none is left waiting for the others.
    """
    workers, own = _place(strategy)
    if workers == 1:
        return [work()]
    try:
        report = {"value": work()}
    except (SentexError, OSError) as error:
        message = describe_os_error(error) if isinstance(error, OSError) else str(error)
        report = {"error": message, "usage": isinstance(error, UsageError)}
    mine = np.frombuffer(json.dumps(report).encode(), np.uint8)
    ends = np.cumsum(_sum(strategy, len(mine) * (np.arange(workers) == own)))
    joined = _sum(strategy, np.pad(mine, (ends[own] - len(mine), ends[-1] - ends[own])))
    reports = [json.loads(part.tobytes()) for part in np.split(joined.astype(np.uint8), ends[:-1])]
    for number, report in enumerate(reports):
        if "error" in report:
            origin = "" if number == own else f"Worker {number}: "
            raise (UsageError if report["usage"] else SentexError)(origin + report["error"])
    return [report["value"] for report in reports]


def copy_from_chief(
    strategy: "tf.distribute.Strategy", variables: Iterable["keras.Variable"]
) -> None:
    """Give every worker's `variables` the chief's values, bit for bit."""
    workers, own = _place(strategy)
    for variable in variables if workers > 1 else ():
        value = np.asarray(variable.numpy())
        bits = value.view(f"i{value.itemsize}")
        variable.assign(_sum(strategy, bits * (own == 0)).astype(bits.dtype).view(value.dtype))


@contextmanager
def explaining_lost_workers(strategy: "tf.distribute.Strategy") -> Iterator[None]:
    """Turn the errors by which TensorFlow reports a dead peer into one line."""
    from sentex_tf.backend import tf

    lost = tf.errors.UnavailableError, tf.errors.AbortedError, tf.errors.CancelledError
    try:
        yield
    except lost as error:
        if _place(strategy)[0] == 1:
            raise
        raise SentexError(
            "Another worker stopped or cannot be reached. Start all of them again with --resume."
        ) from error


def _place(strategy: "tf.distribute.Strategy") -> tuple[int, int]:
    """Return the number of workers, and this one's place among them."""
    from sentex_tf.backend import tf

    if not isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy):
        return 1, 0
    addresses, own = read_cluster()
    return len(addresses), own


def _sum(strategy: "tf.distribute.Strategy", numbers: np.ndarray) -> np.ndarray:
    """Add up the workers' integers. They travel as int64, which a GPU can reduce too."""
    from sentex_tf.backend import tf

    local = len(strategy.extended.worker_devices)

    def share(context: "tf.distribute.experimental.ValueContext") -> "tf.Tensor":
        first = context.replica_id_in_sync_group % local == 0
        return tf.constant(np.asarray(numbers * first, np.int64))

    shares = strategy.experimental_distribute_values_from_function(share)
    return np.asarray(strategy.reduce("SUM", shares, axis=None))
