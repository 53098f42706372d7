"""`fuserec graph`"""

import argparse
from typing import Any

from fuserec.cli import serving
from fuserec.cli.messages import say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, add_output, positive
from fuserec.cli.terminal import show_table

ABOUT = """\
List the pairs of items whose ratings move together, given a user's other ratings.

Writes item_a, item_b, partial_correlation, n_users, std_error, q_value and any titles,
best evidence first.
"""
EXAMPLES = """
fuserec graph model.fuserec -n 20
fuserec graph model.fuserec -o links.csv
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "graph", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument("-n", type=positive, help="how many pairs (default: all)")
    parser.add_argument(
        "--fdr",
        type=float,
        default=0.05,
        metavar="X",
        help="the share of the pairs that may be chance; 1 lists all (default: 0.05)",
    )
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model)

    graph = serving.load_model(args).item_graph(args.n, args.fdr)
    if graph.empty:
        say("The model has no links between items that stand out from chance.")
    show_table(graph, args.output, "Links between items")
