"""Find the problem and method sentences of scientific papers."""

import importlib
from typing import TYPE_CHECKING, Any

from sentex_tf.document import Box, Digest, Document, KeyPhrases, Page, Phrase, Sentence
from sentex_tf.errors import InputError, ModelError, SentexError, UsageError
from sentex_tf.records import from_record, to_record
from sentex_tf.version import __version__

if TYPE_CHECKING:
    from sentex_tf.extractor import Extractor
    from sentex_tf.readers.base import ReadOptions

__all__ = [
    "Box",
    "Digest",
    "Document",
    "Extractor",
    "InputError",
    "KeyPhrases",
    "ModelError",
    "Page",
    "Phrase",
    "ReadOptions",
    "Sentence",
    "SentexError",
    "UsageError",
    "__version__",
    "from_record",
    "to_record",
]

# These bring in the readers, which code that only trains or serves has no use for.
_ON_DEMAND = {"Extractor": "sentex_tf.extractor", "ReadOptions": "sentex_tf.readers.base"}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_DEMAND[name]), name)


def __dir__() -> list[str]:
    return __all__
