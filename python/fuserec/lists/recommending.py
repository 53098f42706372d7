"""Top-N lists in the user's own ids."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from fuserec import _core
from fuserec.codebook import Codebook, all_ids
from fuserec.fitting.pipeline import Fitted
from fuserec.lists.arguments import (
    Codes,
    RequestIds,
    are_pairs,
    code_pairs,
    id_list,
    is_table,
    list_length,
    listed,
)
from fuserec.tables import IdIndex, as_frame, prepare_pairs
from fuserec.tables.columns import find_column, list_names
from fuserec.tables.time_units import to_times

COLUMNS = ("user", "rank", "item", "score", "prediction", "std", "because")


def list_columns(
    fitted: Fitted,
    users: Any,
    n: int,
    *,
    rank_by: str,
    exclude_seen: bool,
    exclude: Any,
    candidates: Any,
    reasons: bool,
    diversity: float,
    history: Any,
    events: Any,
    user_features: Any,
    item_features: Any,
    context: Any,
    at: Any,
    threads: int,
) -> dict[str, Any]:
    """The columns of the estimator's `recommend`. For one list, a table of them costs more than the list."""
    occasion = code_occasion(fitted.codebook, context, at)
    n = list_length(n)
    if isinstance(diversity, bool) or not isinstance(diversity, Real):
        raise ValueError(f"diversity must be a number from 0 to 1, not {diversity!r}")
    if rank_by not in ("blend", "rating"):
        raise ValueError(f"rank_by must be 'blend' or 'rating', not {rank_by!r}")
    codebook, added = fitted.codebook.extended(history, user_features, item_features, events)
    user_ids, item_ids = RequestIds(codebook.users.ids, "user id"), RequestIds(codebook.items.ids, "item id")
    asked = _asked(fitted.model, codebook, user_ids, users, history, events)

    items = pairs = barred = None
    candidates, exclude = listed(candidates), listed(exclude)
    if are_pairs(candidates, codebook):
        table = prepare_pairs(candidates, codebook.columns)
        item_ids.add(table.item)
        pairs = code_pairs(table.user, table.item, user_ids, item_ids)
    elif candidates is not None:
        items = item_ids.add(id_list(candidates, "item", codebook.columns.item))
    if are_pairs(exclude, codebook):
        table = prepare_pairs(exclude, codebook.columns)
        exclude = _core.Rows(*code_pairs(table.user, table.item, user_ids, item_ids))
    elif exclude is not None:
        codes, found = item_ids.find(id_list(exclude, "item", codebook.columns.item))
        barred, exclude = codes[found], None

    user, rank, item, score, prediction, std, because = fitted.model.recommend(
        asked,
        added,
        occasion,
        n=n,
        blend=rank_by == "blend",
        exclude_seen=bool(exclude_seen),
        exclude=exclude,
        exclude_items=barred,
        candidates=items,
        candidate_pairs=None if pairs is None else _core.Rows(*pairs),
        reasons=bool(reasons),
        diversity=float(diversity),
        threads=threads,
    )
    columns: dict[str, Any] = {
        "user": user_ids.take(user),
        "rank": rank.astype(np.int64),
        "item": item_ids.take(item),
        "score": score,
    }
    if fitted.model.inputs.has_ratings:
        columns |= {"prediction": prediction, "std": std}
    label = None if codebook.items.labels is None else label_name(codebook, COLUMNS)
    if label is not None:
        columns[label] = codebook.items.labels_of(item)
    if reasons:
        columns["because"] = _ids_or_missing(codebook.items.ids, because)
    if reasons and label is not None:
        columns[f"because_{label}"] = codebook.items.labels_of(because)
    return columns


def _ids_or_missing(ids: IdIndex, codes: Codes) -> Any:
    """The ids at these positions, and a missing value at -1. Whole numbers stay whole."""
    found = ids.take(np.maximum(codes, 0))
    return (
        pd.Series(pd.array(found.to_numpy()) if found.dtype.kind in "iu" else found).where(codes >= 0).array
    )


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
    if not isinstance(context, Mapping | pd.Series) and not is_table(context):
        raise ValueError(f"context must map context columns to their values, not be {context!r}")
    frame = as_frame(context) if is_table(context) else pd.DataFrame([dict(context)])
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


def users_served(fitted: Fitted, users: Any, history: Any, user_features: Any, events: Any) -> pd.Index:
    """Those who get a list from `recommend`, in its order."""
    codebook, _ = fitted.codebook.extended(history, user_features, None, events)
    ids = RequestIds(codebook.users.ids, "user id")
    return ids.take(_asked(fitted.model, codebook, ids, users, history, events))


def _asked(
    model: _core.Model, codebook: Codebook, ids: RequestIds, users: Any, history: Any, events: Any
) -> Codes:
    if users is not None:
        codes = ids.add(id_list(users, "user", codebook.columns.user))
        return codes if len(codes) == 1 else np.asarray(pd.unique(codes))
    active = np.flatnonzero(model.user_rating_counts() + model.user_event_counts())
    for table in codebook.new_rows(history, events):
        if table is not None:
            active = np.union1d(active, codebook.users.ids.lookup(all_ids(table.users)))
    return active.astype(np.int32)
