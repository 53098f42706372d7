"""What all commands' parsers share."""

import argparse
import re
import textwrap
from collections.abc import Callable
from typing import Any, NoReturn


class _Store(argparse.Action):
    """Keeps an option's last value, but refuses a second file, which would silently replace the first."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if self.metavar == "FILE" and getattr(namespace, self.dest, None) is not None:
            raise argparse.ArgumentError(self, "takes one file: put several parts in a folder, and name that")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    """Keeps the layout of examples, takes options only by their full names, and fails in one line."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # -10,10 is a value, and not an option
        self.register("action", None, _Store)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"fuserec: error: {message} (see `{self.prog} --help`)\n")


def add_command(
    subparsers: Any, name: str, run: Callable[[argparse.Namespace], None], about: str, examples: str
) -> argparse.ArgumentParser:
    """A command's parser. The first line of `about` also stands in the list of commands."""
    parser: argparse.ArgumentParser = subparsers.add_parser(
        name,
        help=about.strip().splitlines()[0],
        description=about,
        epilog="examples:\n" + textwrap.indent(textwrap.dedent(examples).strip(), "  "),
    )
    parser.set_defaults(run=run)
    return parser


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="CSV, or .tsv, .csv.gz, .parquet, .xlsx or .json by suffix (default: CSV on standard output)",
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)
