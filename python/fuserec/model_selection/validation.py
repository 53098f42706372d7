"""Cross-validation of one estimator, or of a grid of its settings. Each fit is a joblib task."""

import inspect
import time
from annotationlib import Format
from collections.abc import Mapping, Sequence
from itertools import product
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd

from fuserec import metrics
from fuserec.model_selection.folds import UserKFold
from fuserec.model_selection.splits import rated_rows
from fuserec.tables import Columns
from fuserec.tables.cells import to_numbers
from fuserec.tables.layouts import long_table

Grid = Mapping[str, Sequence[Any]]
_TASK_COLUMNS = ("user_col", "item_col", "rating_col", "missing_rating", "rating_levels")


def cross_validate(
    estimator: Any,
    ratings: Any,
    *,
    user_features: Any = None,
    item_features: Any = None,
    cv: Any = 5,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Fits a clone of the estimator per fold, through joblib, and gives a row of scores per fold.

    `cv` is a number of `UserKFold` folds, a scikit-learn splitter, or pairs of train and test positions.
    The columns are `rmse`, `mae`, `n_train`, `n_test`, `fit_seconds` and, if the estimator gives a standard
    deviation, `log_likelihood` and `coverage` (of 90% intervals).
    """
    scores = _scores(estimator, [{}], ratings, user_features, item_features, cv, n_jobs)
    return scores.droplevel("candidate")


def grid_search(
    estimator: Any,
    grid: Grid | Sequence[Grid],
    ratings: Any,
    *,
    user_features: Any = None,
    item_features: Any = None,
    cv: Any = 5,
    rank_by: Literal["rmse", "mae", "log_likelihood"] = "rmse",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Cross-validates every combination of the grid's values on the same folds. A row for each, best first.

    The columns are the parameters, the means of `cross_validate`'s scores, `rmse_se` (the standard error over
    folds) and `params`, a dict for `set_params`. A list of grids tries each of them.
    """
    from sklearn.model_selection import ParameterGrid

    if rank_by not in ("rmse", "mae", "log_likelihood"):
        raise ValueError(f"rank_by must be 'rmse', 'mae' or 'log_likelihood', not {rank_by!r}")
    if rank_by == "log_likelihood" and not _gives_std(estimator):
        raise ValueError("rank_by='log_likelihood' needs an estimator that predicts a standard deviation")
    candidates = list(ParameterGrid(grid))
    if not candidates:
        raise ValueError("the grid has no candidates")
    for name in _TASK_COLUMNS:
        if any(name in params for params in candidates):
            raise ValueError(f"{name} says what is predicted, so set it on the estimator and not in the grid")
    scores = _scores(estimator, candidates, ratings, user_features, item_features, cv, n_jobs)
    folds = scores.drop(columns=["n_train", "n_test"]).groupby("candidate")
    table = pd.DataFrame(candidates, dtype=object).infer_objects().join(folds.mean())
    table = table.assign(rmse_se=folds["rmse"].sem(), params=pd.Series(candidates))
    return table.sort_values(rank_by, ascending=rank_by != "log_likelihood", kind="stable", ignore_index=True)


def _scores(
    estimator: Any,
    candidates: list[dict[str, Any]],
    ratings: Any,
    user_features: Any,
    item_features: Any,
    cv: Any,
    n_jobs: int | None,
) -> pd.DataFrame:
    """A row per candidate and fold."""
    from sklearn.base import clone

    from fuserec.parallel.tasks import run_in_parallel

    models = [clone(estimator).set_params(**params) for params in candidates]
    given_columns = getattr(estimator, "columns", None) or Columns.of(vars(estimator))
    if isinstance(cv, Integral):
        frame, columns = rated_rows(ratings, given_columns)
        cv = UserKFold(int(cv), columns=columns)
    else:
        frame, columns = long_table(ratings, None, given_columns)
    folds = list(cv.split(frame) if hasattr(cv, "split") else cv)
    if not folds:
        raise ValueError("cv gives no folds")
    given = {"user_features": user_features, "item_features": item_features}
    features = {name: table for name, table in given.items() if table is not None}
    tasks = list(product(range(len(models)), range(len(folds))))
    rows = run_in_parallel(_score_fold, tasks, (models, folds, frame, columns.rating, features), n_jobs)
    return pd.DataFrame(list(rows), index=pd.MultiIndex.from_tuples(tasks, names=["candidate", "fold"]))


def _score_fold(
    task: tuple[int, int],
    models: list[Any],
    folds: list[tuple[Any, Any]],
    frame: pd.DataFrame,
    rating: Any,
    features: dict[str, Any],
) -> dict[str, float]:
    from sklearn.base import clone

    model, (train, test) = clone(models[task[0]]), folds[task[1]]
    started = time.perf_counter()
    model.fit(frame.iloc[train], **features)
    seconds = time.perf_counter() - started
    held = frame.iloc[test]
    truth = to_numbers(held[rating], f"the rating column {rating!r}")
    pairs, truth = held[~np.isnan(truth)].drop(columns=rating), truth[~np.isnan(truth)]
    scores = {}
    if _gives_std(model):
        mean, std = model.predict(pairs, return_std=True)
        scores["log_likelihood"] = metrics.log_likelihood(truth, mean, std)
        scores["coverage"] = metrics.interval_coverage(truth, mean, std)
    else:
        mean = model.predict(pairs)
    errors = {"rmse": metrics.rmse(truth, mean), "mae": metrics.mae(truth, mean)}
    return errors | scores | {"n_train": len(train), "n_test": len(truth), "fit_seconds": seconds}


def _gives_std(model: Any) -> bool:
    # As text, an annotation may name a type that is imported for type checkers only.
    return "return_std" in inspect.signature(model.predict, annotation_format=Format.STRING).parameters
