"""What is held out, and what a fit may then see."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from fuserec.estimator import FusedRecommender
from fuserec.evaluation.events import event_frame, events_beside, held_out_pairs
from fuserec.evaluation.rating_scores import Vector
from fuserec.fitting.settings import read_settings
from fuserec.model_selection import split_by_time, split_per_user
from fuserec.tables import Columns, rated_pairs
from fuserec.tables.overlap import refuse_copied_ratings, refuse_copies


@dataclass(frozen=True)
class Split:
    name: str  # "random", "test" or "forward"
    ratings: pd.DataFrame | None
    events: Any
    held: pd.DataFrame
    truth: Vector | None  # the ratings of the held-out pairs


def split_ratings(
    estimator: FusedRecommender,
    frame: pd.DataFrame,
    columns: Columns,
    events: Any,
    test: Any,
    test_size: float,
) -> list[Split]:
    """The last split is the one most like a model in service."""
    timed = replace(columns, time=estimator.time_col) if columns.time is None else columns  # for the events

    def split(name: str, train: pd.DataFrame, held: Any) -> Split:
        pairs, truth = rated_pairs(held, columns)
        if len(truth) == 0:
            raise ValueError("the test table has no ratings")
        known = events_beside(events, pairs, timed, estimator.count_col, name == "forward")
        return Split(name, train, known, pairs, truth)

    if test is None:
        first = split(
            "random", *split_per_user(frame, test_size, random_state=_seed(estimator), columns=columns)
        )
    else:
        first = split("test", frame, test)
        refuse_copied_ratings(frame, columns, test, "test")
    if columns.time is None:
        return [first]
    return [first, *_if_possible(lambda: split("forward", *split_by_time(frame, test_size, columns=columns)))]


def split_events(estimator: FusedRecommender, events: Any, test: Any, test_size: float) -> list[Split]:
    """Likewise without ratings."""
    count_col = estimator.count_col
    frame, table = event_frame(events, Columns.of(estimator.get_params(deep=False)), count_col)

    def split(name: str) -> Split:
        held = held_out_pairs(table, test_size, _seed(estimator), name == "forward")
        return Split(
            name, None, events_beside(frame, held, table.columns, count_col, name == "forward"), held, None
        )

    if test is None:
        first = split("random")
    else:
        first = Split("test", None, frame, event_frame(test, table.columns, None)[0], None)
        refuse_copies(frame, first.held, table.columns, "test")
    return [first] if table.time is None else [first, *_if_possible(lambda: split("forward"))]


def _seed(estimator: FusedRecommender) -> int:
    return read_settings(estimator.get_params(deep=False)).options.seed


def _if_possible(forward: Callable[[], Split]) -> list[Split]:
    try:
        return [forward()]
    except ValueError as error:
        warnings.warn(f"there is no forward split: {error}", stacklevel=4)
        return []
