"""Export a model for TensorFlow Serving, as a new version in a folder."""

import errno
import logging
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sentex_tf.commands import run_command
from sentex_tf.errors import ModelError, UsageError, require
from serving.arguments import Parser, whole_number
from serving.layout import add_configuration, find_versions

__all__ = ["export"]

logger = logging.getLogger("serving")

_BATCH_TOKENS = 2048


def export(
    output: str | Path,
    model: str | Path | None = None,
    *,
    encoder: str | Path | None = None,
    version: int | None = None,
    batch_tokens: int = _BATCH_TOKENS,
) -> Path:
    """Write `output/<version>`, and the configuration files that `output` lacks; return the first.

    Args:
        model: A shipped model's name or a model folder. None is the default shipped model.
        encoder: A local folder to use in place of the model's encoder from the hub.
        version: A number that is not yet taken. None is one above the highest.
        batch_tokens: The most tokens that the graph gives the network at once.
    """
    from sentex_tf.models.folder import find_model, read_info
    from sentex_tf.models.tokens import is_word_piece

    # What can be refused is refused before the wait for TensorFlow.
    require("tensorflow_serving", "serve")
    output = Path(output)
    if output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file. Give --output a folder.")
    if version is not None and version in find_versions(output):
        raise _taken(output, version)
    folder = find_model(model)
    if not is_word_piece(read_info(folder, encoder).encoder.vocabulary):
        raise ModelError(
            f"{folder}: an export needs a WordPiece encoder, and this model's is not one. "
            "Train with a BERT encoder, or use sentex extract --engine tensorflow."
        )
    output.mkdir(parents=True, exist_ok=True)
    # A server passes over names that are not numbers, so it never sees half a version.
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=output) as work:
        from sentex_tf.models.model import Model
        from serving.saved_model import write_saved_model

        draft = Path(work, "model")
        write_saved_model(Model.load(model, encoder), draft, batch_tokens)
        add_configuration(output)
        return _publish(draft, output, version)


def _publish(draft: Path, output: Path, version: int | None) -> Path:
    while True:
        number = max(find_versions(output), default=0) + 1 if version is None else version
        try:
            return draft.rename(output / str(number))
        except OSError as error:
            # Another export took the number first.
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
            if version is not None or number not in find_versions(output):
                raise _taken(output, number) from error


def _taken(output: Path, version: int) -> UsageError:
    return UsageError(
        f"{output} already has version {version}, and a server does not reload one. "
        "Leave out --version, or give a new number."
    )


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(lambda: _run(arguments))


def _run(arguments: Sequence[str] | None) -> int:
    parser = Parser("export", __doc__)
    parser.add_argument("--output", required=True, metavar="DIR", help="gets DIR/<version>/")
    parser.add_model()
    parser.add_argument(
        "--version",
        type=whole_number(0, 10**17),
        metavar="N",
        help="the version's number (default: one above the highest)",
    )
    parser.add_argument(
        "--batch-tokens",
        type=whole_number(1, 10**6),
        default=_BATCH_TOKENS,
        metavar="N",
        help="the most tokens in one pass; raise it for a GPU (default: %(default)s)",
    )
    args = parser.parse_args(arguments)
    # The graph is the same with a GPU, whose memory a running server may need.
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "-1")
    written = export(**vars(args))
    logger.info(
        "Wrote %s. Serve it with: python -m serving.server --models %s", written, args.output
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
