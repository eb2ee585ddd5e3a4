"""A pretrained encoder on disk: found by hub id or folder, read, and copied."""

import json
import logging
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import tokenizers

from sentex_tf.errors import ModelError
from sentex_tf.files import write_json
from sentex_tf.models.tokens import MAX_PIECES, marker_ids
from sentex_tf.models.weight_files import WEIGHT_FILES, Weights, read_weights, write_safetensors

logger = logging.getLogger(__name__)

WORD_VECTORS = "word-vectors"
WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"
_FAMILIES = ("bert", "roberta", WORD_VECTORS)
_SMALL_FILES = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
]
# The shipped model's encoder: training gets the same files, and finds them cached when offline.
_REVISIONS = {"sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"}
_HUB_ID = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")


@dataclass(frozen=True)
class EncoderFiles:
    """A folder in the Hugging Face layout. `hub_id` and `revision` are None for a user's own."""

    folder: Path
    hub_id: str | None = None
    revision: str | None = None

    @cached_property
    def config(self) -> dict[str, Any]:
        # Old BERT repositories do not name their type.
        config = {"model_type": "bert", **self._json("config.json")}
        if config["model_type"] not in _FAMILIES:
            raise ModelError(
                f"{self.hub_id or self.folder}: a {config['model_type']} encoder is not "
                "supported. Choose one of the BERT or RoBERTa family."
            )
        return config

    @property
    def max_length(self) -> int:
        """The most word pieces of a sentence, markers included."""
        positions = self.config.get("max_position_embeddings", MAX_PIECES)
        # RoBERTa's first two positions belong to padding.
        return min(MAX_PIECES, positions - 2 * (self.config["model_type"] == "roberta"))

    @cached_property
    def vocabulary(self) -> tokenizers.Tokenizer:
        """The reference tokenizer, which neither pads nor truncates."""
        try:
            vocabulary = self._read_vocabulary()
            marker_ids(vocabulary)
        except ModelError:
            raise
        except Exception as error:  # The library raises plain Exceptions.
            raise ModelError(
                f"{self.folder}: cannot read the tokenizer ({error}). The folder needs "
                "tokenizer.json, vocab.txt, or vocab.json with merges.txt."
            ) from error
        vocabulary.no_padding()
        vocabulary.no_truncation()
        # "[SEP]" in a paper is text, not a marker.
        vocabulary.encode_special_tokens = True
        return vocabulary

    @property
    def weights_path(self) -> Path:
        for name in WEIGHT_FILES:
            if (self.folder / name).is_file():
                return self.folder / name
        raise ModelError(f"{self.folder}: no weights. It needs one of {', '.join(WEIGHT_FILES)}.")

    def read_weights(self) -> Weights:
        return read_weights(self.weights_path)

    def copy_to(self, folder: Path, weights: bool = True) -> None:
        """Write the encoder as JSON and safetensors."""
        write_json(folder / "config.json", self.config)
        self.vocabulary.save(str(folder / "tokenizer.json"), pretty=False)
        if weights:
            write_safetensors(folder / WEIGHT_FILES[0], self.read_weights())

    def _read_vocabulary(self) -> tokenizers.Tokenizer:
        if (self.folder / "tokenizer.json").is_file():
            return tokenizers.Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        if self.config["model_type"] == "roberta":
            files = (str(self.folder / name) for name in ("vocab.json", "merges.txt"))
            byte_pairs = tokenizers.ByteLevelBPETokenizer(*files, trim_offsets=True)
            return tokenizers.Tokenizer.from_str(byte_pairs.to_str())
        pieces = tokenizers.models.WordPiece.read_file(str(self.folder / "vocab.txt"))
        has_settings = (self.folder / "tokenizer_config.json").is_file()
        settings = self._json("tokenizer_config.json") if has_settings else {}
        # SciBERT has no settings, but an uncased vocabulary has no capitalised words.
        uncased = not any(re.fullmatch("[A-Z][a-z]+", piece) for piece in pieces)
        return word_piece_vocabulary(
            pieces, settings.get("do_lower_case", uncased), settings.get("strip_accents")
        )

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError) as error:
            raise ModelError(
                f"{self.folder / name}: missing or not JSON. An encoder's folder needs "
                "config.json, its vocabulary and its weights."
            ) from error


def word_piece_vocabulary(
    pieces: dict[str, int], lowercase: bool, strip_accents: bool | None = None
) -> tokenizers.Tokenizer:
    vocabulary = tokenizers.Tokenizer(tokenizers.models.WordPiece(pieces, unk_token="[UNK]"))
    vocabulary.normalizer = tokenizers.normalizers.BertNormalizer(
        lowercase=lowercase, strip_accents=strip_accents
    )
    vocabulary.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    return vocabulary


def find_encoder(name: str | Path) -> EncoderFiles:
    """Return the encoder that a user named: a folder, a GloVe text file or a hub id."""
    path = Path(name).expanduser()
    if path.is_dir():
        return EncoderFiles(path)
    if path.is_file():
        from sentex_tf.models.glove import convert_glove

        return convert_glove(path)
    if not _HUB_ID.fullmatch(str(name)):
        raise ModelError(f"{name}: no such folder. Name an encoder's folder or its hub id.")
    return download_encoder(str(name), _REVISIONS.get(str(name)))


def download_encoder(hub_id: str, revision: str | None = None) -> EncoderFiles:
    """Return a hub encoder from the cache, and use the network only when it is not there."""
    import huggingface_hub

    if not _HUB_ID.fullmatch(hub_id) or not re.fullmatch(r"\w*", revision or ""):
        raise ModelError(f"{hub_id!r} at {revision!r} is not a hub id. Pass --encoder FOLDER.")
    folder = _cached(hub_id, revision)
    if folder is None:
        logger.info("Downloading the encoder %s; it is kept for later runs.", hub_id)
        huggingface_hub.logging.set_verbosity_error()
        try:
            for weights in WEIGHT_FILES:
                patterns = [*_SMALL_FILES, weights]
                folder = Path(
                    huggingface_hub.snapshot_download(
                        hub_id, revision=revision, allow_patterns=patterns
                    )
                )
                if (folder / weights).is_file():
                    break
        except Exception as error:  # HTTP, proxy and disk failures share no base class.
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:120]
            raise ModelError(
                f"{hub_id}: cannot download the encoder ({cause}). Check the name and the "
                "network, or pass --encoder with a folder that holds it."
            ) from error
    assert folder is not None
    return EncoderFiles(folder, hub_id, folder.name)


def _cached(hub_id: str, revision: str | None) -> Path | None:
    """Look into the hub's cache directly: its own look-up imports a whole HTTP stack."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, "--".join(["models", *hub_id.split("/")]))
    if revision is None:
        if not (repository / "refs" / "main").is_file():
            return None
        revision = (repository / "refs" / "main").read_text().strip()
    folder = repository / "snapshots" / revision
    needed = (["config.json"], ["tokenizer.json", "vocab.txt", "vocab.json"], WEIGHT_FILES)
    whole = all(any((folder / name).is_file() for name in names) for names in needed)
    return folder if whole else None
