"""The pinned upstream files: from a mirror, from the cache, or downloaded."""

import csv
import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from urllib.parse import quote

from sentex_tf.errors import InputError, require
from sentex_tf.files import atomic_path, cache_dir

HOST = "https://raw.githubusercontent.com"
MIRROR_VARIABLE = "SENTEX_DATA_MIRROR"
_CHECKOUT = Path(__file__).resolve().parents[2]
_TIMEOUTS = (5, 60)  # Seconds to connect, and between two reads.


@dataclass(frozen=True, slots=True)
class Pin:
    """One version of a file on GitHub."""

    repository: str
    commit: str
    path: str
    git_blob_sha1: str

    @property
    def name(self) -> str:
        return f"{self.repository}/{self.path}"

    def matches(self, path: Path) -> bool:
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest() == self.git_blob_sha1


@cache
def pins() -> dict[str, Pin]:
    """Return every pinned file by its name, `<owner>/<repository>/<path>`."""
    table = resources.files(__package__).joinpath("pinned.tsv").read_text(encoding="utf-8")
    rows = (Pin(**row) for row in csv.DictReader(table.splitlines(), delimiter="\t"))
    return {pin.name: pin for pin in rows}


def mirror() -> Path | None:
    """Return the folder that holds upstream files as `<owner>/<repository>/<path>`, if any."""
    if named := os.environ.get(MIRROR_VARIABLE):
        folder = Path(named).expanduser()
        if not folder.is_dir():
            raise InputError(f"{MIRROR_VARIABLE} is {named}, which is no folder. Fix or unset it.")
        return folder
    folders = (Path("data/mirror"), _CHECKOUT / "data/mirror")
    return next((folder for folder in folders if folder.is_dir()), None)


def fetch(name: str) -> Path:
    """Return the path of a pinned file, checked against its blob id.

    Args:
        name: `<owner>/<repository>/<path>`, or an end of it that only one file has, such as
            `FES_problem`.
    """
    return fetch_all([name])[0]


def fetch_all(names: Sequence[str]) -> list[Path]:
    """Like `fetch`, with one progress bar for all that has to be downloaded."""
    wanted = [_pin(name) for name in names]
    found = {pin: _at_hand(pin) for pin in wanted}
    if missing := [pin for pin, path in found.items() if path is None]:
        _download(missing)
    return [found[pin] or _cached(pin) for pin in wanted]


def _pin(name: str) -> Pin:
    if name in pins():
        return pins()[name]
    matches = [pin for pin in pins().values() if pin.name.endswith(f"/{name}")]
    if len(matches) != 1:
        raise InputError(
            f"{name} names {len(matches)} pinned files. Give <owner>/<repository>/<path>."
        )
    return matches[0]


def _cached(pin: Pin) -> Path:
    return cache_dir("datasets") / pin.name


def _at_hand(pin: Pin) -> Path | None:
    folder = mirror()
    if folder is not None and (path := folder / pin.name).is_file():
        if not pin.matches(path):
            raise InputError(
                f"{path} is not the pinned version (git blob {pin.git_blob_sha1}). "
                "Delete it to have it downloaded."
            )
        return path
    # A damaged copy in the cache is ours to replace.
    path = _cached(pin)
    return path if path.is_file() and pin.matches(path) else None


def _download(missing: Sequence[Pin]) -> None:
    requests = require("requests", "train")
    progress = require("tqdm", "train").tqdm(unit="B", unit_scale=True, leave=False, disable=None)
    with requests.Session() as session, progress:
        for number, pin in enumerate(missing, 1):
            url = f"{HOST}/{pin.repository}/{pin.commit}/{quote(pin.path)}"
            progress.set_description(f"Downloading file {number} of {len(missing)}")
            try:
                with (
                    session.get(url, stream=True, timeout=_TIMEOUTS) as response,
                    atomic_path(_cached(pin)) as draft,
                ):
                    if not response.ok:
                        raise _unavailable(pin, url, f"HTTP status {response.status_code}")
                    # The length of a compressed reply says nothing of the bytes that we count.
                    plain = "Content-Encoding" not in response.headers
                    size = response.headers.get("Content-Length") if plain else None
                    progress.reset(int(size or 0))
                    with draft.open("wb") as file:
                        for chunk in response.iter_content(1 << 16):
                            progress.update(file.write(chunk))
                    if not pin.matches(draft):
                        raise _unavailable(pin, url, "what arrived is not the pinned file")
            except requests.RequestException as error:
                raise _unavailable(pin, url, f"no connection: {type(error).__name__}") from error


def _unavailable(pin: Pin, url: str, cause: str) -> InputError:
    return InputError(
        f"Cannot download {url} ({cause}). Try again when online, or set {MIRROR_VARIABLE} to a "
        f'folder that holds "{pin.name}", or use --dataset sample or a file of your own.'
    )
