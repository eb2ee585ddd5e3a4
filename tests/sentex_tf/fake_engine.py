"""An engine that goes by keywords. As a script, it is the `sentex` command with that engine."""

import os
import re
import signal
import sys

from sentex_tf import cli, engines
from sentex_tf.assemble import Paragraph, assemble
from sentex_tf.batch import pipeline
from sentex_tf.document import LABELS
from sentex_tf.engines import Prediction
from sentex_tf.extractor import Extractor

_PHRASE = re.compile(
    r"(?P<problem>(?:\w+ )?(?:mapping|parsing|detection|translation|recognition|classification))|"
    r"(?P<method>(?:\w+ )?(?:network|tagger|forest|transformer|regression)s?)\b",
    re.IGNORECASE,
)
ABSTRACT_TEXT = (
    "However, flood mapping fails under clouds. We propose a radar network for flood mapping. "
    "We train a random forest on its features. Errors fall by a third in our trials."
)
BODY = (
    Paragraph("Rivers rise in the spring. It is unclear why change detection fails.", ("Intro",)),
    Paragraph("We fit a linear regression to the gauges.", ("Methods", "Gauges")),
)


class FakeEngine:
    model_name = "keywords 1"

    def __init__(self, without=()):
        self.without = without
        self.calls = []

    def predict(self, rows, attention=False):
        self.calls.append(len(rows))
        return [self._predict(row, attention) for row in rows]

    def _predict(self, row, attention):
        text = row.text
        phrases = tuple((match.lastgroup, *match.span()) for match in _PHRASE.finditer(text))
        kinds = {kind for kind, _, _ in phrases}
        label = "both" if len(kinds) == 2 else next(iter(kinds), "neither")
        sure = 0.55 if "linear" in text else 0.85
        discourse = "observation" if re.search("fall|rise", text) else "background"
        heads = {
            "scores": {name: sure if name == label else (1 - sure) / 3 for name in LABELS},
            "discourse": "technique" if text.startswith("We") else discourse,
            "roles": {
                "gap": 0.9 if re.search("However|unclear", text) else 0.1,
                "aim": 0.9 if "propose" in text else 0.1,
            },
        }
        if row.abstract_position < 0:
            heads["discourse"] = None
        words = [(*word.span(), len(word[0]) / len(text)) for word in re.finditer(r"\S+", text)]
        return Prediction(
            phrases=phrases,
            attention=tuple(words) if attention else (),
            **heads | dict.fromkeys(self.without),
        )


def paper(id="floods", abstract=ABSTRACT_TEXT, body=BODY, without=(), **metadata):
    """A small labelled paper."""
    document = assemble(id, [Paragraph(abstract, ("Abstract",)), *body], **metadata)
    return Extractor(engine=FakeEngine(without), attention=True).label([document])[0]


class _DyingEngine(FakeEngine):
    def predict(self, rows, attention=False):
        if len(self.calls) == int(os.environ.get("KILL_AFTER_CALLS", -1)):
            os.kill(os.getpid(), signal.SIGKILL)
        return super().predict(rows, attention)


if __name__ == "__main__":
    pipeline.BATCH_SENTENCES = int(os.environ.get("BATCH_SENTENCES", pipeline.BATCH_SENTENCES))
    engines.open_engine = lambda *args, **kwargs: _DyingEngine()
    sys.exit(cli.main())
