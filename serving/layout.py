"""The folder that a server watches: numbered versions beside the configuration files."""

import re
from importlib import resources
from pathlib import Path
from typing import Any

from sentex_tf.engines import wire
from sentex_tf.engines.server import MODEL_NAME
from sentex_tf.errors import ModelError
from sentex_tf.files import write_text

MODELS_CONFIG = "models.config"
BATCHING_CONFIG = "batching.config"
MONITORING_CONFIG = "monitoring.config"
WARM_UP = Path("assets.extra", "tf_serving_warmup_requests")


def find_versions(folder: Path) -> dict[int, Path]:
    """Return the version folders by number. As for the stock server, `007` is version 7."""
    children = folder.iterdir() if folder.is_dir() else ()
    return {int(path.name): path for path in children if re.fullmatch("[0-9]{1,18}", path.name)}


def add_configuration(folder: Path) -> None:
    """Write the files that `folder` lacks. The others may hold an operator's changes."""
    for name in (MODELS_CONFIG, BATCHING_CONFIG, MONITORING_CONFIG, "compose.yaml"):
        if not (folder / name).exists():
            write_text(folder / name, _default(name))


def read_model_config(folder: Path) -> Any:
    """Return the `ModelConfig` message of sentex in the folder's `models.config`."""
    config = wire.api("config.model_server_config_pb2").ModelServerConfig()
    from google.protobuf import text_format

    path = folder / MODELS_CONFIG
    try:
        text_format.Parse(path.read_bytes() if path.exists() else _default(path.name), config)
    except (text_format.ParseError, UnicodeDecodeError) as error:
        raise ModelError(f"{path}: {error}. Correct it, or delete it for the defaults.") from error
    for model in config.model_config_list.config:
        if model.name == MODEL_NAME:
            return model
    raise ModelError(f'{path}: no model is named "{MODEL_NAME}". Give one that name.')


def _default(name: str) -> str:
    return (resources.files("serving") / "config" / name).read_text(encoding="utf-8")
