"""Holding out events, and keeping events from giving held-out rows away."""

from typing import Any

import numpy as np
import pandas as pd

from fuserec.codebook import all_ids
from fuserec.model_selection import split_by_time, split_per_user
from fuserec.tables import Columns, prepare_pairs
from fuserec.tables.events import EventTable, prepare_events


def event_frame(events: Any, columns: Columns, count_col: Any) -> tuple[pd.DataFrame, EventTable]:
    """The events in any layout as a plain table, and coded."""
    table = prepare_events(events, columns, count_col)
    if table is None:
        raise ValueError("the events table is empty")
    names = table.columns
    cells = {names.user: table.users.take(table.user), names.item: table.items.take(table.item)}
    cells |= {
        name: values
        for name, values in ((names.time, table.time), (count_col, table.count))
        if values is not None
    }
    return pd.DataFrame(cells), table


def events_beside(events: Any, held: pd.DataFrame, columns: Columns, count_col: Any, forward: bool) -> Any:
    """The events that a fit may see: none of a held-out pair and, going `forward`, none from their time."""
    if events is None:
        return None
    (frame, table), pairs = event_frame(events, columns, count_col), prepare_pairs(held, columns)
    user, item, n_items = table.users.lookup(pairs.user), table.items.lookup(pairs.item), len(table.items)
    held_cells = (user.astype(np.int64) * n_items + item)[(user >= 0) & (item >= 0)]
    hidden = np.isin(table.user.astype(np.int64) * n_items + table.item, held_cells)
    if forward and table.time is not None and pairs.time is not None:
        hidden |= table.time >= np.nanmin(pairs.time)
    return frame[~hidden]


def held_out_pairs(table: EventTable, test_size: float, seed: int, forward: bool) -> pd.DataFrame:
    """Distinct pairs to hold out: a share of each user's, or those that were first seen latest."""
    rows = pd.DataFrame(
        {"user": table.user, "item": table.item, "time": 0 if table.time is None else table.time}
    )
    pairs = rows.groupby(["user", "item"], as_index=False).min().assign(rating=1.0)
    if forward:
        held = split_by_time(pairs, test_size, columns=Columns(time="time"))[1]
    else:
        held = split_per_user(pairs, test_size, random_state=seed)[1]
    names = table.columns
    cells = {names.user: all_ids(table.users)[held["user"]], names.item: all_ids(table.items)[held["item"]]}
    return pd.DataFrame(cells if names.time is None else cells | {names.time: held["time"].to_numpy()})
