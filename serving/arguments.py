"""What the serving commands' parsers share."""

import argparse
from collections.abc import Callable
from typing import NoReturn

from sentex_tf.errors import UsageError


class Parser(argparse.ArgumentParser):
    """Reports wrong usage in one line, and takes no abbreviation, since Beam has flags too."""

    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(f"python -m serving.{command}", None, description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See {self.prog} --help.")

    def add_model(self) -> None:
        self.add_argument("--model", metavar="NAME_OR_DIR", help="a shipped model or a folder")
        self.add_argument("--encoder", metavar="DIR", help="a local copy of the model's encoder")


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {lowest} to {highest}"
            )
        return int(text)

    return parse
