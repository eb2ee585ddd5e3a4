"""The Beam graph: match, read, name, label, write."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.io.filesystems import FileSystems

from sentex_tf.batch.pipeline import BATCH_SENTENCES
from sentex_tf.document import Document
from sentex_tf.readers.base import ReadOptions
from serving.corpus import naming
from serving.corpus.labelling import FAILED, Label, ModelChoice
from serving.corpus.reading import FORMAT_VERSION, DeadLetter, read_file

RECORDS, FAILURES, SUMMARY = "records", "failures", "summary.json"


def build(
    pipeline: beam.Pipeline,
    patterns: Sequence[str],
    output: str,
    options: ReadOptions,
    choice: ModelChoice,
    shards: int = 0,
) -> None:
    """Add the steps to `pipeline`. With `shards` 0, the runner chooses the number of files."""
    read = (
        pipeline
        | "Patterns" >> beam.Create(patterns)
        | "Match" >> fileio.MatchAll()
        | "Paths" >> beam.Map(_path)
        # Patterns may overlap. The shuffle also spreads the files over the workers.
        | "Each file once" >> beam.Distinct()
        | "Read" >> beam.FlatMap(_read, options).with_outputs(FAILED, main="documents")
    )
    corrections = (
        read.documents
        | "Identities" >> beam.MapTuple(naming.identity)
        | "One key" >> beam.WithKeys(0)
        | "To one worker" >> beam.GroupByKey()
        | "Corrections" >> beam.FlatMapTuple(lambda _, all_of: naming.corrections(all_of))
    )
    labelled = (
        (read.documents, corrections)
        # The join also spreads the records of one large file over the workers.
        | "Join" >> beam.CoGroupByKey()
        | "Correct" >> beam.Map(naming.corrected)
        | "Batch" >> beam.BatchElements(BATCH_SENTENCES, BATCH_SENTENCES, element_size_fn=_size)
        | "Label" >> beam.ParDo(Label(choice)).with_outputs(FAILED, main="lines")
    )
    letters = (read[FAILED], labelled[FAILED]) | "Dead letters" >> beam.Flatten()

    def write(name: str, **settings: Any) -> beam.PTransform:
        return f"Write {name}" >> beam.io.WriteToText(FileSystems.join(output, name), **settings)

    _ = labelled.lines | write(RECORDS, file_name_suffix=".jsonl", num_shards=shards)
    _ = (
        letters
        | "Letters as JSON" >> beam.Map(lambda letter: json.dumps(letter.to_record()))
        | write(FAILURES, file_name_suffix=".jsonl", shard_name_template="")
    )
    # Counted as data: a runner's metrics may count a retried bundle twice.
    outcomes = (
        labelled.lines | "Results" >> beam.Map(lambda _: RECORDS),
        letters | "Kinds" >> beam.Map(lambda letter: letter.kind),
    )
    _ = (
        outcomes
        | "Outcomes" >> beam.Flatten()
        | "Count" >> beam.combiners.Count.PerElement()
        | "Gather" >> beam.combiners.ToList()
        | "Summarize" >> beam.Map(_summary)
        | write(SUMMARY, shard_name_template="")
    )


def _path(match: Any) -> bytes:
    path = match.path if FileSystems.get_scheme(match.path) else os.path.normpath(match.path)
    return os.fsencode(path)


def _read(path: bytes, options: ReadOptions) -> Iterator[Any]:
    for number, item in enumerate(read_file(os.fsdecode(path), options)):
        if isinstance(item, DeadLetter):
            yield beam.pvalue.TaggedOutput(FAILED, item)
        else:
            yield (path, number), item


def _size(document: Document) -> int:
    return max(len(document.sentences), 1)


def _summary(counts: Iterable[tuple[str, int]]) -> str:
    kinds = dict(sorted(counts))
    records = kinds.pop(RECORDS, 0)
    return json.dumps({"format_version": FORMAT_VERSION, RECORDS: records, FAILURES: kinds})
