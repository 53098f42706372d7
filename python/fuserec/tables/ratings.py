"""Ratings, checked and coded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import distinct_texts
from fuserec.tables.columns import Columns
from fuserec.tables.ids import IdIndex
from fuserec.tables.layouts import long_table
from fuserec.tables.levels import level_key
from fuserec.tables.repeats import merge_repeats
from fuserec.tables.time_units import to_times

MAX_RATINGS = 1_000_000_000  # as in the core


@dataclass(frozen=True)
class RatingTable:
    """Coded ratings. Every id has at least one."""

    users: IdIndex
    items: IdIndex
    user: NDArray[np.int32]
    item: NDArray[np.int32]
    rating: NDArray[np.float64]
    time: NDArray[np.float64] | None
    context: pd.DataFrame | None
    columns: Columns
    n_skipped: int  # rows without a rating
    n_merged: int  # rows that repeated another's user, item and context

    def __len__(self) -> int:
        return len(self.rating)


def prepare_ratings(
    ratings: Any, y: Any = None, columns: Columns | None = None, *, merge: bool = True
) -> RatingTable:
    """Checks and codes a table of ratings, pairs with `y`, or a sparse or dense matrix of users by items.

    Baselines and metrics need one rating per cell, which `merge` gives, sorted by user, item and context.
    The core models repeats, so it takes the rows as they are.
    """
    frame, columns = long_table(ratings, y, columns or Columns())
    if len(frame) > MAX_RATINGS:
        raise ValueError(f"{len(frame):,} ratings are more than the limit of {MAX_RATINGS:,}")
    rating = frame[columns.rating].to_numpy()
    rated = ~np.isnan(rating)
    n_rated = int(np.count_nonzero(rated))
    if n_rated == 0:
        raise ValueError(f"the rating column {columns.rating!r} is empty: no row has a rating")

    def column(name: Any) -> pd.Series:
        return frame[name] if n_rated == len(frame) else frame[name][rated]

    users, user = IdIndex.encode(column(columns.user), "user id")
    items, item = IdIndex.encode(column(columns.item), "item id")
    time = None
    if columns.time is not None:
        time, unit = to_times(column(columns.time), f"the time column {columns.time!r}", columns.time_unit)
        columns = replace(columns, time_unit=unit)
    context = {name: column(name) for name in columns.context}

    rating = rating if n_rated == len(frame) else rating[rated]
    rows: Any = slice(None)
    if merge:
        rows, rating = merge_repeats(cell_numbers(user, item, list(context.values())), rating, time)
    kept_context = {name: values.array[rows] for name, values in context.items()}
    return RatingTable(
        users=users,
        items=items,
        user=user[rows],
        item=item[rows],
        rating=rating,
        time=None if time is None else time[rows],
        context=pd.DataFrame(kept_context) if context else None,
        columns=columns,
        n_skipped=len(frame) - n_rated,
        n_merged=n_rated - len(rating),
    )


def cell_numbers(
    user: NDArray[np.int32], item: NDArray[np.int32], context: list[pd.Series]
) -> NDArray[np.int64]:
    """A number per row that orders rows by user, item and context, and is equal where these are."""
    cell = user.astype(np.int64)
    cell *= int(item.max()) + 1
    cell += item
    for column in context:
        codes, texts = distinct_texts(column)
        keys = np.array(["", *map(level_key, texts.tolist())], dtype=object)
        levels, rank = np.unique(keys, return_inverse=True)
        if (int(cell.max()) + 1) * len(levels) >= 2**63:
            cell = np.unique(cell, return_inverse=True)[1]
        cell = cell * len(levels) + rank[codes + 1]
    return cell
