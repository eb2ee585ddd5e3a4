"""How large a request may be."""

from dataclasses import dataclass

from sentex_tf.engines import wire
from serving.local.refusal import Refusal


@dataclass(frozen=True, slots=True)
class Limits:
    rows: int = wire.MAX_ROWS
    megabytes: int = wire.MAX_REQUEST_MB

    @property
    def bytes(self) -> int:
        return self.megabytes * 1_000_000

    def check_rows(self, rows: int) -> None:
        if rows > self.rows:
            raise Refusal(
                f"The request has {rows:,} rows, over the limit of {self.rows:,}. "
                "Send fewer, or raise the server's --max-rows."
            )

    def check_bytes(self, size: int) -> None:
        if size > self.bytes:
            raise Refusal(
                f"The request is over the limit of {self.megabytes} MB. "
                "Send less, or raise the server's --max-request-mb."
            )
