"""TensorFlow and Keras, imported with the right settings and without their start-up noise.

Importing this module takes seconds, so only code that runs the network does.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["keras", "ops", "tf"]


@contextmanager
def _quiet_standard_error() -> Iterator[None]:
    # The C++ libraries write to descriptor 2 before their log level takes effect.
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow leaves oneDNN off on AMD processors, where it is faster too.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

with _quiet_standard_error():
    import keras
    import tensorflow as tf
    from keras import ops

    tf.config.list_physical_devices()

if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":
    tf.get_logger().setLevel("ERROR")
