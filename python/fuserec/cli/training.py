"""What `fit` and `evaluate` share: their arguments, reading their files, and saying what was made of them."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuserec.cli.inputs import add_text_options, read_side, text_options
from fuserec.cli.messages import counted, say
from fuserec.cli.options import DEFAULTS, given_options

if TYPE_CHECKING:
    import pandas as pd

    from fuserec.estimator import FusedRecommender


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ratings",
        metavar="RATINGS",
        nargs="?",
        help="user, item and rating, or a survey: CSV, JSON, Parquet or xlsx, also packed or as a folder",
    )
    parser.add_argument(
        "--events", metavar="FILE", help="views, clicks or purchases: user and item, with or without RATINGS"
    )
    parser.add_argument(
        "--users", metavar="FILE", action="append", help="users' features: the id, then any columns"
    )
    parser.add_argument(
        "--items",
        metavar="FILE",
        action="append",
        help="items' features, and perhaps a title; several are joined",
    )
    add_text_options(parser)


def input_paths(args: argparse.Namespace) -> list[str | list[str] | None]:
    known_precision = getattr(args, "precision", None)
    return [
        args.ratings,
        args.events,
        args.users,
        args.items,
        str(known_precision) if isinstance(known_precision, Path) else None,
    ]


def build_estimator(args: argparse.Namespace) -> FusedRecommender:
    """The estimator that the options describe. A bad option is refused here, before any ratings are read."""
    from fuserec.estimator import FusedRecommender
    from fuserec.files import read_matrix
    from fuserec.fitting.settings import read_settings
    from fuserec.tables.columns import ROLE_NAMES, Columns

    options = given_options(args)
    if isinstance(options.get("precision"), Path):
        options["precision"] = read_matrix(options["precision"], **text_options(args))
    options |= {f"{role}_col": ROLE_NAMES[role] for role in Columns.of(options).positions()}
    estimator = FusedRecommender(
        **options, verbose=sys.stderr.isatty() if args.verbose is None else args.verbose
    )
    read_settings(estimator.get_params(deep=False))
    return estimator


def read_rated(path: str, args: argparse.Namespace) -> pd.DataFrame:
    from fuserec.files import read_ratings
    from fuserec.tables import Columns

    columns = Columns.of({"rating_range": DEFAULTS["rating_range"]} | given_options(args))
    return read_ratings(path, columns, **text_options(args))


def read_data(
    args: argparse.Namespace, with_dask: bool = False
) -> tuple[pd.DataFrame | None, dict[str, Any]]:
    """The ratings, and the events and features as keywords for `fit`."""
    from fuserec.files import read_table
    from fuserec.tables import Columns
    from fuserec.tables.columns import USUAL_NAMES, find_column, find_role

    if args.ratings is None and args.events is None:
        raise ValueError("name a file of RATINGS, or one of --events, or both")
    columns = Columns.of(given_options(args))
    ratings = events = users = items = None
    if with_dask:
        ratings, events = (
            None if path is None else _read_parts(path) for path in (args.ratings, args.events)
        )
    if not with_dask and args.events is not None:
        events = read_table(args.events, columns, **text_options(args))
    if not with_dask and args.ratings is not None:
        ratings, users, items = _read_ratings(args)
    first, columns = events if ratings is None else ratings, columns.by_name()
    assert first is not None
    ids = {side: find_role(first.columns, side, getattr(columns, side)) for side in ("user", "item")}
    columns = replace(columns, **ids)
    users = users if args.users is None else read_side(args, "user", columns)
    items = items if args.items is None else read_side(args, "item", columns)
    for table, path in ((ratings, args.ratings), (events, args.events)):
        if table is not None:
            say(f"Read {counted(len(table), 'row')} from {path}.")
    if columns.time is None:
        unused = [name for name in first.columns if name not in columns.context]
        for name in [name for name in unused if find_column([name], *USUAL_NAMES["time"])][:1]:
            say(f"The column {name!r} is not used. To model time, name it with --time-col.")
    return ratings, {"events": events, "user_features": users, "item_features": items}


def _read_parts(path: str) -> Any:
    """The workers read the parts, so they must see them at the same path or address."""
    import dask.dataframe

    try:
        return dask.dataframe.read_parquet(path if "://" in path else Path(path).expanduser().resolve())
    except (ValueError, FileNotFoundError) as error:
        raise ValueError(f"with --scheduler, {path} must be a folder of Parquet parts: {error}") from None


def _read_ratings(args: argparse.Namespace) -> tuple[pd.DataFrame, Any, Any]:
    """A MovieLens release brings the features of its users and items."""
    from fuserec.files.movielens import is_release, read_release
    from fuserec.fitting.inputs import naming_events
    from fuserec.tables import Columns
    from fuserec.tables.layouts import resolve_columns

    columns, path = Columns.of(given_options(args)).by_name(), Path(args.ratings).expanduser()
    with naming_events("--events"):
        ratings, users, items = (
            read_release(path) if is_release(path) else (read_rated(args.ratings, args), None, None)
        )
        resolve_columns(ratings, columns if args.events is None else replace(columns, time=None))
    return ratings, users, items


def say_what_was_left_out(n_skipped: int, n_merged: int, has_time: bool) -> None:
    if n_skipped:
        say(f"Skipped {counted(n_skipped, 'row')} without a rating.")
    if n_merged:
        rule = "the latest rating is kept" if has_time else "copies count once"
        say(f"Merged {counted(n_merged, 'repeated row')} with others of the same user and item: {rule}.")


def say_features(model: FusedRecommender, features: dict[str, Any]) -> None:
    """Which feature columns were used and as what, and how many rated ids have no features."""
    from fuserec.fitting.feature_report import describe_columns
    from fuserec.tables import prepare_features

    codebook, core = model.fitted_.codebook, model.fitted_.model
    for side, counts in (
        (codebook.users, core.user_rating_counts()),
        (codebook.items, core.item_rating_counts()),
    ):
        table = features[f"{side.name}_features"]
        if table is None:
            continue
        if side is codebook.users and not core.inputs.has_ratings:
            say("User features are not used: they only inform ratings.")
        used = describe_columns(codebook).query(f"side == '{side.name}' and used")
        kinds = [f"{name!r} ({kind})" for name, kind in zip(used["column"], used["kind"], strict=True)]
        if kinds:
            say(f"{side.name.title()} features: {', '.join(kinds[:20] + ['...'] * (len(kinds) > 20))}.")
        id_name = codebook.columns.feature_ids[side is codebook.items] or getattr(codebook.columns, side.name)
        rows = prepare_features(table, id_name, side.name, None, side.ids).rows_for(side.ids)
        if absent := int((rows[counts[: len(rows)] > 0] < 0).sum()):
            say(f"No features for {counted(absent, f'rated {side.name}')}.")
