"""Documents to engine rows, and predictions back onto the documents."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sentex_tf.citations import MaskedText, mask_citations
from sentex_tf.document import CODE, Document, Phrase, Sentence
from sentex_tf.engines.base import Engine, Prediction, Row

_MAX_CODE_WORDS = 30
_ARTEFACT = re.compile(
    r"\b(?:codes?|codebase|data|datasets?|implementations?|software|source|scripts?|models?|"
    r"toolkit|package|demo|project page|materials?)\b",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?:|www\.|github|gitlab|zenodo|\bURL\b", re.IGNORECASE)
_OFFERED = re.compile(
    r"\b(?:available|released?|found|accessed|accessible|downloaded|hosted|open[- ]sourced?)\b"
    r"|^\W*(?:\w+ ){0,3}\w+ ?:",
    re.IGNORECASE,
)
_OFFERED_WITHOUT_ADDRESS = re.compile(
    r"^(?:(?:our|the|all) )*(?:source )?code\b(?: and(?: [\w-]+){1,3})? "
    r"(?:is|are|will be|has been|have been)(?: \w+){0,2} (?:available|released)(?: \w+){0,3}\W*$",
    re.IGNORECASE,
)
_REPORTS_WORK = re.compile(
    r"\b(?:propose|introduce|show|outperform|achieve|demonstrate|evaluate)", re.IGNORECASE
)


def is_code_notice(text: str) -> bool:
    """Whether a sentence only says where code or data can be had."""
    if len(text.split()) > _MAX_CODE_WORDS:
        return False
    address = _ADDRESS.search(text)
    if address is None:
        return bool(_OFFERED_WITHOUT_ADDRESS.search(text))
    lead = text[: address.start()]
    return bool(_ARTEFACT.search(lead) and _OFFERED.search(text) and not _REPORTS_WORK.search(lead))


def model_rows(document: Document) -> list[tuple[Row, MaskedText]]:
    """Return each sentence as an engine sees it, with the map back to its original text.

    Code notices are kept from the discourse model: their rows count as outside the abstract.
    """
    masked = [mask_citations(sentence.text) for sentence in document.sentences]
    texts = ["", *(sentence.text for sentence in masked), ""]
    rows = []
    count = 0
    for index, sentence in enumerate(document.sentences):
        position = -1
        if sentence.in_abstract and not is_code_notice(sentence.text):
            position, count = count, count + 1
        rows.append(Row(texts[index + 1], texts[index], texts[index + 2], position))
    return list(zip(rows, masked, strict=True))


def annotate(
    documents: Sequence[Document], engine: Engine, attention: bool = False
) -> list[Document]:
    """Label `documents` in one call to `engine`, so that its batches fill across them."""
    rows = [model_rows(document) for document in documents]
    predictions = iter(engine.predict([row for some in rows for row, _ in some], attention))
    results = []
    for document, pairs in zip(documents, rows, strict=True):
        sentences = tuple(
            _labelled(sentence, masked, next(predictions))
            for sentence, (_, masked) in zip(document.sentences, pairs, strict=True)
        )
        results.append(replace(document, sentences=sentences, model=engine.model_name))
    return results


def _labelled(sentence: Sentence, masked: MaskedText, prediction: Prediction) -> Sentence:
    phrases = []
    for kind, *span in prediction.phrases:
        start, end = masked.original_span(*span)
        phrases.append(Phrase(kind, sentence.text[start:end], start, end))
    scores = prediction.scores
    is_code = sentence.in_abstract and is_code_notice(sentence.text)
    return replace(
        sentence,
        label=max(scores, key=scores.__getitem__) if scores else None,
        label_source="model",
        scores=scores,
        phrases=tuple(phrases),
        discourse=CODE if is_code else prediction.discourse,
        roles=prediction.roles,
        truncated=prediction.truncated,
        attention=tuple(
            (*masked.original_span(start, end), weight)
            for start, end, weight in prediction.attention
        ),
    )
