"""What this machine can compute on."""

import ctypes
import importlib.util
import os

# Past this, the Python between batches is what limits the speed.
_MAX_CORES = 32


def usable_cores() -> int:
    """Return the cores that this process may run on; `taskset` lowers it."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), _MAX_CORES)
    return min(os.cpu_count() or 1, _MAX_CORES)


def has_gpu() -> bool:
    """Whether TensorFlow has a GPU. It is imported only once the driver has shown one."""
    if not _cuda_is_ready():
        return False
    from sentex_tf.backend import tf

    return bool(tf.config.list_physical_devices("GPU"))


def _cuda_is_ready() -> bool:
    """Whether there is a visible NVIDIA GPU, and the cuDNN that TensorFlow needs to use it."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    from ctypes.util import find_library

    in_wheel = importlib.util.find_spec("nvidia") and importlib.util.find_spec("nvidia.cudnn")
    if not (in_wheel or find_library("cudnn")):
        return False
    count = ctypes.c_int(0)
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return not failed and count.value > 0
