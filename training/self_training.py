"""Self-training: unlabelled documents, labelled by a model and marked as such."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentex_tf.annotate import annotate
from sentex_tf.document import Document
from sentex_tf.engines import Engine
from sentex_tf.errors import InputError, UsageError
from sentex_tf.files import write_text
from sentex_tf.readers import read
from sentex_tf.readers.base import Failure
from sentex_tf.records import to_record
from training.datasets import DATASETS, DISCOURSE, Dataset, Split, drop_overlap, load_dataset

logger = logging.getLogger(__name__)


def new_documents(source: str, split: Split) -> tuple[Document, ...]:
    """Return the documents that share no text with `split`.

    Args:
        source: A dataset's name, or any file that `sentex extract` reads.
    """
    results = load_dataset(source).documents if source in DATASETS else tuple(read(source))
    for result in results:
        if isinstance(result, Failure):
            logger.warning("%s", result.message)
    documents = [result for result in results if isinstance(result, Document)]
    new = drop_overlap(documents, split.train + split.validation + split.test)
    if not new:
        raise InputError(f"{source} has no text that the dataset lacks. Name other abstracts.")
    return new


def model_labelled(
    documents: Sequence[Document], teacher: Engine, dataset: Dataset, folder: Path | None
) -> tuple[Document, ...]:
    """Return `documents` with the teacher's labels, and keep a copy in `folder` if there is one."""
    labelled = annotate(documents, teacher)
    field = "discourse" if dataset.task == DISCOURSE else "label"
    if all(getattr(s, field) not in dataset.labels for d in labelled for s in d.sentences):
        raise UsageError(
            f"{teacher.model_name} gave no sentence a label of {dataset.name}. "
            "Name documents that have abstracts for --self-train."
        )
    logger.info("Self-training adds %d model-labelled documents.", len(labelled))
    if folder:
        lines = (json.dumps(to_record(document)) + "\n" for document in labelled)
        write_text(folder / "model-labelled.jsonl", "".join(lines))
    # A teacher's role scores are probabilities, not gold.
    return tuple(
        replace(d, sentences=tuple(replace(s, roles=None) for s in d.sentences)) for d in labelled
    )
