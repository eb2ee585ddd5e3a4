"""The `sentex` command."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from sentex_tf.batch.inputs import STDIN, find_inputs
from sentex_tf.commands import run_command
from sentex_tf.digest import DEFAULT_TOP
from sentex_tf.document import LABELS
from sentex_tf.engines import ENGINES
from sentex_tf.engines.server import Server
from sentex_tf.errors import UsageError
from sentex_tf.extractor import Extractor
from sentex_tf.readers.base import ReadOptions
from sentex_tf.version import __version__
from sentex_tf.writers.base import WriteOptions

if TYPE_CHECKING:
    from sentex_tf.batch.output import Output

FORMATS = ("text", "jsonl", "csv", "table", "ris", "html", "pdf")

_FORMAT_OF_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".xlsx": "table",
    ".ris": "ris",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
}
_READ_HELP = {
    "text_column": ("NAME", "the column of a table that holds the text"),
    "encoding": ("NAME", "the encoding of text files without a byte-order mark"),
    "sentence_per_line": ("", "take each line of plain text as one sentence"),
    "max_file_mb": ("MB", "the largest paper file"),
    "max_pages": ("N", "the longest PDF"),
    "max_unpacked_mb": ("MB", "the most that an archive may unpack to"),
    "max_record_mb": ("MB", "the largest single record"),
    "pdf_timeout": ("SECONDS", "give up a PDF that makes no progress for this long"),
}
_EXAMPLES = """\
examples:
  sentex extract paper.pdf                   the digest, in the terminal
  sentex extract paper.pdf -o marked.pdf     the paper, highlighted
  sentex extract papers/ -o report.html      one page to browse and correct
  sentex extract scopus.ris -o table.xlsx    a row for each paper

exit status: 0 all done, 1 some input failed, 2 wrong usage
"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command on `arguments`, or on the command line, and return its exit status."""

    def parse_and_run() -> int:
        args = _parser().parse_args(arguments)
        return int(args.run(args))

    return run_command(parse_and_run)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See {self.prog} --help.")


def _parser() -> argparse.ArgumentParser:
    layout: dict[str, Any] = {
        "epilog": _EXAMPLES,
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }
    about = "Find the problem and method sentences of scientific papers."
    parser = _Parser(prog="sentex", description=about, **layout)
    parser.add_argument("--version", action="version", version=f"sentex {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    extract = commands.add_parser(
        "extract", help="label papers and show their digests", description=about, **layout
    )
    extract.set_defaults(run=_extract)
    extract.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or - for standard input"
    )
    _add_output_flags(extract)
    model = _add_model_flags(extract)
    model.add_argument("--engine", choices=ENGINES, default="auto", help="what runs the model")
    _add_server_flags(extract)
    add_read_flags(extract)

    about = "write a model and its encoder as one folder, for use offline"
    bundle = commands.add_parser("bundle", help=about, description=f"{about.capitalize()}.")
    bundle.set_defaults(run=_bundle)
    bundle.add_argument("output", type=Path, metavar="OUTPUT", help="the folder to write")
    _add_model_flags(bundle)
    return parser


def _add_output_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=FORMATS, help="default: by -o's extension, else text")
    group.add_argument("-o", "--output", metavar="PATH", help="a file; for pdf, also a folder")
    amount = group.add_mutually_exclusive_group()
    amount.add_argument(
        "--top",
        type=_positive(int),
        metavar="N",
        help=f"the most sentences in each part of the digest (default: {DEFAULT_TOP})",
    )
    amount.add_argument("--all", action="store_true", help="show every labelled sentence")
    group.add_argument(
        "--only",
        type=_labels,
        metavar="LABEL,...",
        help=f"all sentences of these labels and no others: {', '.join(LABELS)}. "
        "For every sentence with a problem in it, give problem,both",
    )
    group.add_argument("--attention", action="store_true", help="add attention weights to jsonl")
    group.add_argument("--resume", action="store_true", help="continue a stopped run; needs -o")
    group.add_argument(
        "--retry-failed", action="store_true", help="with --resume, read failed inputs again"
    )


def _add_model_flags(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="NAME_OR_DIR", help="a shipped model or a model folder")
    group.add_argument("--encoder", metavar="DIR", help="a local copy of the model's encoder")
    return group


def _add_server_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("server").add_argument
    add("--server", metavar="HOST:PORT", help="run the model on TensorFlow Serving, over gRPC")
    add("--server-model", metavar="NAME", help="the served model's name (default: sentex)")
    add("--server-version", metavar="N_OR_LABEL", help="default: the highest that is loaded")
    add(
        "--server-timeout",
        type=_positive(float),
        metavar="SECONDS",
        help="the deadline of each request (default: 120)",
    )
    add("--server-tls", action="store_true", help="encrypt the connection")
    add("--server-ca", metavar="FILE", help="the PEM certificates to trust; implies --server-tls")


