"""`fuserec report`"""

import argparse
import sys
from pathlib import Path
from typing import Any

from fuserec.cli import serving
from fuserec.cli.messages import say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, positive

ABOUT = """\
Write one self-contained HTML page about a model.

It says what the model is worth beside simple baselines, for which it fits the model again. Then it shows
example lists, similar items, segments of users and linked items. It shows nothing about one person.
"""
EXAMPLES = """
fuserec report model.fuserec -o report.html
fuserec report model.fuserec --title "Film ratings, May" --n-groups 8 -o report.html
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "report", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", required=True, help="the page; - is standard output"
    )
    parser.add_argument("--title", help="the page's heading (default: the model's file name)")
    parser.add_argument(
        "--n-groups", type=positive, metavar="N", help="segments of users (default: the most stable number)"
    )


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model)

    from fuserec.report import render_report, write_report

    model = serving.load_estimator(args).set_params(verbose=sys.stderr.isatty())
    settings = {"title": args.title or f"Report on {Path(args.model).name}", "n_groups": args.n_groups}
    if args.output == "-":
        sys.stdout.buffer.write(render_report(model, **settings).encode())
    else:
        write_report(model, args.output, **settings)
        say(f"Wrote {args.output}.")
