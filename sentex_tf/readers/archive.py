"""Zip and tar files: Word, Excel, and LaTeX sources. No member is ever written to disk."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from sentex_tf.readers.base import ReadResult
from sentex_tf.readers.source import MEGABYTE, Source

_LATEX_SUFFIXES = (".tex", ".ltx", ".sty", "")
_MOST_MEMBERS = 50_000
_DAMAGED = "the archive is damaged or cut short. Download or save it again."


def read_zip(source: Source) -> Iterator[ReadResult]:
    try:
        with zipfile.ZipFile(source.stream) as archive:
            members = archive.infolist()
            # zipfile never unpacks more than a member's stated size.
            _check_size(source, sum(member.file_size for member in members), len(members))
            if any(member.flag_bits & 1 for member in members):
                raise source.error("the archive is encrypted. Unpack it and pass the folder.")
            names = archive.namelist()
            if "word/document.xml" in names:
                from sentex_tf.readers.docx import read_docx

                yield from read_docx(source, archive)
            elif "xl/workbook.xml" in names:
                from sentex_tf.readers.spreadsheet import read_workbook

                yield from read_workbook(source)
            elif "mimetype" in names or "[Content_Types].xml" in names:
                raise source.error(
                    "this kind of office file is not read. Save it as PDF, .docx or .xlsx."
                )
            else:
                yield from _read_latex(source, {n: archive.read(n) for n in names if _is_latex(n)})
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, ValueError, OSError) as error:
        raise source.error(_DAMAGED) from error


def read_tar(source: Source) -> Iterator[ReadResult]:
    files = {}
    size = 0
    try:
        with tarfile.open(fileobj=source.stream, mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                size += member.size
                _check_size(source, size, count)
                # A link could lead anywhere, so only regular files count.
                if member.isreg() and _is_latex(member.name):
                    stream = archive.extractfile(member)
                    files[member.name] = stream.read() if stream else b""
            # tarfile takes a file that stops between two members for a whole one.
            source.stream.seek(archive.offset)
            if source.stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise source.error(_DAMAGED)
    except (tarfile.TarError, ValueError) as error:
        raise source.error(_DAMAGED) from error
    yield from _read_latex(source, files)


def _check_size(source: Source, size: int, count: int) -> None:
    limit = source.options.max_unpacked_mb
    if size > limit * MEGABYTE:
        raise source.error(
            f"the archive unpacks to over the limit of {limit:g} MB. "
            "Raise it with --max-unpacked-mb."
        )
    if count > _MOST_MEMBERS:
        raise source.error(
            f"the archive holds over {_MOST_MEMBERS:,} files. Unpack it and pass the folder."
        )


def _is_latex(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in _LATEX_SUFFIXES and not path.name.startswith(".")


def _read_latex(source: Source, files: dict[str, bytes]) -> Iterator[ReadResult]:
    from sentex_tf.readers.latex.paper import read_latex_archive

    return read_latex_archive(source, files)
