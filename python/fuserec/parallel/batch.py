"""Lists for many users, over several processes or a cluster."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import pandas as pd

from fuserec.estimator import FusedRecommender
from fuserec.lists.recommending import users_served
from fuserec.parallel.tasks import run_in_parallel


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
    asked = users_served(
        model.fitted_, users, *(options.get(name) for name in ("history", "user_features", "events"))
    )
    batches = (asked[start : start + batch_size] for start in range(0, len(asked), batch_size))
    lists = [part for part in run_in_parallel(_lists, batches, (model, n, options), n_jobs) if len(part)]
    return pd.concat(lists, ignore_index=True) if lists else nobody


def _lists(users: pd.Index, model: FusedRecommender, n: int, options: dict[str, Any]) -> pd.DataFrame:
    return model.recommend(users, n, **options)
