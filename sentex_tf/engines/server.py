"""The settings of the remote engine."""

import re
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from sentex_tf.errors import UsageError

MODEL_NAME = "sentex"


@dataclass(frozen=True, slots=True)
class Server:
    """Where a served model is, and how to call it.

    Attributes:
        address: `HOST:PORT` of the gRPC port.
        model: The name that the model is served under.
        version: A version number or a version label. None is the highest that is loaded.
        timeout: The deadline of each request, in seconds.
        retries: How often a request is repeated while the server is unreachable or full.
        tls: Whether to encrypt, trusting gRPC's own root certificates.
        ca_file: A PEM file of the certificates to trust instead; it implies `tls`.
    """

    address: str
    _: KW_ONLY
    model: str = MODEL_NAME
    version: int | str | None = None
    timeout: float = 120
    retries: int = 4
    tls: bool = False
    ca_file: str | Path | None = None

    def __post_init__(self) -> None:
        match = re.fullmatch(r"(?:[\w.-]+|\[[\w:.%]+\]):([0-9]{1,5})", self.address)
        if not match or not 0 < int(match[1]) < 65536:
            raise UsageError(
                f"The server {self.address!r} is not HOST:PORT. Give one such as localhost:8500."
            )
        if not 0 < self.timeout < 1e9 or self.retries < 0:
            raise UsageError("The server's timeout must be above 0, and its retries 0 or more.")
        if isinstance(self.version, int) and not 0 <= self.version < 2**63:
            raise UsageError(f"{self.version} is no version. Give a version folder's number.")
