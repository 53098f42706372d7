"""`fuserec predict`"""

import argparse
from typing import Any

from fuserec.cli import serving
from fuserec.cli.inputs import text_options
from fuserec.cli.messages import say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, add_output
from fuserec.cli.terminal import show_table

ABOUT = """\
Predict the ratings of (user, item) pairs, with a standard deviation.

Writes user, item, prediction and std, in the order of PAIRS.
"""
EXAMPLES = """
fuserec predict model.fuserec pairs.csv
fuserec predict model.fuserec pairs.csv --interval 0.9 --distribution
fuserec predict model.fuserec pairs.csv --history today.csv --items new_movies.csv -o predictions.xlsx
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "predict", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument("pairs", metavar="PAIRS", help="a table of user and item, and any time and context")
    parser.add_argument(
        "--no-conditional",
        dest="conditional",
        action="store_false",
        help="leave out what a user's other ratings add through correlation and time: the thesis's mean",
    )
    parser.add_argument(
        "--interval", type=float, metavar="LEVEL", help="add the columns low and high, such as with 0.9"
    )
    parser.add_argument(
        "--distribution", action="store_true", help="add the chance of each rating, as p_1, p_2, ..."
    )
    parser.add_argument("--known", action="store_true", help="add the columns user_known and item_known")
    add_output(parser)
    serving.add_newcomers(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model, args.pairs, args.history, args.users, args.items)

    import pandas as pd

    from fuserec.files import read_table
    from fuserec.tables.columns import find_column, list_names, require_column

    model = serving.load_model(args)
    columns = model.fitted_.codebook.columns
    pairs = read_table(args.pairs, columns, **text_options(args))
    newcomers = serving.read_newcomers(args, model)
    mean, std = model.predict(pairs, return_std=True, conditional=args.conditional, **newcomers)

    codebook = model.fitted_.codebook.extended(**newcomers)[0]
    ids = {}
    for side in (codebook.users, codebook.items):
        name = require_column(pairs.columns, side.name, getattr(columns, side.name), or_usual=True)
        ids[side.name] = pairs[name]
        serving.say_unknown(side, pairs[name], f"Each is predicted as a typical new {side.name}.")
    serving.say_unknown_context(model, pairs)
    used = [name for name in (columns.time, *columns.context) if name is not None]
    if absent := [name for name in used if find_column(pairs.columns, name) is None]:
        say(f"The model uses {list_names(absent)}, which the pairs do not give.")
    table = pd.DataFrame({**ids, "prediction": mean, "std": std}, copy=False)
    if args.interval is not None:
        table["low"], table["high"] = model.predict_interval(
            pairs, args.interval, conditional=args.conditional, **newcomers
        )
    if args.distribution:
        chances = model.predict_distribution(pairs, conditional=args.conditional, **newcomers)
        table = table.join(chances.rename(columns="p_{:.12g}".format).set_axis(table.index))
    show_table(table.join(model.known(pairs)) if args.known else table, args.output, "Predicted ratings")
