"""Find the problem and method sentences of scientific papers."""

from sentex_tf.document import Box, Document, Page, Phrase, Sentence
from sentex_tf.errors import InputError, ModelError, SentexError
from sentex_tf.version import __version__

__all__ = [
    "Box",
    "Document",
    "InputError",
    "ModelError",
    "Page",
    "Phrase",
    "Sentence",
    "SentexError",
    "__version__",
]
