"""Where training runs: the distribution strategy and the precision that suits it."""

import argparse
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sentex_tf.errors import SentexError, UsageError, require
from training.arguments import at_least
from training.cluster import read_cluster

if TYPE_CHECKING:
    from sentex_tf.backend import tf

logger = logging.getLogger(__name__)

STRATEGIES = ("auto", "mirrored", "multi-worker", "tpu")
PRECISIONS = ("auto", "float32", "bfloat16")
# Ampere, the first NVIDIA generation that computes in bfloat16.
_BFLOAT16_CAPABILITY = (8, 0)


def add_strategy_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("hardware").add_argument
    add(
        "--strategy",
        choices=STRATEGIES,
        default="auto",
        help="default: multi-worker if TF_CONFIG is set, tpu if there is one, mirrored with "
        "several GPUs, else one device",
    )
    add(
        "--devices",
        type=at_least(1, below=65),
        metavar="N",
        help="mirror over N GPUs (default: all); without a GPU, over N virtual CPUs",
    )
    add(
        "--precision",
        choices=PRECISIONS,
        default="auto",
        help="default: bfloat16 on accelerators that have it, else float32",
    )
    add("--xla", action="store_true", help="compile the training step, as a TPU always does")


def open_strategy(name: str = "auto", devices: int | None = None) -> "tf.distribute.Strategy":
    """Return one of `STRATEGIES`. Call it before TensorFlow has run any operation."""
    if name == "auto" and devices:
        name = "mirrored"
    elif name == "auto" and os.environ.get("TF_CONFIG", "") not in ("", "{}"):
        name = "multi-worker"
    if devices and name != "mirrored":
        raise UsageError("--devices is for --strategy mirrored. Leave it out.")
    if name == "multi-worker":
        return _join_cluster(*read_cluster())
    if name == "tpu" and not _count("TPU"):
        raise SentexError(
            "TensorFlow sees no TPU on this machine. Run on a TPU VM with TensorFlow's TPU build, "
            "or leave out --strategy."
        )
    if name != "mirrored" and _count("TPU"):
        # Any other address would make TensorFlow ask a cloud's metadata server.
        return _official_strategy("tpu", tpu_address="local")
    if name == "mirrored" or _count("GPU") > 1:
        return _mirrored(devices)

    from sentex_tf.backend import tf

    return tf.distribute.get_strategy()


@contextmanager
def using_precision(name: str = "auto") -> Iterator[str]:
    """Make the networks built inside compute in one of `PRECISIONS`; yield the one chosen.

    Weights stay float32. bfloat16 has float32's range, so the loss needs no scaling.
    """
    from sentex_tf.backend import keras

    if name == "auto":
        name = "bfloat16" if _has_bfloat16() else "float32"
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy("mixed_bfloat16" if name == "bfloat16" else name)
    try:
        yield name
    finally:
        keras.config.set_dtype_policy(before)


def has_accelerator() -> bool:
    return bool(_count("GPU") or _count("TPU"))


def is_chief(strategy: "tf.distribute.Strategy") -> bool:
    """Whether this process is the one that writes files."""
    return bool(strategy.extended.should_checkpoint)


def needs_fixed_shapes(strategy: "tf.distribute.Strategy") -> bool:
    from sentex_tf.backend import tf

    return isinstance(strategy, tf.distribute.TPUStrategy)


def _mirrored(devices: int | None) -> "tf.distribute.Strategy":
    from sentex_tf.backend import tf

    gpus = _count("GPU")
    if gpus and (devices or 0) > gpus:
        raise UsageError(f"--devices is {devices}, but TensorFlow sees {gpus} GPU(s). Lower it.")
    if gpus or not devices:
        return _official_strategy("mirrored", num_gpus=devices or gpus)
    # distribute_utils knows only one CPU device.
    parts = [tf.config.LogicalDeviceConfiguration() for _ in range(devices)]
    tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], parts)
    return tf.distribute.MirroredStrategy([f"CPU:{number}" for number in range(devices)])


def _join_cluster(addresses: list[str], own: int) -> "tf.distribute.Strategy":
    from sentex_tf.backend import tf

    logger.info(
        "Worker %d of %d, at %s, waits for the others.", own, len(addresses), addresses[own]
    )
    try:
        return _official_strategy("multi_worker_mirrored")
    except tf.errors.OpError as error:
        raise SentexError(
            f"Cannot join the workers from {addresses[own]} ({error.message[:100]}). Check that "
            "its port is free, and that all of them start with the same cluster in TF_CONFIG."
        ) from error


def _official_strategy(name: str, **options: object) -> "tf.distribute.Strategy":
    utils = require("official.common.distribute_utils", "distribute")
    return utils.get_distribution_strategy(name, **options)


def _has_bfloat16() -> bool:
    from sentex_tf.backend import tf

    capabilities = [
        tf.config.experimental.get_device_details(gpu).get("compute_capability", (0, 0))
        for gpu in tf.config.list_physical_devices("GPU")
    ]
    return bool(_count("TPU")) or min(capabilities, default=(0, 0)) >= _BFLOAT16_CAPABILITY


def _count(kind: str) -> int:
    from sentex_tf.backend import tf

    return len(tf.config.list_physical_devices(kind))
