"""Views, clicks and purchases: they say that a user chose an item, but not what they thought of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import refuse_cells, to_numbers
from fuserec.tables.columns import Columns, find_column, list_names, require_column
from fuserec.tables.frames import as_frame, with_named_index
from fuserec.tables.ids import IdIndex
from fuserec.tables.pairs import is_unnamed
from fuserec.tables.time_units import to_times


@dataclass(frozen=True)
class EventTable:
    """Coded events, in the order given. Every id has at least one, and pairs may repeat."""

    users: IdIndex
    items: IdIndex
    user: NDArray[np.int32]
    item: NDArray[np.int32]
    time: NDArray[np.float64] | None
    count: NDArray[np.float64] | None
    columns: Columns  # The names that this table has.

    def __len__(self) -> int:
        return len(self.user)


def prepare_events(
    events: Any, columns: Columns, count_col: Any, *, needs: tuple[str, ...] = ()
) -> EventTable | None:
    """Checks and codes a table of events, a list of pairs, or a sparse matrix of counts. None if it is empty.

    The ids are under the names in `columns`, or else the usual ones. Of the roles "time" and "count", the
    table must have the named columns of those in `needs`, and may lack the others.
    """
    if events is None:
        return None
    if hasattr(events, "tocoo"):
        return _from_matrix(events, columns, needs)
    frame = _named(events, columns)
    if len(frame) == 0:
        return None
    found = {
        role: require_column(frame.columns, role, getattr(columns, role), or_usual=True)
        for role in ("user", "item")
    }
    if found["user"] == found["item"]:
        raise ValueError(f"the events' users and items cannot both be the column {found['user']!r}")
    for role, name in {"time": columns.time, "count": count_col}.items():
        found[role] = find_column(frame.columns, name)
        if role in needs and name is not None and found[role] is None:
            raise ValueError(
                f"the {role} column {name!r} is not among the events' {list_names(frame.columns)}"
            )
    users, user = IdIndex.encode(frame[found["user"]], "user id of the events")
    items, item = IdIndex.encode(frame[found["item"]], "item id of the events")
    time = count = None
    if found["time"] is not None:
        what = f"the events' time column {found['time']!r}"
        time, found["time_unit"] = to_times(frame[found["time"]], what, columns.time_unit)
    if (name := found.pop("count")) is not None:
        column, what = frame[name], f"the count column {name!r}"
        count = to_numbers(column, what)
        refuse_cells(column, count < 0, what, "is negative")
        count = np.where(np.isnan(count), 1.0, count)
    return EventTable(users, items, user, item, time, count, replace(columns, **found))


def _named(events: Any, columns: Columns) -> pd.DataFrame:
    """The events as a table with column names. Bare rows must be pairs."""
    if isinstance(events, tuple) and len(events) == 2 and not pd.api.types.is_list_like(events[0]):
        events = [events]
    frame = with_named_index(as_frame(events))
    if len(frame) == 0 or not is_unnamed(frame) or isinstance(columns.user, int):
        return frame
    if frame.shape[1] != 2:
        raise ValueError(f"events without column names need 2 columns, user and item, not {frame.shape[1]}")
    return frame.set_axis([columns.user or "user", columns.item or "item"], axis=1)


def _from_matrix(matrix: Any, columns: Columns, needs: tuple[str, ...]) -> EventTable | None:
    cells = matrix.tocoo()
    frame = pd.DataFrame({"user": cells.row, "item": cells.col, "count": cells.data})
    names = replace(columns, user="user", item="item")
    return prepare_events(frame[frame["count"] != 0], names, "count", needs=needs)
