"""A PDF to a `Document`: the prose in reading order, with sections and a box for every line."""

from pathlib import Path

from sentex_tf.document import Document
from sentex_tf.errors import InputError
from sentex_tf.readers.base import ReadOptions
from sentex_tf.readers.pdf.worker import parse_in_worker

__all__ = ["read_pdf"]


def read_pdf(path: Path, options: ReadOptions) -> Document:
    """Read one paper. Parsing runs in a worker process, so a hang or crash costs only this file.

    Raises:
        InputError: The file is missing, too large, encrypted, damaged or has no readable text.
    """
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the path.")
        with path.open("rb") as file:
            megabytes = file.seek(0, 2) / 2**20
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check its permissions.") from error
    if megabytes > options.max_file_mb:
        raise InputError(
            f"{path}: the file has {megabytes:.3g} MB, over the limit of "
            f"{options.max_file_mb:g} MB. Raise it with --max-file-mb."
        )
    return parse_in_worker(path, options)
