"""Names for the columns of a file that has no header, or whose columns are picked by position."""

import re
import warnings

import numpy as np
import pandas as pd

from fuserec.files.layout import Layout
from fuserec.tables.columns import ROLE_NAMES

_FEWEST_TO_JUDGE = 10  # rows
_GRID = "A grid of users by items needs a header, with the user column's name as user_col"
_HOW = "add a header, or give positions from 1 as user_col, item_col and rating_col"


def name_pairs(top: pd.DataFrame, width: int, layout: Layout) -> list[str]:
    """Roles go where the options put them, and the others take the columns that are left, in order."""
    given = layout.columns.positions(width)
    free = [k for k in range(width) if k not in given.values()]
    open_roles = [role for role in ROLE_NAMES if role not in given]
    needed = [role for role in open_roles if role in ("user", "item", "rating")[: 2 + layout.has_ratings]]
    if len(free) > len(open_roles):
        if needed:
            raise ValueError(f"no header says what the {width} columns hold: {_HOW}. {_GRID}")
        open_roles = []
    places = given | dict(zip(open_roles, free, strict=False))
    if layout.has_ratings and needed and "rating" in places:
        _state_order(top, places, given)
    elif needed and width > 1:
        columns = " and ".join(str(places[role] + 1) for role in ("user", "item"))
        warnings.warn(f"there is no header, so columns {columns} are taken as user and item", stacklevel=2)
    names = {k: getattr(layout.columns.by_name(), role) or ROLE_NAMES[role] for role, k in places.items()}
    return [names.get(k, f"column{k + 1}") for k in range(width)]


def _state_order(top: pd.DataFrame, places: dict[str, int], given: dict[str, int]) -> None:
    """Says which order is assumed, and refuses one that the cells speak against."""
    cells = {role: top.iloc[:, k] for role, k in places.items()}
    numbers = {role: pd.to_numeric(cells[role].str.replace(",", "."), errors="coerce") for role in cells}
    on_a_scale = {role for role in cells if numbers[role].between(0, 10).all()}
    enough, doubt = len(top) >= _FEWEST_TO_JUDGE, None
    if "rating" not in given and re.fullmatch(r"\d{9,}|\d{4}-\d\d-\d\d.*", cells["rating"].iloc[0]):
        doubt = f"column {places['rating'] + 1} holds times, not ratings"
    elif enough and "rating" not in given and "time" in on_a_scale - set(given):
        doubt = f"column {places['time'] + 1} looks more like ratings than like times"
    elif enough and "rating" not in given and "item" in on_a_scale and numbers["rating"].max() > 100:
        doubt = f"column {places['item'] + 1} looks more like ratings than column {places['rating'] + 1}"
    elif enough and not given and "time" in cells and numbers["time"].abs().max() <= 100:
        doubt = "column 1 looks like row numbers" if (np.diff(numbers["user"]) == 1).all() else None
    if doubt:
        raise ValueError(f"there is no header, and {doubt}: {_HOW}")
    order = ", ".join(ROLE_NAMES[role] for role in sorted(places, key=places.__getitem__))
    ratings = f"{numbers['rating'].min():g} to {numbers['rating'].max():g}"
    warnings.warn(
        f"there is no header, so the columns are taken as {order} (the first ratings run from {ratings}): "
        f"for another order, {_HOW}",
        stacklevel=2,
    )


def counts_ratings(top: pd.DataFrame) -> bool:
    """Whether the first column counts the cells beside it that are not 99, as in Jester's grids."""
    numbers = top.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float)
    return top.shape[1] > 4 and bool((numbers[:, 0] == (np.abs(numbers[:, 1:]) < 99).sum(axis=1)).all())


def name_features(top: pd.DataFrame) -> list[str]:
    """The id comes first, and the first column of phrases that seldom repeat holds the titles."""
    names = ["id", *(f"column{k + 1}" for k in range(1, top.shape[1]))]
    for k in range(1, top.shape[1]):
        cells = top.iloc[:, k]
        if cells.nunique() > 0.9 * len(cells) and cells.str.contains(r"[^\d\s,] [^\d\s]").mean() > 0.5:
            names[k] = "title"
            break
    return names


def rename_picked(names: list[str], layout: Layout) -> list[str]:
    """A header, with the usual name for each column that an option picks by position."""
    picked = {k: ROLE_NAMES[role] for role, k in layout.columns.positions(len(names)).items()}
    freed = [f"column{k + 1}" if name in picked.values() else name for k, name in enumerate(names)]
    return [picked.get(k, name) for k, name in enumerate(freed)]
