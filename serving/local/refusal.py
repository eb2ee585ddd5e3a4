"""The failure of one request."""

from sentex_tf.errors import SentexError


class Refusal(SentexError):
    """An answer other than OK. `code` is the name of a gRPC status, as the stock server uses it."""

    def __init__(self, message: str, code: str = "INVALID_ARGUMENT") -> None:
        super().__init__(message)
        self.code = code
