"""The augmenters' names, options and flags."""

import argparse
import json
from dataclasses import InitVar, dataclass, field
from typing import Any

from training.llm import Endpoint, add_llm_arguments, chosen_endpoint

LLM_AUGMENTERS = ("fe-llm", "back-translation", "llm-generate")
AUGMENTERS = (
    *("fe-dependency", "fe-lexicon", "random", "tfidf", "embedding", "masked-lm"),
    *LLM_AUGMENTERS,
)
DISCRIMINATORS = ("true", "wrong", "none")


@dataclass(frozen=True, kw_only=True)
class AugmenterOptions:
    """What the augmenters take besides the sentences. Each reads only its own options.

    Attributes:
        copies: How many sentences to try to make from each original.
        max_change: The largest share of a sentence's words that may change.
        parser: The spaCy pipeline of `fe-dependency`.
        tagger: The model that finds phrases where the dataset has none; None for the shipped one.
        lexicon: A file of expressions for `fe-lexicon`; None for the paper's lists.
        vectors: A GloVe text file or a spaCy pipeline, for `embedding`.
        masked_lm: A BERT with its pretrained head, for `masked-lm`.
        endpoint: Not a field, so that its address stays out of a model's card and a run can resume
            with another time-out. `llm` records the part of it that decides the result.
    """

    copies: int = 1
    max_change: float = 0.2
    parser: str = "en_core_web_sm"
    tagger: str | None = None
    lexicon: str | None = None
    vectors: str = "en_core_web_md"
    masked_lm: str = "google-bert/bert-base-uncased"
    endpoint: InitVar[Endpoint] = Endpoint()  # noqa: RUF009
    llm: str | None = field(init=False, default=None)

    def __post_init__(self, endpoint: Endpoint) -> None:
        extra = f" {json.dumps(endpoint.parameters, sort_keys=True)}" if endpoint.parameters else ""
        vars(self).update(endpoint=endpoint, llm=endpoint.model and endpoint.model + extra)

    def llm_endpoint(self) -> Endpoint:
        return vars(self)["endpoint"]


def add_augmenter_arguments(parser: argparse.ArgumentParser, required: bool = False) -> None:
    """Add `--augmenter`, `--discriminator`, and the flags that `chosen_options` reads.

    Args:
        required: For a command that only augments, and so trains no discriminator by default.
    """
    from training.arguments import at_least

    default = AugmenterOptions()
    add = parser.add_argument_group("augmentation").add_argument
    add(
        "--augmenter",
        choices=AUGMENTERS if required else (*AUGMENTERS, "none"),
        required=required,
        help=None if required else "default: fe-dependency with --preset paper, else none",
    )
    add(
        "--discriminator",
        choices=DISCRIMINATORS,
        help="keep the new sentences that a first model labels right (true), wrong, or all (none); "
        + ("default: none" if required else "default: true for abstracts, wrong for full text"),
    )
    add("--copies", type=at_least(1), metavar="N", help="new sentences from each one (default: 1)")
    add(
        "--max-change",
        type=at_least(0, float, 1),
        metavar="X",
        help="share of words (default: 0.2)",
    )
    add("--parser", metavar="SPACY_PIPELINE", help=f"fe-dependency (default: {default.parser})")
    add("--tagger", metavar="MODEL", help="fe-dependency: finds phrases if the dataset has none")
    add("--lexicon", metavar="FILE", help="fe-lexicon: an expression a line (default: the paper's)")
    add("--vectors", metavar="GLOVE_OR_SPACY", help=f"embedding (default: {default.vectors})")
    add("--masked-lm", metavar="HUB_ID_OR_DIR", help=f"masked-lm (default: {default.masked_lm})")
    add_llm_arguments(parser)


def chosen_options(arguments: argparse.Namespace) -> AugmenterOptions:
    names = ("copies", "max_change", "parser", "tagger", "lexicon", "vectors", "masked_lm")
    chosen: dict[str, Any] = {n: v for n in names if (v := getattr(arguments, n)) is not None}
    if arguments.augmenter in LLM_AUGMENTERS:
        chosen["endpoint"] = chosen_endpoint(arguments)
    return AugmenterOptions(**chosen)
