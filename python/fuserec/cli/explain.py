"""`fuserec explain`"""

import argparse
from typing import Any

from fuserec.cli import serving
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, add_output
from fuserec.cli.terminal import show_table

ABOUT = """\
Say why a user is predicted to rate an item as they are.

Writes term and contribution. The contributions add up to the prediction, before it is clipped to the scale.
"""
EXAMPLES = """
fuserec explain model.fuserec --user 196 --item 242
fuserec explain model.fuserec --user 196 --item 242 --at 2024-12-31 --context companion=family
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "explain", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument("--user", metavar="ID", required=True, help="the user's id")
    parser.add_argument("--item", metavar="ID", required=True, help="the item's id")
    serving.add_occasion(parser)
    add_output(parser)
    serving.add_newcomers(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model, args.history, args.users, args.items)

    model = serving.load_model(args)
    newcomers = serving.read_newcomers(args, model)
    terms = model.explain(args.user, args.item, **newcomers, **serving.occasion(args, model))
    codebook = model.fitted_.codebook.extended(**newcomers)[0]
    for side, one_id in ((codebook.users, args.user), (codebook.items, args.item)):
        serving.say_unknown(side, [one_id], f"It is explained as a typical new {side.name}.")
    show_table(terms, args.output, f"The terms of user {args.user}'s predicted rating of item {args.item}")
