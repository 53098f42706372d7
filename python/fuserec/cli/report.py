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

It shows held-out accuracy beside simple baselines, calibration, segments of users, linked items and the fit.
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
        "--n-groups", type=positive, default=5, metavar="N", help="segments of users (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model)

    from fuserec.report import render_report, write_report

    model = serving.load_model(args)
    settings = {"title": args.title or f"Report on {Path(args.model).name}", "n_groups": args.n_groups}
    if args.output == "-":
        sys.stdout.buffer.write(render_report(model, **settings).encode())
    else:
        write_report(model, args.output, **settings)
        say(f"Wrote {args.output}.")
