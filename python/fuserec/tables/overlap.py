"""Refuses held-out rows that are copies of training rows, on which any model looks better than it is.

A pair may really be rated again, and even get the same rating. So copies are told by their number: they are
more than the training rows have among themselves and, unless a time marks them, nearly every repeat is one.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from fuserec.tables.columns import Columns, find_role
from fuserec.tables.ids import IdIndex
from fuserec.tables.new_ratings import rated_pairs
from fuserec.tables.pairs import prepare_pairs
from fuserec.tables.time_units import to_times

ALL_BUT_A_FEW = 0.95  # People who rate an item again give the same rating less often than this.
FEWEST_UNTIMED = 5  # Fewer equal ratings than this may be a coincidence.


def refuse_copied_ratings(train: pd.DataFrame, columns: Columns, held: Any, what: str) -> None:
    """`train` and `columns` are as `long_table` gives them, and `what` names the table `held`."""
    held, ratings = rated_pairs(held, columns)
    refuse_copies(train, held, columns, what, (train[columns.rating].to_numpy(), ratings))


def refuse_copies(
    train: pd.DataFrame,
    held: pd.DataFrame,
    columns: Columns,
    what: str,
    ratings: tuple[Any, Any] | None = None,
) -> None:
    """Events have no `ratings`, so only a time can tell their copies from repeats."""
    ours, theirs = prepare_pairs(train, columns), prepare_pairs(held, columns)
    keys = pd.DataFrame()
    for side in ("user", "item"):
        index, codes = IdIndex.encode(getattr(ours, side), f"{side} id")
        keys[side] = np.concatenate([codes, index.lookup(getattr(theirs, side), f"{side} id")])
    if ours.context is not None and theirs.context is not None:
        for k, name in enumerate(theirs.context):
            keys[f"context {k}"] = pd.concat([ours.context[name], theirs.context[name]]).astype(str).array
    n_repeats = _n_among_first(keys, len(ours))
    if n_repeats == 0:
        return
    times = _times(train, held, columns)
    if times is None and ratings is None:
        return
    for name, values in (("time", times), ("rating", ratings)):
        if values is not None:
            keys[name] = np.concatenate(values)
    n_copies = _n_among_first(keys, len(ours))
    expected = len(theirs) * keys[: len(ours)].duplicated(keep=False).mean()
    is_marked = times is not None or n_copies >= max(
        ALL_BUT_A_FEW * n_repeats, min(FEWEST_UNTIMED, len(theirs))
    )
    if is_marked and n_copies > expected + 4 * np.sqrt(expected * (1 - expected / len(theirs))):
        raise ValueError(
            f"the {what} rows overlap the training rows: {n_copies:,} of {len(theirs):,} are also in train, "
            "which would flatter the model. Take them out of one table"
            + (", or add a time column if they really were rated again" if times is None else "")
        )


def _n_among_first(keys: pd.DataFrame, n_first: int) -> int:
    """How many of the later rows equal one of the first."""
    group = keys.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()
    return int(np.isin(group[n_first:], group[:n_first]).sum())


def _times(train: pd.DataFrame, held: pd.DataFrame, columns: Columns) -> tuple[Any, ...] | None:
    """Both tables' times. A column of a usual name counts even if the model does not use it."""
    with suppress(ValueError):
        found = [(table, find_role(table.columns, "time", columns.time)) for table in (train, held)]
        if all(name is not None for _, name in found):
            return tuple(to_times(table[name], "the time", columns.time_unit)[0] for table, name in found)
    return None
