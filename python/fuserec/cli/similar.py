"""`fuserec similar`"""

import argparse
from typing import Any

from fuserec.cli import serving
from fuserec.cli.inputs import add_text_options, read_side
from fuserec.cli.messages import say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, add_output, positive
from fuserec.cli.terminal import show_table

ABOUT = """\
List the items most like some items, or like each.

Writes item, rank, similar_item and score, and the similar item's title if the model has one.
"""
EXAMPLES = """
fuserec similar model.fuserec --item 1
fuserec similar model.fuserec -n 20 -o similar.csv
fuserec similar model.fuserec --item new-film --items new_films.csv
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "similar", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument("--item", metavar="ID", action="append", help="repeat for several (default: all)")
    parser.add_argument("-n", type=positive, default=10, help="similar items for each (default: %(default)s)")
    parser.add_argument("--items", metavar="FILE", action="append", help="features of new items")
    add_output(parser)
    add_text_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model, args.items)

    model = serving.load_model(args)
    features = read_side(args, "item", model.fitted_.codebook.columns)
    similar = model.similar_items(args.item, args.n, item_features=features)
    if similar.empty:
        say("The model knows nothing that would tell which items are similar.")
    show_table(similar, args.output, "Similar items")
