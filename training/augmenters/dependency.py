"""`fe-dependency`: masks the words that tie problem and method phrases into their sentences."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from sentex_tf.annotate import annotate
from sentex_tf.document import Document, Sentence
from sentex_tf.engines import open_engine
from sentex_tf.errors import ModelError, UsageError
from sentex_tf.models.folder import DEFAULT_MODEL, find_model, read_info, weights_path
from sentex_tf.models.tokens import encodable
from training.augmenters.base import Original
from training.augmenters.masking import Expression, Masking
from training.augmenters.spacy_models import load_pipeline, pipeline_version
from training.augmenters.words import find_words
from training.cache import cached_map, file_digest

# "by" in a passive is an agent, and "to" before a recipient a dative.
_PREPOSITIONS = ("prep", "agent", "dative")
_WAY_OUT = "choose another --augmenter, such as fe-lexicon (none turns augmentation off)"

Span = tuple[int, int]


class Token(NamedTuple):
    """A word of a parse. `head` is its parent's index, and the root's own."""

    start: int
    end: int
    lemma: str
    head: int
    relation: str


def linking_tokens(tokens: Sequence[Token], start: int, end: int) -> list[Token]:
    """Return the root of a phrase's subtree, its parent, and any preposition between them."""

    def ancestors(index: int) -> list[int]:
        path = [index]
        while tokens[path[-1]].head != path[-1]:
            path.append(tokens[path[-1]].head)
        return path

    inside = [i for i, token in enumerate(tokens) if token.start < end and start < token.end]
    if not inside:
        return []
    # A phrase that is no subtree takes its highest word, and of equals the last, as English does.
    path = min(map(ancestors, reversed(inside)), key=len)
    linked = len(path) > 1 and tokens[path[1]].relation in _PREPOSITIONS
    return [tokens[index] for index in path[: 3 if linked else 2]]


class DependencyMasking(Masking):
    """The words found in all sentences form one set, which masking draws on."""

    def prepare(self) -> None:
        self._version = pipeline_version(self.options.parser, _WAY_OUT)
        self._tagger = None
        if self.options.tagger or not self.dataset.has_phrases:
            self._tagger = find_model(self.options.tagger)
            self._tagger_info = read_info(self._tagger)
            if not self._tagger_info.config.phrases:
                raise UsageError(f"{self.options.tagger} tags no phrases. Name another --tagger.")

    def check_held_out(self, documents: Sequence[Document]) -> None:
        from training.describe import count_seen

        if self._tagger and (seen := count_seen(self._tagger_info.card, documents)):
            raise UsageError(
                f"{self.options.tagger or DEFAULT_MODEL} would find the phrases for fe-dependency, "
                f"but was trained on {seen} document(s) of {self.dataset.name} that may be scored. "
                f"Name a --tagger that has not seen them, or {_WAY_OUT}."
            )

    def select(self, originals: Sequence[Original]) -> list[list[Expression]]:
        pairs = zip(originals, self._phrases(originals), strict=True)
        with_phrases = [(original.text, spans) for original, spans in pairs if spans]
        texts = [text for text, _ in with_phrases]
        parses = cached_map("parses", self._version, texts, self._parse)
        chosen = set()
        for (text, spans), parse in zip(with_phrases, parses, strict=True):
            tokens = [Token(*fields) for fields in parse]
            for token in sorted({t for span in spans for t in linking_tokens(tokens, *span)}):
                word = text[token.start : token.end]
                if any(map(str.isalpha, word)) and find_words(word):
                    chosen.add(word.lower())
                    self.expressions[token.lemma or word.lower()] += 1
        return [
            [(word,) for word in find_words(original.text) if word.text.lower() in chosen]
            for original in originals
        ]

    def _phrases(self, originals: Sequence[Original]) -> list[list[Span]]:
        if self._tagger is None:
            return [[(p.start, p.end) for p in original.sentence.phrases] for original in originals]
        scope = file_digest(weights_path(self._tagger))
        tagged = cached_map("phrases", scope, [original.text for original in originals], self._tag)
        # The sentence's own label outranks the tagger.
        return [
            [(start, end) for kind, start, end in spans if o.sentence.label in (kind, "both")]
            for o, spans in zip(originals, tagged, strict=True)
        ]

    @cached_property
    def _engine(self) -> Any:
        return open_engine(self._tagger)

    def _tag(self, texts: list[str]) -> list[list[tuple[str, int, int]]]:
        documents = [Document("", text, (Sentence(text, 0, len(text)),)) for text in texts]
        return [
            [(phrase.kind, phrase.start, phrase.end) for phrase in document.sentences[0].phrases]
            for document in annotate(documents, self._engine)
        ]

    @cached_property
    def _pipeline(self) -> Any:
        pipeline = load_pipeline(self.options.parser)
        if "parser" not in pipeline.pipe_names:
            raise ModelError(f"{self.options.parser} has no parser. Name another --parser.")
        return pipeline

    def _parse(self, texts: list[str]) -> list[list[Token]]:
        return [
            [Token(t.idx, t.idx + len(t), t.lemma_.lower(), t.head.i, t.dep_) for t in parsed]
            for parsed in self._pipeline.pipe(map(encodable, texts))
        ]
