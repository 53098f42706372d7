"""Tables of (user, item) pairs to predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.columns import Columns, find_column, require_column
from fuserec.tables.frames import as_frame, with_named_index
from fuserec.tables.time_units import to_times


@dataclass(frozen=True)
class PairTable:
    """Pairs in the order given, with their raw ids."""

    user: NDArray[Any]
    item: NDArray[Any]
    time: NDArray[np.float64] | None
    context: pd.DataFrame | None

    def __len__(self) -> int:
        return len(self.user)


def prepare_pairs(pairs: Any, columns: Columns | None = None) -> PairTable:
    """Reads a table, an (n, 2) array or a list of pairs, by the fitted names or else the usual ones."""
    columns = columns or Columns()
    if isinstance(pairs, tuple) and len(pairs) == 2 and not pd.api.types.is_list_like(pairs[0]):
        pairs = [pairs]
    frame = with_named_index(as_frame(pairs))
    if frame.shape == (0, 0) or (isinstance(pairs, np.ndarray) and pairs.size == 0):
        frame = pd.DataFrame({"user": [], "item": []})
    if is_unnamed(frame) and not isinstance(columns.user, int):
        if frame.shape[1] != 2:
            raise ValueError(
                f"pairs without column names need 2 columns, user and item, not {frame.shape[1]}"
            )
        frame = frame.set_axis([columns.user or "user", columns.item or "item"], axis=1)
    user = require_column(frame.columns, "user", columns.user, or_usual=True)
    item = require_column(frame.columns, "item", columns.item, or_usual=True)
    time = find_column(frame.columns, columns.time)
    found = {name: find_column(frame.columns, name) for name in columns.context}
    context = {name: frame[column].array for name, column in found.items() if column is not None}
    return PairTable(
        user=frame[user].to_numpy(),
        item=frame[item].to_numpy(),
        time=None
        if time is None
        else to_times(frame[time], f"the time column {time!r}", columns.time_unit)[0],
        context=pd.DataFrame(context) if context else None,
    )


def is_unnamed(frame: pd.DataFrame) -> bool:
    """Whether the columns are only numbered, as those of an array or of a list of rows."""
    return frame.columns.dtype.kind == "i" and frame.columns.tolist() == list(range(frame.shape[1]))
