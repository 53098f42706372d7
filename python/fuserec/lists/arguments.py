"""The many forms in which a call may name users, items and pairs of them."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.codebook import Codebook
from fuserec.tables import IdIndex, as_frame
from fuserec.tables.columns import USUAL_NAMES, find_column, require_column
from fuserec.tables.features import find_id_column
from fuserec.tables.frames import with_named_index
from fuserec.tables.pairs import is_unnamed

Codes = NDArray[np.int32]
Pairs = tuple[Codes, Codes]


class RequestIds:
    """One side's ids in a request. The core tells unknown ones apart by distinct negative codes."""

    def __init__(self, known: IdIndex, what: str) -> None:
        self._all, self._n_known, self._what = known, len(known), what

    def add(self, values: Any) -> Codes:
        positions = self._all.lookup(values, self._what)
        if (positions < 0).any():
            self._all = self._all.extended(values, self._what)
            positions = self._all.lookup(values, self._what)
        return self._mirrored(positions)

    def find(self, values: Any) -> tuple[Codes, NDArray[np.bool_]]:
        """The codes, and which values have one."""
        positions = self._all.lookup(values, self._what)
        return self._mirrored(positions), positions >= 0

    def take(self, codes: Codes) -> pd.Index:
        return self._all.take(self._mirrored(codes))

    def _mirrored(self, codes: Codes) -> Codes:
        """Positions past the known ids to -1, -2, ..., and back."""
        if len(self._all) == self._n_known:
            return codes
        return np.where((codes < 0) | (codes >= self._n_known), self._n_known - 1 - codes, codes)


def list_length(n: Any) -> int:
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 0:
        raise ValueError(f"n must be a whole number, at least 0, not {n!r}")
    return min(int(n), np.iinfo(np.int32).max)


def is_table(value: Any) -> bool:
    return hasattr(value, "columns")


def listed(ids: Any) -> Any:
    """What can be looked at twice: a dict of columns as a table, and a set or an iterator as a list."""
    if isinstance(ids, Mapping) and ids and all(map(pd.api.types.is_list_like, ids.values())):
        return as_frame(ids)
    if isinstance(ids, set | frozenset):
        return sorted(ids, key=str)
    is_bare = pd.api.types.is_list_like(ids) and not hasattr(ids, "__array__") and not is_table(ids)
    return list(ids) if is_bare else ids


def id_list(ids: Any, side: str, column: Any) -> Any:
    """One id, a collection of them, or a table with a column of them."""
    ids = listed(ids)
    if is_table(ids):
        frame = with_named_index(as_frame(ids))
        name = find_id_column(frame.columns, column, side)
        if name is None and frame.shape[1] == 1 and is_unnamed(frame):
            name = 0
        return frame[require_column(frame.columns, side, column) if name is None else name]
    if not pd.api.types.is_list_like(ids):
        return [ids.item() if isinstance(ids, np.generic | np.ndarray) else ids]
    if len(ids) > 2 and isinstance(next(iter(ids)), bool | np.bool_):
        raise ValueError(f"expected {side} ids, not True and False: select the ids with this mask first")
    return ids


def are_pairs(value: Any, codebook: Codebook) -> bool:
    """Tells pairs of user and item from items alone."""
    if is_table(value):
        frame = with_named_index(as_frame(value))
        if is_unnamed(frame):
            return frame.shape[1] == 2
        return find_column(frame.columns, codebook.columns.user, *USUAL_NAMES["user"]) is not None
    if isinstance(value, np.ndarray):
        return value.shape[1:] == (2,)
    if not isinstance(value, list | pd.MultiIndex) or len(value) == 0:
        return False
    first = value[0]  # an item's own id may be a tuple
    return pd.api.types.is_list_like(first) and codebook.items.ids.lookup([str(first)])[0] < 0


def code_pairs(users: Any, items: Any, user_ids: RequestIds, item_ids: RequestIds) -> Pairs:
    """Those of the pairs that can matter to the request."""
    (user, has_user), (item, has_item) = user_ids.find(users), item_ids.find(items)
    return user[has_user & has_item], item[has_user & has_item]
