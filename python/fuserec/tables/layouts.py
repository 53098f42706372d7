"""Ratings in any layout, as one table with a row per rating."""

import sys
import traceback
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fuserec.tables.columns import USUAL_NAMES, Columns, find_column, find_role, require_column
from fuserec.tables.frames import as_frame, as_series, with_named_index
from fuserec.tables.grids import from_grid
from fuserec.tables.pairs import is_unnamed
from fuserec.tables.scale import LEVELS, with_numeric_ratings

_ROLES = ("user", "item", "rating")


def long_table(ratings: Any, y: Any, columns: Columns) -> tuple[pd.DataFrame, Columns]:
    """A row per rating, in the order given and with the ratings as numbers, and the names of the columns."""
    sparse = sys.modules.get("scipy.sparse")  # whoever holds a sparse matrix has imported this
    if sparse is not None and sparse.issparse(ratings):
        if y is not None:
            raise ValueError("y cannot be given with a sparse matrix, which holds the ratings itself")
        frame = _from_sparse(ratings)
    elif y is None and isinstance(ratings, np.ndarray) and ratings.dtype.kind in "biuf":
        frame = _from_dense(ratings)
    else:
        frame = as_frame(ratings)
        frame = _from_pivot(frame, columns) if y is None and is_pivot(frame, columns) else frame
        frame = with_named_index(frame)
        if y is None and not is_unnamed(frame) and (grid := from_grid(frame, columns)) is not None:
            frame, columns = grid
    if len(frame) == 0:
        raise ValueError("the ratings table is empty")
    if is_unnamed(frame) and not isinstance(columns.user, int):
        frame = _name_by_position(frame, columns, _ROLES if y is None else _ROLES[:2])
    if y is not None:
        frame, columns = _with_targets(frame, y, columns)
    columns = resolve_columns(frame, columns)
    frame = with_numeric_ratings(frame, columns.rating, columns)
    return frame, replace(columns, rating_levels=columns.rating_levels or frame.attrs.get(LEVELS))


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
    if time is not None and time in used[:3]:
        raise ValueError(f"the column {time!r} cannot be the time, as it is the user, the item or the rating")
    return replace(columns, user=user, item=item, rating=rating, time=time, context=context)


def _check_matrix(matrix: Any) -> None:
    if matrix.ndim != 2:
        raise ValueError(f"a matrix of ratings needs 2 dimensions, users and items, not {matrix.ndim}")
    # Nothing in a slice of rows shows that its users were renumbered, so only the caller can tell.
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    if any(name.startswith("sklearn.model_selection") for name in callers):
        raise ValueError(
            "scikit-learn splits a matrix by rows, which renumbers the users: give it a table with a row per "
            "rating, or give the matrix to fuserec.model_selection"
        )


def _from_sparse(matrix: Any) -> pd.DataFrame:
    _check_matrix(matrix)
    cells = matrix.tocsr(copy=True)
    cells.sum_duplicates()
    if matrix.format == "coo" and cells.nnz < matrix.nnz:
        advice = "to keep them apart, pass a table with a row per rating"
        warnings.warn(f"the matrix repeats some cells, which SciPy adds up: {advice}", stacklevel=2)
    if matrix.format == "bsr" and matrix.blocksize != (1, 1):  # Zeros fill up its blocks.
        cells.eliminate_zeros()
    cells = cells.tocoo(copy=False)
    return pd.DataFrame({"user": cells.row, "item": cells.col, "rating": cells.data}, copy=False)


def _from_dense(matrix: np.ndarray) -> pd.DataFrame:
    _check_matrix(matrix)
    values = np.ma.getdata(matrix, subok=False)
    rated = ~np.isnan(values) & ~np.ma.getmask(matrix)
    if rated.all() and _is_list_of_ratings(values):
        raise ValueError(
            "this array looks like rows of user, item and rating, but an array is read as a matrix of users "
            "by items: pass a table with column names, or the ids as X and the ratings as y"
        )
    user, item = np.nonzero(rated)
    return pd.DataFrame({"user": user, "item": item, "rating": values[rated]}, copy=False)


def _is_list_of_ratings(rows: np.ndarray) -> bool:
    """Whether two columns of whole numbers go far beyond the third, as ids go beyond ratings."""
    if rows.shape[1] < 3 or len(rows) == 0:
        return False
    ids, third = rows[:, :2].astype(np.float64), rows[:, 2].astype(np.float64)
    chance = 2 if len(rows) > 10 else 10  # among few users, one item may well be rated far below the others
    top = max(chance * np.abs(third).max(), 0 if rows.shape[1] == 3 and len(rows) > 10 else 10)
    return bool((ids == np.round(ids)).all() and ids.max() > top)


def is_pivot(frame: pd.DataFrame, columns: Columns) -> bool:
    """Whether the rows are named as users and the columns have a name, as `DataFrame.pivot` leaves them."""
    if (
        frame.columns.name is None
        or find_column([frame.index.name], columns.user, *USUAL_NAMES["user"]) is None
    ):
        return False
    return find_column(frame.columns, columns.rating, "rating") is None


def _from_pivot(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    user, item = np.nonzero(frame.notna().to_numpy())
    item_name = find_role([frame.columns.name], "item", columns.item) or columns.item or "item"
    ids = {frame.index.name: frame.index[user], item_name: frame.columns[item]}
    return pd.DataFrame({**ids, columns.rating or "rating": frame.to_numpy()[user, item]})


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
