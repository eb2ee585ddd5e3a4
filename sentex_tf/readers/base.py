"""What every reader takes and yields."""

from dataclasses import dataclass

from sentex_tf.document import Document


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Choices and limits for reading. Each has a flag of the same name in `sentex extract`.

    Attributes:
        text_column: The column of a table that holds the text, where it is not recognised.
        encoding: That of text files without a byte-order mark.
        sentence_per_line: Take each line of plain text as one sentence.
        max_file_mb: The largest paper file. Record files are streamed and have no limit.
        max_pages: The longest PDF.
        max_unpacked_mb: The most that an archive may unpack to.
        max_record_mb: The largest single record.
        pdf_timeout: Seconds after which a PDF that makes no progress is given up.
    """

    text_column: str | None = None
    sentence_per_line: bool = False
    max_file_mb: float = 200
    max_pages: int = 2000
    max_unpacked_mb: float = 500
    max_record_mb: float = 20
    pdf_timeout: float = 60
    encoding: str = "utf-8"


@dataclass(frozen=True, slots=True)
class Failure:
    """A file or record that could not be read. `message` names it, the cause and the remedy."""

    source: str
    message: str


@dataclass(frozen=True, slots=True)
class NoText:
    """A record that is well formed but has no abstract or text."""

    source: str
    title: str | None = None


ReadResult = Document | Failure | NoText
DEFAULT_OPTIONS = ReadOptions()
