"""The command line.

Each command is a module with `register(subparsers)`. It imports NumPy and pandas only once it runs, so that
`--help` answers at once.
"""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from fuserec import __version__
from fuserec.cli.messages import describe_error, say, show_warning
from fuserec.cli.parsing import Parser

COMMANDS = (
    "demo",
    "evaluate",
    "fit",
    "update",
    "predict",
    "recommend",
    "similar",
    "serve",
    "explain",
    "groups",
    "effects",
    "graph",
    "report",
    "reproduce",
)

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141  # the last two as a shell reports SIGINT and SIGPIPE

EXAMPLES = """\
examples:
  fuserec demo
  fuserec evaluate ratings.csv --items movies.csv
  fuserec fit ratings.csv --items movies.csv -o movies.fuserec
  fuserec recommend movies.fuserec --user 196
  fuserec report movies.fuserec -o report.html

Data goes to standard output, progress and messages to standard error.
`fuserec COMMAND --help` explains a command.
"""


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="fuserec",
        description="A recommender for ratings and clicks that says how sure it is, and why.",
        epilog=EXAMPLES,
    )
    parser.add_argument("--version", action="version", version=f"fuserec {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name in COMMANDS:
        import_module(f"fuserec.cli.{name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit code."""
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2
    try:
        with warnings.catch_warnings():
            warnings.showwarning = show_warning
            args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("fuserec: interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except Exception as error:
        if os.environ.get("FUSEREC_TRACEBACK"):
            raise
        say(f"fuserec: error: {describe_error(error)}")
        if isinstance(error, OSError) and error.filename is None:  # standard output may be what failed
            _discard_output()
        return FAILED
    return 0


def _discard_output() -> None:
    """Keeps Python from failing once more, when it flushes standard output at exit."""
    if sys.stdout is sys.__stdout__:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 1)
