"""The ratings and the events of a fit, of which it needs at least one."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from fuserec.tables import Columns, RatingTable, prepare_ratings
from fuserec.tables.columns import find_column
from fuserec.tables.events import EventTable, prepare_events

# How the errors read when a table has pairs but no ratings.
_WITHOUT_RATINGS = re.compile(
    r"no rating column|rating column .* is not among|no row has a rating|\(user, item, rating\), not 2"
)


def read_rows(
    params: Mapping[str, Any], ratings: Any, y: Any, events: Any, validation: Any
) -> tuple[RatingTable | None, EventTable | None]:
    """`time_col` may be in either table, or in both."""
    columns, count_col = Columns.of(params), params["count_col"]
    if ratings is None:
        about_ratings = {"y": y, "validation": validation, "context_cols": columns.context or None}
        for name, value in about_ratings.items():
            if value is not None:
                raise ValueError(f"{name} is about ratings, but none were given")
        if events is None:
            raise ValueError("fit needs ratings, events or both")
        event_table = prepare_events(events, columns, count_col, needs=("count", "time"))
        if event_table is None:
            raise ValueError("the events table is empty")
        return None, event_table

    with naming_events("`events`"):
        table = prepare_ratings(ratings, y, rating_columns(params, ratings, events), merge=False)
    columns = replace(table.columns, time=columns.time)
    return table, prepare_events(events, columns, count_col, needs=("count",))


def rating_columns(params: Mapping[str, Any], ratings: Any, events: Any) -> Columns:
    """The names to look for in the ratings, which need no time if the events have it."""
    columns = Columns.of(params)
    only_events_timed = _has_column(events, columns.time) and not _has_column(ratings, columns.time)
    return replace(columns, time=None) if only_events_timed else columns


def _has_column(table: Any, name: Any) -> bool:
    return find_column(getattr(table, "columns", ()), name) is not None


@contextmanager
def naming_events(argument: str) -> Iterator[None]:
    """Adds the way out to an error that says that a table has no ratings."""
    try:
        yield
    except ValueError as error:
        if _WITHOUT_RATINGS.search(str(error)):
            raise ValueError(f"{error}. Views, clicks or purchases go in {argument}") from None
        raise
