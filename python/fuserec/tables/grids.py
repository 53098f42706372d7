"""Surveys and other grids: a row per user, and a column per item."""

import re
import warnings
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from fuserec.tables.cells import parse_numbers
from fuserec.tables.columns import Columns, find_column, find_role, list_names, plain_name
from fuserec.tables.likert import answer_key, usual_levels

_FEWEST_ITEMS = 3


def from_grid(frame: pd.DataFrame, columns: Columns) -> tuple[pd.DataFrame, Columns] | None:
    """A row per answer, under the index of the grid's row, and the new names. None if this is no grid.

    A pattern as the rating column, such as `Q1_*`, picks the items' columns.
    """
    is_pattern = isinstance(columns.rating, str) and "*" in columns.rating and columns.rating not in frame
    if not is_pattern and any(
        find_role(frame.columns, role, getattr(columns, role)) is not None for role in ("item", "rating")
    ):
        return None
    user = find_role(frame.columns, "user", columns.user)
    beside = [find_column(frame.columns, name) for name in (columns.time, *columns.context)]
    beside = [name for name in dict.fromkeys(beside) if name is not None]
    free = [name for name in frame.columns if name != user and name not in beside]
    if len(frame) == 0 or frame.columns.has_duplicates or not free:
        return None
    if user is None and _names_rows(frame[free[0]], columns):
        user = free.pop(0)
    if is_pattern:
        items = [name for name in free if fnmatchcase(str(name), columns.rating)]
        if not items:
            raise ValueError(f"no column matches {columns.rating!r} among {list_names(frame.columns)}")
    else:  # A table with a row per rating repeats its users, and the columns of a grid have no roles.
        is_long = user is not None and frame[user].dropna().duplicated().any()
        items = [] if is_long else _answer_columns(frame[free], columns)
        if len(items) < _FEWEST_ITEMS:
            return None
        warnings.warn(
            f"there is no item column, so each row is taken as a user, and each of the columns "
            f"{list_names(items, 5)} as an item: a pattern such as 'Q1_*' as rating_col picks others",
            stacklevel=2,
        )
    users = frame.index if user is None else frame[user].array
    cells = frame[items].to_numpy()
    row, item = np.nonzero(pd.notna(cells))
    rating = columns.rating or "rating"  # Under a pattern's own name, the same options find it again.
    named = replace(columns, user=columns.user or "user", item=columns.item or "item", rating=rating)
    long = {named.user: users.take(row), named.item: _item_names(items).take(item), rating: cells[row, item]}
    long |= {name: frame[name].array.take(row) for name in beside}
    return pd.DataFrame({name: pd.Series(v).array for name, v in long.items()}, frame.index[row]), named


def _names_rows(first: pd.Series, columns: Columns) -> bool:
    if plain_name(first.name) in ("id", "name"):
        return True
    is_text = parse_numbers(first)[1].all() and not _is_in_words(first, columns)
    return bool(is_text and first.is_unique and find_role([first.name], "time", None) is None)


def _is_in_words(column: pd.Series, columns: Columns) -> bool:
    keys = {answer_key(text) for text in column.dropna().unique()[:50] if isinstance(text, str)}
    levels = map(answer_key, columns.rating_levels) if columns.rating_levels else usual_levels(keys, 1)
    return not keys.isdisjoint(levels)


def _answer_columns(frame: pd.DataFrame, columns: Columns) -> list[Any]:
    """The columns of answers in words or, without any, those of numbers, if all are on one scale."""
    if in_words := [name for name, column in frame.items() if _is_in_words(column, columns)]:
        return in_words
    numbers = {}
    for name, column in frame.items():
        values, is_text = parse_numbers(column)
        if is_text.sum() < np.isfinite(values).sum():
            numbers[name] = np.where(np.abs(values) == 99, np.nan, values)
    table = pd.DataFrame(numbers)
    if table.shape[1] < _FEWEST_ITEMS or table.max().median() > 100:
        return []
    low, high = table.min().median(), table.max().median()
    off = table.columns[(table.median() - (low + high) / 2).abs() > max(1.5 * (high - low), 5)]
    if len(off):
        raise ValueError(
            f"found no item column. If this is a grid of users by items, {list_names(off, 5)} is not on the "
            "others' scale: pick the items by a pattern such as 'Q1_*' as rating_col, or else give item_col"
        )
    return list(numbers)


def _item_names(names: list[Any]) -> pd.Index:
    """Without the question that forms put before each item, as in `How good is [A]` or `Rate - A`."""
    parts = [re.fullmatch(r"(.+?) (?:\[(.+)\]|- (.+))", str(name)) for name in names]
    found = [part for part in parts if part]
    if len(found) == len(names) > 1 and len({part[1] for part in found}) == 1:
        return pd.Index([part[2] or part[3] for part in found])
    return pd.Index(names)
