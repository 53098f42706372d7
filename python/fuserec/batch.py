"""Lists for many users, over several processes or a cluster."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import pandas as pd

from fuserec.estimator import FusedRecommender
from fuserec.recommending import _id_list, _Ids, _users_with_ratings
from fuserec.spreading import spread_tasks


def recommend_in_batches(
    model: FusedRecommender,
    users: Any = None,
    n: int = 10,
    *,
    batch_size: int = 5000,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """`model.recommend(users, n, **options)`, as one joblib task per `batch_size` users.

    The model and the options go to each worker once.
    """
    if isinstance(batch_size, bool) or not isinstance(batch_size, Integral) or batch_size < 1:
        raise ValueError(f"batch_size must be a whole number, at least 1, not {batch_size!r}")
    options = {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}
    nobody = model.recommend([], n, **options)  # refuses bad arguments before anything is sent
    asked = _distinct_users(model, users, options)
    batches = (asked[start : start + batch_size] for start in range(0, len(asked), batch_size))
    lists = [part for part in spread_tasks(_lists, batches, (model, n, options), n_jobs) if len(part)]
    return pd.concat(lists, ignore_index=True) if lists else nobody


def _distinct_users(model: FusedRecommender, users: Any, options: dict[str, Any]) -> pd.Index:
    """Those whom `recommend` would serve, in its order."""
    history = options.get("history")
    codebook, _ = model.fitted_.codebook.extended(history, options.get("user_features"), None)
    ids = _Ids(codebook.users.ids, "user id")
    if users is None:
        return ids.take(_users_with_ratings(model.fitted_.model, codebook, history))
    return ids.take(pd.unique(ids.add(_id_list(users, "user", codebook.columns.user))))


def _lists(users: pd.Index, model: FusedRecommender, n: int, options: dict[str, Any]) -> pd.DataFrame:
    return model.recommend(users, n, **options)