def add_read_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each field of `ReadOptions`."""
    group = parser.add_argument_group("reading")
    for field in fields(ReadOptions):
        flag = f"--{field.name.replace('_', '-')}"
        metavar, help = _READ_HELP.get(field.name, ("VALUE", ""))
        if field.type is bool:
            group.add_argument(flag, action="store_true", help=help)
            continue
        group.add_argument(
            flag,
            type=_positive(field.type) if field.type is int or field.type is float else str,
            default=field.default,
            metavar=metavar,
            help=help if field.default is None else f"{help} (default: %(default)s)",
        )


def _positive(kind: Any) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if 0 < (number := kind(text)) < 1e9:
                return number
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        raise argparse.ArgumentTypeError(f"{text!r} is not a {noun} above 0 and below a billion")

    return parse


def _labels(text: str) -> frozenset[str]:
    labels = frozenset(label.strip().lower() for label in text.split(","))
    if unknown := labels.difference(LABELS):
        raise argparse.ArgumentTypeError(
            f"there is no label {min(unknown)!r}. Choose from {', '.join(LABELS)}"
        )
    return labels


def _extract(args: argparse.Namespace) -> int:
    from sentex_tf.batch.run import Job, run

    output = _output(args)
    if args.retry_failed and not args.resume:
        raise UsageError("--retry-failed only has a meaning with --resume. Add that.")
    if args.inputs.count(STDIN) > 1:
        raise UsageError("Standard input can be read only once. Give - once.")
    read_options = ReadOptions(**{f.name: getattr(args, f.name) for f in fields(ReadOptions)})
    settings: dict[str, Any] = {
        "model": args.model,
        "engine": args.engine,
        "encoder": args.encoder,
        "top": args.top or DEFAULT_TOP,
        "attention": args.attention or output.format == "html",
    }
    server = _server(args)
    extractor = Extractor(server=server, **settings)
    if server:
        # What decides the model. A run may be resumed with another deadline or certificate.
        settings["server"] = f"{server.address}/{server.model}"
        settings["server-version"] = server.version
    job = Job(
        inputs=output.admit(find_inputs(args.inputs)),
        output=output,
        read_options=read_options,
        label=extractor.label,
        settings={"version": __version__} | {f"--{name}": settings[name] for name in settings},
        resume=args.resume,
        retry_failed=args.retry_failed,
    )
    return run(job)


def _server(args: argparse.Namespace) -> Server | None:
    version = args.server_version
    choices = {
        "model": args.server_model,
        "version": int(version) if version and version.isdecimal() else version,
        "timeout": args.server_timeout,
        "tls": args.server_tls or None,
        "ca_file": args.server_ca,
    }
    given = {name: value for name, value in choices.items() if value is not None}
    if args.server is None:
        if given:
            raise UsageError("The --server-... flags need --server HOST:PORT. Add that.")
        return None
    if args.model or args.encoder or args.engine != "auto":
        raise UsageError("A server runs its own model. Leave out --model, --encoder and --engine.")
    return Server(args.server, **given)


def _output(args: argparse.Namespace) -> "Output":
    from sentex_tf.batch.output import Output

    path = None if args.output in (None, "-") else Path(args.output)
    suffix = path.suffix.lower() if path else ""
    format = args.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    is_folder = path is not None and (path.is_dir() or args.output.endswith(("/", os.sep)))
    if format == "pdf":
        if path is None:
            raise UsageError("--format pdf needs -o: a .pdf file, or a folder for several papers.")
        is_folder = is_folder or suffix != ".pdf"
        if is_folder and path.exists() and not path.is_dir():
            raise UsageError(f"{path} is not a folder. Give -o a .pdf file or a folder.")
    elif is_folder:
        raise UsageError(f"{args.output or '.'} is a folder. Give -o a file name.")
    elif suffix == ".pdf" or (suffix == ".xlsx" and format not in ("csv", "table")):
        raise UsageError(f"--format {format} does not make a {suffix} file. Change one of them.")
    if format in ("table", "ris") and (args.only or args.all):
        raise UsageError(
            f"--format {format} holds the digest, so --only and --all do not apply. "
            "Use --top, or --format csv."
        )
    if format == "html" and path is None and sys.stdout.isatty():
        raise UsageError("--format html is for a browser. Add -o report.html.")
    if args.attention and format not in ("jsonl", "html"):
        raise UsageError("--attention needs --format jsonl or html.")
    view = "all" if args.all else "digest" if args.top else "auto"
    options = WriteOptions(args.only, view, suffix == ".xlsx")
    folders = tuple(Path(name).resolve() for name in args.inputs if os.path.isdir(name))
    return Output(format, path, options, is_folder, folders)


def _bundle(args: argparse.Namespace) -> int:
    from sentex_tf.models.folder import bundle

    output: Path = args.output
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise UsageError(f"{output} already exists. Name a new or empty folder.")
    bundle(args.model, output, encoder=args.encoder)
    print(f"Wrote {output}. Use it with: sentex extract --model {output} INPUT", file=sys.stderr)
    return 0
