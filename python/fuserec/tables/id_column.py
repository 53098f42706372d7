"""Which column of a feature table holds the ids."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.columns import USUAL_NAMES, list_names, plain_name
from fuserec.tables.ids import IdIndex

FEWEST_TO_TELL = 10  # In fewer rows, a feature may equal the ids by chance.
FEW_MATCHES = 1 / 3  # of the rated ids or of the table's, whichever are fewer


def id_columns(present: Any, id_name: Any, side: str) -> list[Any]:
    """The columns whose names say that they may hold the ids, the likeliest first."""
    named = [id_name] if isinstance(id_name, str) else []  # A column's number means nothing in another table.
    usual = USUAL_NAMES[side]
    wanted = [*map(plain_name, named), *(n for n in usual if n == side or n.endswith("id")), "id", *usual]
    found = [name for name in dict.fromkeys(present) if plain_name(name) in wanted]
    return sorted(found, key=lambda name: (name not in named, wanted.index(plain_name(name))))


def choose_id_column(frame: pd.DataFrame, id_name: Any, side: str, rated: IdIndex | None) -> Any:
    """The column that matches the rated ids, or None. Without those, the names decide."""
    named = id_columns(frame.columns, id_name, side)
    first = frame.columns[0] if frame.shape[1] else None
    if rated is None or frame.columns.has_duplicates:
        return named[0] if named else None
    unnamed = [first] if first not in named and may_be_ids(frame, side) else []
    if len(named) == 1 and not unnamed:
        return named[0]
    places = {name: places_among(frame[name], rated) for name in named + unnamed}
    counts = {name: len(np.unique(found[found >= 0])) for name, found in places.items()}
    most = min(len(rated), len(frame))
    matching = [name for name in counts if counts[name] >= max(most / 2, 1)]
    if not matching:
        return max(named, key=counts.__getitem__, default=None)
    best = matching[0]
    rivals = [name for name in matching[1:] if (places[name] != places[best]).any()]
    if plain_name(best) == plain_name(id_name):  # It has the better claim, unless another matches as well.
        is_stated = best == side
        rivals = [name for name in rivals if counts[name] >= counts[best] + is_stated]
    if rivals:
        shares = ", and ".join(f"{name!r} matches {counts[name]:,}" for name in (best, *rivals))
        raise ValueError(
            f"the ids of the {side} features could be in {list_names([best, *rivals])}: of the rated "
            f"{side}s, {shares}. Keep only one of them, or call it {side!r}"
        )
    return best


def may_be_ids(frame: pd.DataFrame, side: str) -> bool:
    """Whether the first column is named like a key, or holds text that never repeats."""
    if frame.shape[1] == 0 or other_sides_ids(frame.columns[:1], side):
        return False
    first = frame.iloc[:, 0]
    if re.search(r"(?i)(ids?|key|code|no|nr|number)$", str(first.name)):
        return True
    return pd.api.types.infer_dtype(first) == "string" and first.is_unique


def other_sides_ids(present: Any, side: str) -> list[Any]:
    other = "item" if side == "user" else "user"
    names = [name for name in USUAL_NAMES[other] if name == other or name.endswith("id")]
    return [name for name in present if plain_name(name) in names]


def places_among(column: pd.Series, rated: IdIndex) -> NDArray[np.int32]:
    """Each row's place among the rated ids, or -1."""
    places = np.full(len(column), -1, dtype=np.int32)
    filled = (column.notna() & (column.astype(str).str.strip() != "")).to_numpy()
    if column.dtype.kind == "f":
        filled = filled & (column.abs() < 2**24).to_numpy()
    places[filled] = rated.lookup(column[filled])
    return places
