"""`fuserec recommend`"""

import argparse
from typing import Any

from fuserec.cli import serving
from fuserec.cli.inputs import read_by_id, text_options
from fuserec.cli.messages import say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, add_output, positive
from fuserec.cli.terminal import show_table

ABOUT = """\
List the best items for some users, or for all.

Writes user, rank, item, score, prediction and std, and the item's title if the model has one.
A model without ratings gives no prediction or std.
"""
EXAMPLES = """
fuserec recommend model.fuserec --user 196 --user 242
fuserec recommend model.fuserec -n 20 -o lists.csv
fuserec recommend model.fuserec --user newcomer --history first_ratings.csv
fuserec recommend model.fuserec --user guest --events this_visit.csv --reasons --diversity 0.3
fuserec recommend model.fuserec --user 196 --context companion=family --candidates in_stock.csv
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "recommend", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument("--user", metavar="ID", action="append", help="repeat for several (default: all)")
    parser.add_argument("-n", type=positive, default=10, help="items per user (default: %(default)s)")
    parser.add_argument(
        "--rank-by",
        choices=("blend", "rating"),
        default="blend",
        help="blend also weighs how likely the user is to pick the item (default: %(default)s)",
    )
    parser.add_argument("--include-seen", action="store_true", help="also list items that the user has seen")
    parser.add_argument(
        "--reasons", action="store_true", help="add the user's own item that does most for each"
    )
    parser.add_argument(
        "--diversity",
        type=float,
        default=0,
        metavar="X",
        help="from 0 to 1: hold back items like those above them (default: %(default)s)",
    )
    parser.add_argument(
        "--events", metavar="FILE", help="views, clicks or purchases that the fit did not see"
    )
    parser.add_argument(
        "--exclude", metavar="FILE", help="never list these items, or these pairs of user and item"
    )
    parser.add_argument(
        "--candidates", metavar="FILE", help="list only these items, or these pairs of user and item"
    )
    serving.add_occasion(parser)
    add_output(parser)
    serving.add_newcomers(parser)


def run(args: argparse.Namespace) -> None:
    check_output(
        args.output,
        args.model,
        args.history,
        args.events,
        args.users,
        args.items,
        args.exclude,
        args.candidates,
    )

    from fuserec.files import read_table
    from fuserec.tables.features import find_id_column

    model = serving.load_model(args)
    columns = model.fitted_.codebook.columns
    newcomers = serving.read_newcomers(args, model)
    if args.events is not None:
        newcomers["events"] = read_table(args.events, columns, **text_options(args))
    candidates = None if args.candidates is None else read_by_id(args.candidates, "item", columns, args)
    if candidates is not None and "column2" in candidates:
        raise ValueError(f"{args.candidates}: add a header that says which column holds the items")
    lists = model.recommend(
        args.user,
        n=args.n,
        rank_by=args.rank_by,
        exclude_seen=not args.include_seen,
        exclude=None if args.exclude is None else read_table(args.exclude, columns, **text_options(args)),
        candidates=candidates,
        reasons=args.reasons,
        diversity=args.diversity,
        **newcomers,
        **serving.occasion(args, model),
    )
    codebook = model.fitted_.codebook.extended(**newcomers)[0]
    if args.user is not None:
        serving.say_unknown(codebook.users, args.user, "Each gets the list of a typical new user.")
    if candidates is not None:
        ids = candidates[find_id_column(candidates.columns, columns.item, "item")]
        serving.say_unknown(codebook.items, ids, "Each counts as a typical new item.")
    if lists.empty:
        say("No items are left to recommend.")
    show_table(lists, args.output, "Recommendations")
