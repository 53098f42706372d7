"""Top-N lists in the user's own ids."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import _core
from fuserec.codebook import Codebook
from fuserec.fitting.pipeline import Fitted
from fuserec.tables import IdIndex, as_frame, prepare_new_ratings, prepare_pairs
from fuserec.tables.columns import USUAL_NAMES, find_column, list_names, require_column
from fuserec.tables.features import find_id_column
from fuserec.tables.frames import with_named_index
from fuserec.tables.pairs import is_unnamed
from fuserec.tables.time_units import to_times

Codes = NDArray[np.int32]
Pairs = tuple[Codes, Codes]
COLUMNS = ("user", "rank", "item", "score", "prediction", "std")


class _Ids:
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


def recommend(
    fitted: Fitted,
    users: Any,
    n: int,
    *,
    rank_by: str,
    exclude_seen: bool,
    exclude: Any,
    candidates: Any,
    additions: tuple[Any, Any, Any],
    occasion: _core.Occasion,
    threads: int,
) -> pd.DataFrame:
    """`additions` are the history and the features of new users and of new items."""
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 0:
        raise ValueError(f"n must be a whole number, at least 0, not {n!r}")
    if rank_by not in ("blend", "rating"):
        raise ValueError(f"rank_by must be 'blend' or 'rating', not {rank_by!r}")
    codebook, added = fitted.codebook.extended(*additions)
    user_ids, item_ids = _Ids(codebook.users.ids, "user id"), _Ids(codebook.items.ids, "item id")
    asked = _asked(fitted.model, codebook, user_ids, users, additions[0])

    items = pairs = None
    candidates, exclude = _listed(candidates), _listed(exclude)
    if _are_pairs(candidates, codebook):
        table = prepare_pairs(candidates, codebook.columns)
        item_ids.add(table.item)
        pairs = _code_pairs(table.user, table.item, user_ids, item_ids)
    elif candidates is not None:
        items = item_ids.add(_id_list(candidates, "item", codebook.columns.item))
    if _are_pairs(exclude, codebook):
        table = prepare_pairs(exclude, codebook.columns)
        exclude = _core.Rows(*_code_pairs(table.user, table.item, user_ids, item_ids))
    elif exclude is not None:
        codes, found = item_ids.find(_id_list(exclude, "item", codebook.columns.item))
        items, pairs = _without(codes[found], items, pairs, len(codebook.items.ids))
        exclude = None

    user, rank, item, *numbers = fitted.model.recommend(
        asked,
        added,
        occasion,
        n=min(int(n), np.iinfo(np.int32).max),
        blend=rank_by == "blend",
        exclude_seen=bool(exclude_seen),
        exclude=exclude,
        candidates=items,
        candidate_pairs=None if pairs is None else _core.Rows(*pairs),
        threads=threads,
    )
    values = (user_ids.take(user), rank.astype(np.int64), item_ids.take(item), *numbers)
    columns = dict(zip(COLUMNS, values, strict=True))
    if codebook.items.labels is not None:
        columns[label_name(codebook, COLUMNS)] = codebook.items.labels_of(item)
    return pd.DataFrame(columns, copy=False)


def label_name(codebook: Codebook, taken: tuple[str, ...] = ()) -> str:
    """The name of the item table's label column, unless the result has another use for it."""
    name = str(codebook.columns.label or "title")
    return "label" if name in taken else name


def code_occasion(codebook: Codebook, context: Any, at: Any) -> _core.Occasion:
    """One context and one time. Both are refused by a model that could only ignore them."""
    time = np.nan
    if at is not None:
        if codebook.columns.time is None:
            raise ValueError("`at` needs a model that was fitted with time_col")
        if pd.api.types.is_list_like(at):
            raise ValueError("`at` must be one time")
        time = float(to_times([at], "`at`", codebook.columns.time_unit)[0][0])
    if context is None:
        return _core.Occasion([], time)
    if not isinstance(context, Mapping | pd.Series) and not _is_table(context):
        raise ValueError(f"context must map context columns to their values, not be {context!r}")
    frame = as_frame(context) if _is_table(context) else pd.DataFrame([dict(context)])
    if len(frame) != 1:
        raise ValueError(f"context must be one row, not {len(frame)}")
    names = codebook.context.columns
    for name in frame.columns:
        if find_column(names, name) is None:
            known = (
                f"the model's are {list_names(names)}"
                if names
                else "the model was fitted without context_cols"
            )
            raise ValueError(f"{name!r} is not a context column: {known}")
    return _core.Occasion(codebook.context.transform(frame, 1)[0].tolist(), time)


def users_served(fitted: Fitted, users: Any, history: Any, user_features: Any) -> pd.Index:
    """Those who get a list from `recommend`, in its order."""
    codebook, _ = fitted.codebook.extended(history, user_features, None)
    ids = _Ids(codebook.users.ids, "user id")
    return ids.take(_asked(fitted.model, codebook, ids, users, history))


def _asked(model: _core.Model, codebook: Codebook, ids: _Ids, users: Any, history: Any) -> Codes:
    if users is not None:
        return np.asarray(pd.unique(ids.add(_id_list(users, "user", codebook.columns.user))))
    rated = np.flatnonzero(model.user_rating_counts())
    table = None if history is None else prepare_new_ratings(history, codebook.columns)
    if table is not None:
        rated = np.union1d(rated, codebook.code_ratings(table).user)
    return rated.astype(np.int32)


def _is_table(value: Any) -> bool:
    return hasattr(value, "columns")


def _listed(ids: Any) -> Any:
    """What can be looked at twice: a dict of columns as a table, and a set or an iterator as a list."""
    if isinstance(ids, Mapping) and ids and all(map(pd.api.types.is_list_like, ids.values())):
        return as_frame(ids)
    if isinstance(ids, set | frozenset):
        return sorted(ids, key=str)
    is_bare = pd.api.types.is_list_like(ids) and not hasattr(ids, "__array__") and not _is_table(ids)
    return list(ids) if is_bare else ids


def _id_list(ids: Any, side: str, column: Any) -> Any:
    """One id, a collection of them, or a table with a column of them."""
    ids = _listed(ids)
    if _is_table(ids):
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


def _are_pairs(value: Any, codebook: Codebook) -> bool:
    """Tells pairs of user and item from items alone."""
    if _is_table(value):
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


def _code_pairs(users: Any, items: Any, user_ids: _Ids, item_ids: _Ids) -> Pairs:
    """Those of the pairs that can matter to the request."""
    (user, has_user), (item, has_item) = user_ids.find(users), item_ids.find(items)
    return user[has_user & has_item], item[has_user & has_item]


def _without(
    barred: Codes, items: Codes | None, pairs: Pairs | None, n_items: int
) -> tuple[Codes | None, Pairs | None]:
    """The candidates, as items or as pairs, less some items."""
    if pairs is not None:
        keep = ~np.isin(pairs[1], barred)
        return None, (pairs[0][keep], pairs[1][keep])
    items = np.arange(n_items, dtype=np.int32) if items is None else items
    return items[~np.isin(items, barred)], None
