"""One run's TensorBoard log.

Sentences appear only inside images. TensorBoard renders its text summaries as Markdown, so
none is written.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentex_tf.backend import tf
from sentex_tf.commands import one_line
from training.plots import confusion_figure, to_png

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Board:
    """Adds an event file to `folder`."""

    def __init__(self, folder: Path) -> None:
        # Python's error for a folder that cannot be made is the clearer one.
        folder.mkdir(parents=True, exist_ok=True)
        self._writer = tf.summary.create_file_writer(str(folder))

    def scalars(self, values: Mapping[str, float], step: int) -> None:
        with self._writer.as_default(step):
            for tag, value in values.items():
                tf.summary.scalar(tag, value)

    def figure(self, tag: str, figure: "Figure", step: int = 0) -> bytes:
        """Log a figure as an image, and return it as a PNG file's contents."""
        png = to_png(figure)
        with self._writer.as_default(step):
            tf.summary.image(tag, tf.io.decode_png(png, channels=3)[None])
        return png

    def scores(self, part: str, metrics: Mapping[str, Any], epoch: int) -> None:
        """Log what `compute_metrics` found on the `part` of the data with this name."""
        values = {f"{part}/{name}": metrics[name] for name in ("accuracy", "macro_f1")}
        if "phrases" in metrics:
            values[f"{part}/phrase_f1"] = metrics["phrases"]["f1"]
        for group, prefix in (("labels", ""), ("roles", "role_")):
            for name, scores in metrics.get(group, {}).items():
                values[f"{part}_f1/{prefix}{name}"] = scores["f1"]
        self.scalars(values, epoch)
        title = f"{part.capitalize()}, macro F1 {metrics['macro_f1']:.3f}"
        matrix = confusion_figure(metrics["confusion_matrix"], list(metrics["labels"]), title)
        self.figure(f"confusion/{part}", matrix, epoch)

    def hyperparameters(self, values: Mapping[str, object]) -> None:
        from tensorboard.plugins.hparams import summary_v2

        with self._writer.as_default():
            summary_v2.hparams(dict(_flattened(values)))

    def flush(self) -> None:
        self._writer.flush()


def _flattened(values: Mapping[str, object]) -> Iterator[tuple[str, float | str]]:
    """Yield each value as a number, a boolean or a string, which is all that TensorBoard takes."""
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{inner}", plain) for inner, plain in _flattened(value))
        else:
            yield name, value if isinstance(value, int | float) else one_line(str(value or "none"))
