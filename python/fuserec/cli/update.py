"""`fuserec update`"""

import argparse
from typing import Any

from fuserec.cli import serving, training
from fuserec.cli.inputs import read_side, text_options
from fuserec.cli.messages import counted, say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command

ABOUT = """\
Take new ratings, events, users and items into a model, without a refit.

The output may be MODEL itself, which is replaced whole or not at all. A retry changes nothing.
"""
EXAMPLES = """
fuserec update model.fuserec today.csv -o model.fuserec
fuserec update shop.fuserec --events purchases.csv --items products.csv -o shop.fuserec
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "update", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    training.add_data_arguments(parser)
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the model file to write")


def run(args: argparse.Namespace) -> None:
    if args.output == "-":
        raise ValueError("a model is not written to standard output: name a file")
    if not any(inputs := training.input_paths(args)):
        raise ValueError("name a file of RATINGS, --events, --users or --items")
    check_output(args.output, *inputs)

    from fuserec.files import read_ratings, read_table
    from fuserec.fitting.summary import sizes_of

    model = serving.load_estimator(args)
    before, options = model.fitted_, text_options(args)
    columns = before.codebook.columns
    model.update(
        None if args.ratings is None else read_ratings(args.ratings, columns, may_be_empty=True, **options),
        events=None if args.events is None else read_table(args.events, columns, **options),
        user_features=read_side(args, "user", columns),
        item_features=read_side(args, "item", columns),
    )
    model.save(args.output)
    after = model.fitted_
    training.say_what_was_left_out(after.n_skipped - before.n_skipped, 0, columns.time is not None)
    if after.model is before.model:
        say(f"Saved {args.output}. The model already had all of these rows.")
        return
    old = sizes_of(before)
    gains = ", ".join(counted(n - old[name], f"more {name[:-1]}") for name, n in sizes_of(after).items())
    say(f"Saved {args.output}: {gains}.")
