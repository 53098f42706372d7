"""Ratings that meet a fitted model: history, validation and scoring."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.columns import Columns, find_column, require_column
from fuserec.tables.frames import as_frame, with_named_index
from fuserec.tables.grids import from_grid
from fuserec.tables.layouts import is_pivot, long_table
from fuserec.tables.pairs import is_unnamed
from fuserec.tables.ratings import RatingTable, prepare_ratings


def prepare_new_ratings(ratings: Any, fitted: Columns, *, merge: bool = True) -> RatingTable | None:
    """Like `prepare_ratings`, but the table may have no ratings (None), and may lack time or context."""
    ratings, columns = _with_own_names(ratings, fitted)
    if ratings.shape[0] == 0:
        return None
    frame, columns = long_table(ratings, None, columns)
    return prepare_ratings(frame, None, columns, merge=merge) if frame[columns.rating].notna().any() else None


def rated_pairs(ratings: Any, fitted: Columns) -> tuple[pd.DataFrame, NDArray[np.float64]]:
    """The rows that have a rating, as pairs to predict, and their ratings."""
    ratings, columns = _with_own_names(ratings, fitted)
    frame, columns = long_table(ratings, None, columns)
    values = frame[columns.rating].to_numpy()
    return frame[~np.isnan(values)], values[~np.isnan(values)]


def _with_own_names(ratings: Any, fitted: Columns) -> tuple[Any, Columns]:
    """Keeps the fitted names that this table has. For the others, the usual names are then looked for."""
    if isinstance(ratings, np.ndarray) or hasattr(ratings, "tocoo"):
        return ratings, replace(fitted, user=None, item=None, rating=None, time=None, context=())
    frame = as_frame(ratings)
    if is_pivot(frame, fitted):
        return frame, replace(fitted, time=None, context=())
    frame = with_named_index(frame)
    found = {
        role: find_column(frame.columns, getattr(fitted, role)) for role in ("user", "item", "rating", "time")
    }
    context = tuple(name for name in fitted.context if find_column(frame.columns, name) is not None)
    if not is_unnamed(frame) and len(frame):
        if (grid := from_grid(frame, replace(fitted, time=found["time"], context=context))) is not None:
            return grid
        for role in ("user", "item", "rating"):
            found[role] = require_column(frame.columns, role, getattr(fitted, role), or_usual=True)
    return frame, replace(fitted, **found, context=context)
