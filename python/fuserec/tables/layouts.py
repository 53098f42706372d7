"""Ratings in any layout, as one table with a row per rating."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fuserec.tables.columns import Columns, require_column
from fuserec.tables.frames import as_frame, as_series, with_named_index
from fuserec.tables.pairs import is_unnamed

_ROLES = ("user", "item", "rating")


def long_table(ratings: Any, y: Any, columns: Columns) -> tuple[pd.DataFrame, Columns]:
    """The ratings as a table with its rows in the order given, and the names of its columns."""
    sparse = sys.modules.get("scipy.sparse")  # whoever holds a sparse matrix has imported this
    if sparse is not None and sparse.issparse(ratings):
        if y is not None:
            raise ValueError("y cannot be given with a sparse matrix, which holds the ratings itself")
        cells = ratings.tocoo()
        frame = pd.DataFrame({"user": cells.row, "item": cells.col, "rating": cells.data}, copy=False)
    elif y is None and isinstance(ratings, np.ndarray) and ratings.dtype.kind in "biuf":
        frame = _from_dense(ratings)
    else:
        frame = with_named_index(as_frame(ratings))
    if len(frame) == 0:
        raise ValueError("the ratings table is empty")
    if is_unnamed(frame) and not isinstance(columns.user, int):
        frame = _name_by_position(frame, columns, _ROLES if y is None else _ROLES[:2])
    if y is not None:
        frame, columns = _with_targets(frame, y, columns)
    return frame, resolve_columns(frame, columns)


def resolve_columns(frame: pd.DataFrame, columns: Columns) -> Columns:
    """The names that this table has for the columns asked for."""
    present = frame.columns.tolist()
    user, item, rating = (require_column(present, role, getattr(columns, role)) for role in _ROLES)
    time = None if columns.time is None else require_column(present, "time", columns.time)
    context = tuple(require_column(present, "context", name) for name in columns.context)
    used = [user, item, rating, *context]
    for name in used:
        if used.count(name) > 1:
            raise ValueError(f"the column {name!r} is named for two of user, item, rating and context")
    return replace(columns, user=user, item=item, rating=rating, time=time, context=context)


def _from_dense(matrix: np.ndarray) -> pd.DataFrame:
    if matrix.ndim != 2:
        raise ValueError(f"a matrix of ratings needs 2 dimensions, users and items, not {matrix.ndim}")
    values = np.ma.getdata(matrix, subok=False)
    rated = ~np.isnan(values) & ~np.ma.getmask(matrix)
    if values.shape[1] == 3 and len(values) > 10 and rated.all() and _starts_with_ids(values):
        raise ValueError(
            "this array looks like rows of user, item and rating, but an array is read as a matrix of users "
            "by items: pass a table with column names, or the ids as X and the ratings as y"
        )
    user, item = np.nonzero(rated)
    return pd.DataFrame({"user": user, "item": item, "rating": values[rated]}, copy=False)


def _starts_with_ids(rows: np.ndarray) -> bool:
    ids, last = rows[:, :2].astype(np.float64), rows[:, 2].astype(np.float64)
    return bool((ids == np.round(ids)).all() and ids.max() > 2 * np.abs(last).max())


def _name_by_position(frame: pd.DataFrame, columns: Columns, roles: tuple[str, ...]) -> pd.DataFrame:
    if frame.shape[1] != len(roles):
        raise ValueError(
            f"a table without column names needs {len(roles)} columns ({', '.join(roles)}), "
            f"not {frame.shape[1]}"
        )
    return frame.set_axis([getattr(columns, role) or role for role in roles], axis=1)


def _with_targets(frame: pd.DataFrame, y: Any, columns: Columns) -> tuple[pd.DataFrame, Columns]:
    targets = as_series(y)
    if len(targets) != len(frame):
        raise ValueError(f"y has {len(targets)} ratings for {len(frame)} pairs")
    name = "rating" if columns.rating is None else columns.rating
    frame = frame.copy(deep=False)
    frame[name] = targets.array
    return frame, replace(columns, rating=name)
