"""Which versions are served, kept in step with the folder and its `models.config`."""

import gc
import logging
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sentex_tf.commands import one_line
from sentex_tf.engines import wire
from sentex_tf.engines.server import MODEL_NAME
from sentex_tf.errors import ModelError
from serving.layout import find_versions, read_model_config
from serving.local.refusal import Refusal
from serving.local.servable import Servable

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 60


@dataclass(frozen=True)
class _Served:
    versions: dict[int, Servable] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)


class Catalogue:
    """One thread calls `refresh`. Requests read what it last put in place, and never wait."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._served = _Served()
        # The state of every version that was ever seen, with the cause of a failure.
        self._states: dict[int, tuple[str, str]] = {}
        self._retry_at: dict[int, float] = {}

    def refresh(self) -> None:
        """Load the wanted versions, and retire the others only once all of those are ready.

        Raises:
            ModelError: If that cannot be done. What was served before still is.
        """
        config = read_model_config(self._folder)
        found = find_versions(self._folder)
        wanted = _wanted(config.model_version_policy, sorted(found))
        if not wanted:
            raise ModelError(
                f"{self._folder}: no version to serve. Check models.config, or write one with: "
                f"python -m serving.export --output {self._folder}"
            )
        for version in wanted:
            if version not in self._served.versions:
                self._load(version, found[version])
        retired = self._served.versions.keys() - wanted
        kept = {version: self._served.versions[version] for version in wanted}
        self._served = _Served(kept, dict(config.version_labels))
        for version in retired:
            self._states[version] = ("END", "")
            logger.info("Retired version %d.", version)
        if retired:
            gc.collect()  # A graph is full of reference cycles.

    def find(self, spec: Any) -> Servable:
        """Return the version that a `ModelSpec` asks for."""
        _check_name(spec)
        served = self._served
        version = spec.version.value if spec.HasField("version") else None
        if spec.version_label:
            if spec.name != MODEL_NAME or spec.version_label not in served.labels:
                raise Refusal(f"Unrecognized servable version label: {spec.version_label}")
            version = served.labels[spec.version_label]
        asked = f"Latest({spec.name})" if version is None else f"Specific({spec.name}, {version})"
        servable = served.versions.get(max(served.versions) if version is None else version)
        if spec.name != MODEL_NAME or servable is None:
            raise Refusal(f"Servable not found for request: {asked}", "NOT_FOUND")
        return servable

    def status(self, spec: Any) -> Any:
        """Return the `GetModelStatusResponse`. Like the stock server's, it ignores a label."""
        _check_name(spec)
        if spec.name != MODEL_NAME:
            raise Refusal(f"Could not find any versions of model {spec.name}", "NOT_FOUND")
        states = self._states.copy()
        if spec.HasField("version"):
            if (version := spec.version.value) not in states:
                raise Refusal(f"Could not find version {version} of model {spec.name}", "NOT_FOUND")
            states = {version: states[version]}
        response = wire.api("apis.get_model_status_pb2").GetModelStatusResponse()
        for version, (state, cause) in sorted(states.items(), reverse=True):
            status = {"error_code": "UNKNOWN" if cause else "OK", "error_message": cause}
            response.model_version_status.add(version=version, state=state, status=status)
        return response

    def _load(self, version: int, folder: Path) -> None:
        if time.monotonic() < self._retry_at.get(version, 0):
            raise ModelError(self._states[version][1])
        self._states[version] = ("LOADING", "")
        try:
            servable = Servable(folder)
        except Exception as error:  # A damaged SavedModel can raise anything.
            cause = f"{folder}: cannot be loaded ({one_line(str(error))[:200]}). Export it again."
            self._states[version] = ("END", cause)
            self._retry_at[version] = time.monotonic() + _RETRY_SECONDS
            raise ModelError(cause) from error
        self._served = _Served(self._served.versions | {version: servable}, self._served.labels)
        self._states[version] = ("AVAILABLE", "")
        logger.info("Loaded version %d.", version)


def _wanted(policy: Any, ascending: list[int]) -> list[int]:
    if policy.HasField("all"):
        return ascending
    if policy.HasField("specific"):
        return [version for version in ascending if version in policy.specific.versions]
    return ascending[-max(policy.latest.num_versions, 1) :]


def _check_name(spec: Any) -> None:
    if not spec.name:
        raise Refusal(f'The request names no model. Set model_spec.name to "{MODEL_NAME}".')
