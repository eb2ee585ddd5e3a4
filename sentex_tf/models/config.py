"""What a network is made of."""

from dataclasses import dataclass

from sentex_tf.document import LABELS, PHRASE_KINDS

CONTEXT_ARCHITECTURES = ("context-enhanced", "sequential", "concat")
SENTENCE_ARCHITECTURES = (*CONTEXT_ARCHITECTURES, "bilstm-att", "bilstm-trans")
DISCOURSE_ARCHITECTURES = ("hsln", "hsln-encoder")
ARCHITECTURES = SENTENCE_ARCHITECTURES + DISCOURSE_ARCHITECTURES
TUNINGS = ("full", "adapters", "frozen")
HSLN_LAYERS = ("token", "sentence", "abstract", "crf")
TAGS = ("O", *(f"{mark}-{kind}" for kind in PHRASE_KINDS for mark in "BI"))
START, END = "START", "END"
# The label head's outputs, and those that take their place for a sentence of an abstract.
ABSTRACT_OUTPUTS = {"logits": "abstract_logits", "tag_logits": "abstract_tag_logits"}


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelConfig:
    """The shape of a network, apart from its encoder. Stored in the model folder.

    Attributes:
        architecture: One of `ARCHITECTURES`.
        labels: The order of the problem/method scores; empty in a discourse-only model.
        phrases: Whether it tags problem and method phrases.
        discourse_labels: The order of the discourse labels; empty without that head.
        roles: The order of the role scores; empty without that head.
        tuning: What training changes in the encoder: all weights, low-rank adapters or nothing.
        lstm_units: The size of each BiLSTM, in each direction.
        without: Layers of `HSLN_LAYERS` that are switched off, for an ablation.
        tag_weight: The share of the label logits that is read off the phrase tags.
        temperature: Divides the label logits, to calibrate the scores.
        abstract_outputs: Whether the sentences of an abstract have label and tag logits of their
            own, so that abstracts and body text can be labelled by different conventions.
        abstract_temperature: The temperature of those.
    """

    architecture: str = "context-enhanced"
    labels: tuple[str, ...] = LABELS
    phrases: bool = True
    discourse_labels: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    tuning: str = "adapters"
    adapter_rank: int = 32
    lstm_units: int = 150
    attention_heads: int = 8
    dropout: float = 0.1
    without: tuple[str, ...] = ()
    tag_weight: float = 0.0
    temperature: float = 1.0
    abstract_outputs: bool = False
    abstract_temperature: float = 1.0

    def __post_init__(self) -> None:
        for name, values, known in [
            ("architecture", [self.architecture], ARCHITECTURES),
            ("tuning", [self.tuning], TUNINGS),
            ("labels", self.labels, LABELS),
            ("without", self.without, HSLN_LAYERS),
        ]:
            for value in values:
                if value not in known:
                    raise ValueError(f"{name} is {value!r}, not one of {', '.join(known)}")
        sizes = self.adapter_rank, self.lstm_units, self.attention_heads
        if min(*sizes, self.temperature, self.abstract_temperature) <= 0:
            raise ValueError("sizes and temperatures must be positive")
        if not 0 <= self.tag_weight <= self.phrases:
            raise ValueError("tag_weight must be from 0 to 1, and 0 without phrases")

    @property
    def uses_context(self) -> bool:
        return self.architecture in CONTEXT_ARCHITECTURES

    def label_temperature(self, in_abstract: bool) -> float:
        own = in_abstract and self.abstract_outputs
        return self.abstract_temperature if own else self.temperature
