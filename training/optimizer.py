"""The optimizer and its learning rate."""

from sentex_tf.backend import keras, tf


class SummedAdam(keras.optimizers.Adam):
    """Adam for gradients that are already summed over the replicas.

    Keras clips before it sums, which would make the result depend on the number of devices.
    """

    def _all_reduce_sum_gradients(self, grads_and_vars: list) -> list:
        return grads_and_vars


class LinearSchedule(keras.optimizers.schedules.LearningRateSchedule):
    """Rises to `peak` over `warmup` steps, then falls to zero at `total`, or stays if that is 0."""

    def __init__(self, peak: float, warmup: int, total: int) -> None:
        self.peak, self.warmup, self.total = peak, warmup, total

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        step = tf.cast(step, tf.float32)
        falling = (self.total - step) / (self.total - self.warmup) if self.total else 1.0
        return self.peak * tf.minimum((step + 1) / (self.warmup + 1), falling)
