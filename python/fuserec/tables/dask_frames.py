"""Dask data frames of ratings or events, brought to the client in their smallest form.

A model holds its rows, so they come to the client in any case. The workers parse them, drop the other columns
and turn ids into codes.
"""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from pandas.api.types import union_categoricals

from fuserec.tables.columns import Columns, find_column, find_role
from fuserec.tables.frames import is_dask, with_named_index


def collected(table: Any, columns: Columns, also: Iterable[Any] = ()) -> Any:
    """A Dask data frame as a pandas one, and any other table as it is. `also` names further columns."""
    if not is_dask(table):
        return table
    import dask

    present = with_named_index(table._meta).columns
    user, item, rating = (
        find_role(present, role, getattr(columns, role)) for role in ("user", "item", "rating")
    )
    if user is None or item is None:  # It is a survey, or the error is to name all its columns.
        return table.compute()
    coded = [user, item, *(find_column(present, name) for name in columns.context)]
    named = [rating, *(find_column(present, name) for name in (columns.time, *also))]
    kept = [name for name in present if name in (*coded, *named)]
    tasks = [dask.delayed(_compact)(part, kept, coded) for part in table.to_delayed()]
    parts = [part for part in dask.compute(*tasks) if len(part[user])]
    if not parts:
        return with_named_index(table._meta)
    # Each column's parts are freed as soon as they are joined.
    return pd.DataFrame({name: _joined([part.pop(name) for part in parts]) for name in kept}, copy=False)


def _compact(part: pd.DataFrame, kept: list[Any], coded: list[Any]) -> dict[Any, pd.Series]:
    part = with_named_index(part).reset_index(drop=True)
    return {name: part[name].astype("category") if name in coded else part[name].copy() for name in kept}


def _joined(parts: list[Any]) -> Any:
    if not isinstance(parts[0].dtype, pd.CategoricalDtype):
        return pd.concat(parts, ignore_index=True)
    # A partition with a gap may have floats where the others have integers.
    common = pd.concat([part.cat.categories[:1].to_series() for part in parts]).dtype
    return union_categoricals(
        [part.cat.rename_categories(part.cat.categories.astype(common)) for part in parts], ignore_order=True
    )
