"""The optimizer and its learning rate."""

from sentex_tf.backend import keras, tf


class SummedAdam(keras.optimizers.Adam):
    """Adam for dense gradients that are already summed over the replicas.

    Keras clips before it sums, which would make the result depend on the number of devices.
    The arithmetic is Keras's own, but what all variables share is computed once: repeating it
    for each took a quarter of the time that tracing a step takes.
    """

    def _backend_update_step(
        self, gradients: list[tf.Tensor], variables: list[keras.Variable], rate: tf.Tensor
    ) -> None:
        step = tf.cast(self.iterations.value + 1, tf.float32)
        size = rate * tf.sqrt(1 - tf.pow(self.beta_2, step)) / (1 - tf.pow(self.beta_1, step))
        first, second, epsilon = map(tf.constant, (1 - self.beta_1, 1 - self.beta_2, self.epsilon))
        for gradient, variable in zip(gradients, variables, strict=True):
            index = self._get_variable_index(variable)
            mean = _move(self._momentums[index].value, gradient, first)
            square = _move(self._velocities[index].value, tf.square(gradient), second)
            variable.value.assign_sub(mean * size / (tf.sqrt(square) + epsilon), read_value=False)


def _move(average: tf.Variable, target: tf.Tensor, share: tf.Tensor) -> tf.Tensor:
    """Move this replica's copy of `average` a `share` of the way to `target`, and return it."""
    average.assign_add((target - average) * share, read_value=False)
    return tf.convert_to_tensor(average)


class LinearSchedule(keras.optimizers.schedules.LearningRateSchedule):
    """Rises to `peak` over `warmup` steps, then falls to zero at `total`, or stays if that is 0."""

    def __init__(self, peak: float, warmup: int, total: int) -> None:
        self.peak, self.warmup, self.total = peak, warmup, total

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        step = tf.cast(step, tf.float32)
        falling = (self.total - step) / (self.total - self.warmup) if self.total else 1.0
        return self.peak * tf.minimum((step + 1) / (self.warmup + 1), falling)
