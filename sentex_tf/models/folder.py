"""The model folder: JSON and safetensors, read and written without TensorFlow."""

import json
from dataclasses import asdict, dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

from sentex_tf.errors import ModelError, UsageError
from sentex_tf.files import atomic_path, write_json
from sentex_tf.models.config import ModelConfig
from sentex_tf.models.encoder_files import EncoderFiles, download_encoder, find_encoder
from sentex_tf.models.weight_files import Weights, read_safetensors, write_safetensors

FORMAT_VERSION = 3
DEFAULT_MODEL = "sentex-mini"
_CONFIG, _WEIGHTS, _CARD, _ENCODER = "config.json", "weights.safetensors", "card.json", "encoder"


@dataclass(frozen=True)
class ModelInfo:
    """All of a model but its trained weights.

    Attributes:
        name, version: What records say in their `model` field.
        card: Where it came from: training data, settings and scores.
    """

    config: ModelConfig
    encoder: EncoderFiles
    name: str = "custom"
    version: str = "1"
    card: dict[str, Any] = field(default_factory=dict)

    @property
    def full_name(self) -> str:
        return f"{self.name} {self.version}"


def find_model(model: str | Path | None = None) -> Path:
    """Return the folder of a shipped model's name, a model folder or a training run's folder."""
    shipped = Path(str(resources.files("sentex_tf") / "pretrained"))
    names = sorted(path.parent.name for path in shipped.glob(f"*/{_WEIGHTS}"))
    if model is None or str(model) in names:
        return shipped / str(model or DEFAULT_MODEL)
    path = Path(model).expanduser()
    for folder in (path, path / "model"):
        if (folder / _WEIGHTS).is_file():
            return folder
    raise ModelError(
        f"{model}: not a model. Name a folder that holds {_CONFIG} and {_WEIGHTS}, "
        f"or a shipped model ({', '.join(names)})."
    )


def weights_path(folder: Path) -> Path:
    return folder / _WEIGHTS


def read_trained_weights(folder: Path) -> Weights:
    return read_safetensors(weights_path(folder))


def read_info(folder: Path, encoder: str | Path | None = None) -> ModelInfo:
    """Read a model's description and find its encoder, which `encoder` replaces if given."""
    for path in (*folder.glob("*"), *folder.glob(f"{_ENCODER}/*")):
        if not path.resolve().is_relative_to(folder.resolve()):
            raise ModelError(f"{path}: a link that leaves the model folder. Copy the file in.")
    try:
        stored = json.loads((folder / _CONFIG).read_text(encoding="utf-8"))
        if stored["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{folder}: the model has format {stored['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade sentex."
            )
        values: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in stored["model"].items()
        }
        config = ModelConfig(**values)
        source = stored["encoder"]
        if encoder is not None:
            files = find_encoder(encoder)
        elif source["included"]:
            files = EncoderFiles(folder / _ENCODER)
        else:
            files = download_encoder(source["hub_id"], source["revision"])
        has_card = (folder / _CARD).is_file()
        card = json.loads((folder / _CARD).read_text(encoding="utf-8")) if has_card else {}
        return ModelInfo(config, files, stored["name"], stored["version"], dict(card))
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{folder}: {_CONFIG} or {_CARD} is missing or damaged "
            f"({type(error).__name__}: {error}). Copy the model folder again."
        ) from error


def write_model(
    folder: Path, info: ModelInfo, weights: Weights, self_contained: bool = False
) -> None:
    """Write a model folder atomically. An encoder that no hub holds is copied into it."""
    if folder.exists() and not weights_path(folder).is_file() and any(folder.iterdir()):
        raise UsageError(f"{folder}: holds other files than a model. Name a new folder.")
    # A fully tuned model has all of its encoder's weights among its own.
    tuned = info.config.tuning == "full"
    included = self_contained or tuned or info.encoder.hub_id is None
    source = {"hub_id": info.encoder.hub_id, "revision": info.encoder.revision}
    stored = {
        "format_version": FORMAT_VERSION,
        "name": info.name,
        "version": info.version,
        "model": asdict(info.config),
        "encoder": {**source, "included": included},
    }
    with atomic_path(folder) as draft:
        write_json(draft / _CONFIG, stored)
        write_json(draft / _CARD, info.card)
        write_safetensors(weights_path(draft), weights)
        if included:
            info.encoder.copy_to(draft / _ENCODER, weights=not tuned)


def bundle(model: str | Path | None, output: Path, encoder: str | Path | None = None) -> None:
    """Write a model with its encoder inside, for use without a network."""
    folder = find_model(model)
    write_model(output, read_info(folder, encoder), read_trained_weights(folder), True)
