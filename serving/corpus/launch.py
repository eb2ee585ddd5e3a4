"""Checks a job's paths, runs it and reports how it went."""

import json
import logging
import os
import re
from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystem import BeamIOError
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from sentex_tf.batch.progress import counted
from sentex_tf.errors import InputError, ModelError, SentexError, UsageError
from sentex_tf.models.folder import find_model, read_info
from sentex_tf.readers.base import ReadOptions
from serving.corpus.labelling import MODEL_LOADS, ModelChoice
from serving.corpus.pipeline import FAILURES, RECORDS, SUMMARY, build

logger = logging.getLogger(__name__)

# Beam's DirectRunner would first try to download the Prism runner's binary.
_LOCAL_RUNNER = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"
_OWN_ERROR = re.compile(r"sentex_tf\.errors\.\w+: (.*?)(?: \[while running|$)", re.MULTILINE)


def launch(
    inputs: Sequence[str],
    output: str,
    options: ReadOptions,
    choice: ModelChoice,
    shards: int,
    beam_flags: list[str],
) -> int:
    """Run the pipeline to its end, and return the exit status."""
    settings = PipelineOptions(beam_flags)
    standard = settings.view_as(StandardOptions)
    if standard.runner is None:
        standard.runner = _LOCAL_RUNNER
        _check_flags(settings, beam_flags)
        # Elsewhere the model's path need only exist on the workers.
        read_info(find_model(choice.model), choice.encoder)
    FileSystems.set_options(settings)
    patterns = [_pattern(one) for one in inputs]
    output = _output_folder(output)
    try:
        pipeline = beam.Pipeline(options=settings)
    except (ValueError, ImportError) as error:
        raise UsageError(f"Beam refuses its options: {error}") from error
    build(pipeline, patterns, output, options, choice, shards)
    logging.getLogger("apache_beam.runners.common").addFilter(_is_not_ours)
    try:
        result = pipeline.run()
        state = result.wait_until_finish()
    except (RuntimeError, ModelError) as error:
        # A worker's exception arrives as the text of its traceback.
        text = f"{type(error).__module__}.{type(error).__name__}: {error}"
        if own := _OWN_ERROR.search(text):
            raise SentexError(own[1]) from error
        raise
    if state != "DONE":
        raise SentexError(f"The job ended as {state}. See the runner's log.")
    return _report(output, result)


def _is_not_ours(record: logging.LogRecord) -> bool:
    """Beam logs a step's exception with its traceback; ours are printed as one line instead."""
    return not isinstance(record.msg, SentexError)


def _check_flags(settings: PipelineOptions, flags: list[str]) -> None:
    """Beam passes over what it does not know, which would hide a mistyped flag of ours."""
    known = settings.get_all_options()
    for flag in (flag.partition("=")[0] for flag in flags if flag.startswith("--")):
        name = flag.removeprefix("--").replace("-", "_")
        if not {name, f"{name}s", name.removeprefix("no_")} & known.keys():
            raise UsageError(f"Neither sentex nor Beam has a flag {flag}. See --help.")


def _pattern(given: str) -> str:
    pattern = given
    if FileSystems.get_scheme(given) is None:
        # Beam finds nothing for a pattern without a folder.
        pattern = os.path.join(os.curdir, os.path.expanduser(given))
        if os.path.isdir(pattern):
            pattern = os.path.join(pattern, "**")
    if not _matches(pattern):
        raise InputError(f"{given}: no file matches. Check the pattern; ** reaches into folders.")
    return pattern


def _output_folder(output: str) -> str:
    if FileSystems.get_scheme(output) is None:
        output = os.path.abspath(os.path.expanduser(output))
        os.makedirs(output, exist_ok=True)
    # Another run's shards beside ours would make records appear twice.
    for pattern in (f"{RECORDS}-*.jsonl", f"{FAILURES}.jsonl", SUMMARY):
        if _matches(FileSystems.join(output, pattern)):
            raise UsageError(f"{output} holds the output of another run. Name a new folder.")
    return output


def _matches(pattern: str) -> bool:
    try:
        return bool(FileSystems.match([pattern], [1])[0].metadata_list)
    except (BeamIOError, ValueError) as error:
        raise InputError(f"{pattern}: cannot be listed ({error}).") from error


def _report(output: str, result: Any) -> int:
    with FileSystems.open(FileSystems.join(output, SUMMARY)) as stream:
        summary = json.loads(stream.read())
    records, kinds = summary[RECORDS], summary[FAILURES]
    without_text = kinds.pop("no_text", 0)
    failed = sum(kinds.values())
    logger.info(
        "%s, %s without text, %s failed. Output: %s",
        *(counted(records, "document"), f"{without_text:,}", f"{failed:,}", output),
    )
    try:
        found = result.metrics().query(beam.metrics.MetricsFilter().with_name(MODEL_LOADS))
        loads = sum(counter.result for counter in found["counters"])
        logger.info("The model was loaded %s.", counted(loads, "time"))
    except NotImplementedError:  # Not every runner keeps metrics.
        pass
    if failed:
        logger.error("The reasons are in %s.", FileSystems.join(output, f"{FAILURES}.jsonl"))
    return int(bool(failed) or not records)
