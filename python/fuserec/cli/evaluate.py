"""`fuserec evaluate`"""

import argparse
from dataclasses import replace
from typing import Any

from fuserec.cli import training
from fuserec.cli.inputs import text_options
from fuserec.cli.messages import counted, say
from fuserec.cli.options import add_model_options
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command

ABOUT = """\
Measure lists and ratings on held-out rows, beside simple baselines, and give a verdict.

Holds out a share of each user's ratings, and fits on the rest. With --time-col it also
trains on the past and tests on the latest ratings, with new and known ids apart.
The verdict is then on that split.
With --events alone it holds out events, and measures only the lists.
"""
EXAMPLES = """
fuserec evaluate ratings.csv --users users.csv --items movies.csv
fuserec evaluate ratings.csv --time-col timestamp
fuserec evaluate --events purchases.csv --time-col date
fuserec evaluate train.csv --test test.csv --format json
fuserec evaluate ml-100k.zip --n-factors 0 --penalty tlp
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "evaluate", run, ABOUT, EXAMPLES)
    training.add_data_arguments(parser)
    parser.add_argument("--test", metavar="FILE", help="fit on all of RATINGS, and test on these ratings")
    parser.add_argument(
        "--test-size", type=float, default=0.2, metavar="SHARE", help="share held out (default: %(default)s)"
    )
    parser.add_argument(
        "--liked",
        type=float,
        metavar="X",
        help="recall counts ratings from X (default: the scale's top quarter)",
    )
    parser.add_argument(
        "--format", choices=("text", "csv", "json"), help="default: text, or what the suffix of -o says"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, *training.input_paths(args), args.test)

    from fuserec.cli.scores import write_scores
    from fuserec.evaluation import evaluate
    from fuserec.files import read_table
    from fuserec.tables import Columns, prepare_ratings

    estimator = training.build_estimator(args)
    ratings, features = training.read_data(args)
    columns = Columns.of(estimator.get_params(deep=False))
    if ratings is None:
        test = None if args.test is None else read_table(args.test, columns, **text_options(args))
    else:
        test = None if args.test is None else training.read_rated(args.test, args)
        n_skipped = prepare_ratings(ratings, None, replace(columns, time=None), merge=False).n_skipped
        training.say_what_was_left_out(n_skipped, 0, columns.time is not None)

    def on_fitted(split: str, model: Any) -> None:
        if split != "forward":
            training.say_features(model, features)
        n_events = int(model.fitted_.model.user_event_counts().sum())
        rows = counted(n_events, "event") if ratings is None else counted(model.summary_.n_ratings, "rating")
        say(f"Fitted on {rows} for the {split} split.")

    scores = evaluate(
        estimator,
        ratings,
        **features,
        test=test,
        test_size=args.test_size,
        liked=args.liked,
        on_fitted=on_fitted,
    )
    write_scores(scores, estimator.n_jobs, args.format, args.output)
