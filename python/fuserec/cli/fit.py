"""`fuserec fit`"""

import argparse
from contextlib import nullcontext
from importlib.util import find_spec
from typing import Any

from fuserec.cli import training
from fuserec.cli.messages import counted, say
from fuserec.cli.options import add_model_options
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command

ABOUT = """\
Fit a model on ratings, events or both, and save it.

The model tunes itself on a hold-out. Its file holds their rows, so keep it as private as they are.
"""
EXAMPLES = """
fuserec fit ratings.csv -o model.fuserec
fuserec fit ratings.csv --users users.csv --items movies.csv --time-col timestamp -o model.fuserec
fuserec fit --events purchases.csv --items products.csv --time-col date -o shop.fuserec
fuserec fit /shared/ratings --scheduler tcp://scheduler:8786 -o model.fuserec
fuserec fit export.xlsx --user-col Guest --item-col Hotel --rating-col Stars -o hotels.fuserec
fuserec fit ratings.csv --n-factors 0 --penalty tlp --user-fusion 0.01,0.1,1 -o thesis.fuserec
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "fit", run, ABOUT, EXAMPLES)
    training.add_data_arguments(parser)
    parser.add_argument("--validation", metavar="FILE", help="tune on these ratings, and not on a hold-out")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the model file to write")
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="fit on this Dask cluster; RATINGS and --events are then Parquet parts",
    )
    add_model_options(parser)


def _connect(address: str) -> Any:
    if find_spec("distributed") is None:
        raise ValueError("--scheduler needs Dask: install fuserec with the extra `dask`")
    from distributed import Client

    return Client(address)


def run(args: argparse.Namespace) -> None:
    if args.output == "-":
        raise ValueError("a model is not written to standard output: name a file")
    check_output(args.output, *training.input_paths(args), args.validation)

    from fuserec.fitting.progress import fit_progress
    from fuserec.fitting.settings import read_settings, thread_count
    from fuserec.tables import Columns

    model = training.build_estimator(args)
    columns = Columns.of(model.get_params(deep=False))
    with nullcontext() if args.scheduler is None else _connect(args.scheduler):
        ratings, features = training.read_data(args, with_dask=args.scheduler is not None)
        validation = None if args.validation is None else training.read_rated(args.validation, args)
        model.fit(ratings, **features, validation=validation)

    summary, core = model.summary_, model.fitted_.model
    training.say_what_was_left_out(summary.n_skipped, summary.n_merged, columns.time is not None)
    training.say_features(model, features)
    # Without events, `save` would fit the choice model in silence.
    is_shown = bool(model.verbose) and not core.user_event_counts().any()
    with fit_progress(read_settings(model.get_params(deep=False)), False, True, is_shown) as on_progress:
        core.prepare_lists(thread_count(model.n_jobs), on_progress)
    model.save(args.output)
    rated, with_events = core.user_rating_counts(), core.user_event_counts()
    users = counted(int((rated + with_events > 0).sum()), "user")
    items = counted(int((core.item_rating_counts() + core.item_event_counts() > 0).sum()), "item")
    kinds = {"rating": int(rated.sum()), "event": int(with_events.sum())}
    rows = " and ".join(counted(n, kind) for kind, n in kinds.items() if n)
    say(f"Saved {args.output}: {rows} of {items} by {users}.")
