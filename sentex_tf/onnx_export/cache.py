"""Compiled models, built on first use and kept under a key of all that they depend on."""

import hashlib
import logging
from contextlib import ExitStack, suppress
from pathlib import Path

from sentex_tf.commands import describe_os_error
from sentex_tf.files import atomic_path, cache_dir
from sentex_tf.models.folder import ModelInfo, weights_path
from sentex_tf.onnx_export.archive import unpack
from sentex_tf.onnx_export.compiler import compile_model

logger = logging.getLogger(__name__)

# Every training run makes a new model, so only the most recently used are kept.
KEPT_MODELS = 8
_SOURCES = ("onnx_export", "layers", "models")


def compiled_parts(folder: Path, info: ModelInfo, runtime_version: str) -> dict[str, bytes]:
    """Return the ONNX model of each part of the model in `folder`, compiling it if need be."""
    name = f"{cache_key(folder, info, runtime_version)}.zip"
    with ExitStack() as stack:
        try:
            path = cache_dir("onnx") / name
            if parts := _read(path):
                return parts
            from filelock import FileLock

            # The system drops the lock of a process that is killed.
            lock = FileLock(path.with_name("lock"))
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except TimeoutError:
                logger.info("Waiting for another process that is compiling a model.")
                stack.enter_context(lock)
        except OSError as error:
            _warn_not_kept(error)
            return unpack(compile_model(folder, info.encoder.folder))
        if parts := _read(path):
            return parts
        logger.info("Compiling %s for the ONNX engine; it is kept for later runs.", info.full_name)
        archive = compile_model(folder, info.encoder.folder)
        try:
            _tidy(path.parent)
            with atomic_path(path) as draft:
                draft.write_bytes(archive)
        except OSError as error:
            _warn_not_kept(error)
        return unpack(archive)


def cache_key(folder: Path, info: ModelInfo, runtime_version: str) -> str:
    """Hash the weights, the configuration and the code that makes a graph of them."""
    encoder = info.encoder
    settings = (info.config, encoder.config, encoder.hub_id, encoder.revision, runtime_version)
    key = hashlib.sha256(repr(settings).encode())
    package = Path(__file__).parents[1]
    files = [path for name in _SOURCES for path in sorted((package / name).glob("*.py"))]
    files.append(weights_path(folder))
    # A hub revision names its weights, and a fully tuned model has them among its own.
    if encoder.revision is None and info.config.tuning != "full":
        files.append(encoder.weights_path)
    for path in files:
        with path.open("rb") as file:
            key.update(hashlib.file_digest(file, "sha256").digest())
    return key.hexdigest()[:32]


def _read(path: Path) -> dict[str, bytes]:
    """Return no parts for a file that is missing or damaged."""
    try:
        parts = unpack(path.read_bytes())
    except Exception:  # What a damaged zip raises depends on where the damage is.
        return {}
    with suppress(OSError):
        path.touch()
    return parts


def _tidy(folder: Path) -> None:
    """Make room for one more. The lock is held, so any draft is that of a killed process."""
    for draft in folder.glob(".*.zip"):
        draft.unlink()
    newest_first = sorted(folder.glob("*.zip"), key=lambda path: -path.stat().st_mtime)
    for path in newest_first[KEPT_MODELS - 1 :]:
        path.unlink()


def _warn_not_kept(error: OSError) -> None:
    logger.warning(
        "%s The model is compiled for this run only. Set SENTEX_CACHE to a writable folder.",
        describe_os_error(error),
    )
