"""Splits of a table of ratings.

Each takes what `fit` takes, and gives pandas tables with the rows in their old order. Rows without a rating
are left out. Repeats of one user, item and context stay on one side, unless the split is by time.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.model_selection.per_user import PARTS, repair, split_cells
from fuserec.tables import Columns, IdIndex, to_seconds
from fuserec.tables.columns import require_column
from fuserec.tables.layouts import long_table
from fuserec.tables.ratings import cell_numbers

TrainTest = tuple[pd.DataFrame, pd.DataFrame]


def split_per_user(
    ratings: Any, test_size: float = 0.2, *, random_state: int | None = 0, columns: Columns | None = None
) -> TrainTest:
    """Holds out a random share of each user's ratings. Every user keeps at least one in train."""
    frame, columns = rated_rows(ratings, columns)
    user, _, cell = _cells_of(frame, columns)
    part = split_cells(user, (1 - _share(test_size), test_size), np.random.default_rng(random_state))
    return _divide(frame, part[cell] == 1)


def split_by_time(
    ratings: Any, test_size: float = 0.2, *, per_user: bool = False, columns: Columns | None = None
) -> TrainTest:
    """Holds out the latest ratings, of all or of each user. Equal times stay on one side.

    The time column is that of `columns`, or has a usual name. Rows without a time go to train.
    """
    frame, columns = rated_rows(ratings, columns)
    name = require_column(frame.columns, "time", columns.time)
    time = pd.Series(to_seconds(frame[name], f"the time column {name!r}"))
    group = IdIndex.encode(frame[columns.user], "user id")[1] if per_user else np.zeros(len(frame))
    times = time.groupby(group)
    # Each run of equal times goes to the side that its middle is on, and the earliest run to train.
    middle = (times.rank() - 0.5) / times.transform("count")
    return _divide(frame, ((middle > 1 - _share(test_size)) & (time > times.transform("min"))).to_numpy())


def split_cold_start(
    ratings: Any,
    test_size: float = 0.2,
    *,
    side: Literal["user", "item"] = "user",
    random_state: int | None = 0,
    columns: Columns | None = None,
) -> TrainTest:
    """Holds out all ratings of a random share of the users, or of the items."""
    if side not in ("user", "item"):
        raise ValueError(f"side must be 'user' or 'item', not {side!r}")
    frame, columns = rated_rows(ratings, columns)
    index, codes = IdIndex.encode(frame[getattr(columns, side)], f"{side} id")
    n_held = min(max(round(_share(test_size) * len(index)), 1), len(index) - 1)
    return _divide(frame, np.random.default_rng(random_state).permutation(len(index))[codes] < n_held)


def split_repaired(
    ratings: Any,
    shares: Sequence[float] = (0.6, 0.2, 0.2),
    *,
    random_state: int | None = 0,
    columns: Columns | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The thesis's split into train, tune and test.

    Each user's ratings are dealt by `shares`. Ratings then move to train until it has every user, every item
    and every co-rated pair of items, so train ends up larger than its share.
    """
    if len(shares) != len(PARTS):
        raise ValueError(f"shares must be three numbers, for train, tune and test: {shares}")
    frame, columns = rated_rows(ratings, columns)
    user, item, cell = _cells_of(frame, replace(columns, context=()))
    rng = np.random.default_rng(random_state)
    part = repair(user, item, split_cells(user, shares, rng), rng)[cell]
    return frame[part == 0], frame[part == 1], frame[part == 2]


def rated_rows(ratings: Any, columns: Columns | None) -> tuple[pd.DataFrame, Columns]:
    """The rows that have a rating, and the names of their columns."""
    frame, columns = long_table(ratings, None, columns or Columns())
    rated = frame[columns.rating].notna().to_numpy()
    if not rated.any():
        raise ValueError(f"the rating column {columns.rating!r} is empty: no row has a rating")
    return (frame if rated.all() else frame[rated]), columns


def distinct_cells(
    users: Any, items: Any, context: list[pd.Series]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
    """The user and item of each distinct cell, sorted, and each row's cell."""
    user, item = IdIndex.encode(users, "user id")[1], IdIndex.encode(items, "item id")[1]
    _, first, cell = np.unique(cell_numbers(user, item, context), return_index=True, return_inverse=True)
    return user[first], item[first], cell


def _cells_of(
    frame: pd.DataFrame, columns: Columns
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
    return distinct_cells(frame[columns.user], frame[columns.item], [frame[name] for name in columns.context])


def _share(test_size: float) -> float:
    if not 0 < test_size < 1:
        raise ValueError(f"test_size must be between 0 and 1, not {test_size}")
    return test_size


def _divide(frame: pd.DataFrame, held: NDArray[np.bool_]) -> TrainTest:
    if not held.any():
        raise ValueError(f"this split holds out none of the {len(frame)} rows: they are too few or too alike")
    return frame[~held], frame[held]
