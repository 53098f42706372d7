"""Cross-validation."""

import inspect
import time
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import metrics
from fuserec.model_selection.dealing import shuffled_places
from fuserec.model_selection.splits import distinct_cells, rated_rows
from fuserec.tables import Columns, prepare_pairs
from fuserec.tables.cells import to_numbers
from fuserec.tables.layouts import long_table


@dataclass(frozen=True)
class UserKFold:
    """A scikit-learn splitter that spreads each user's ratings evenly over the folds."""

    n_splits: int = 5
    random_state: int | None = 0
    columns: Columns | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.n_splits, Integral) or self.n_splits < 2:
            raise ValueError(f"n_splits must be a whole number, at least 2, not {self.n_splits!r}")

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """The positions of each fold's train and test rows."""
        pairs = prepare_pairs(X, self.columns)
        if len(pairs) < self.n_splits:
            raise ValueError(f"cannot make {self.n_splits} folds of {len(pairs)} ratings")
        context = [] if pairs.context is None else [column for _, column in pairs.context.items()]
        user, _, cell = distinct_cells(pairs.user, pairs.item, context)
        fold = shuffled_places(user, np.random.default_rng(self.random_state))[cell] % self.n_splits
        for k in range(self.n_splits):
            yield np.flatnonzero(fold != k), np.flatnonzero(fold == k)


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
    from joblib import Parallel, delayed
    from sklearn.base import clone

    names = ("user_col", "item_col", "rating_col", "time_col", "context_cols")
    settings: list[Any] = [getattr(estimator, name, None) for name in names]
    if isinstance(cv, Integral):
        frame, columns = rated_rows(ratings, Columns(*settings))
        cv = UserKFold(int(cv), columns=columns)
    else:
        frame, columns = long_table(ratings, None, Columns(*settings))
    given = {"user_features": user_features, "item_features": item_features}
    features = {name: table for name, table in given.items() if table is not None}
    folds = cv.split(frame) if hasattr(cv, "split") else cv
    # Every task gets the same table objects, so that a Dask backend sends them to each worker once.
    scores = Parallel(n_jobs=n_jobs)(
        delayed(_score_fold)(clone(estimator), frame, columns.rating, train, test, **features)
        for train, test in folds
    )
    return pd.DataFrame(scores).rename_axis("fold")


def _score_fold(
    model: Any, frame: pd.DataFrame, rating: Any, train: Any, test: Any, **features: Any
) -> dict[str, float]:
    started = time.perf_counter()
    model.fit(frame.iloc[train], **features)
    seconds = time.perf_counter() - started
    held = frame.iloc[test]
    truth = to_numbers(held[rating], f"the rating column {rating!r}")
    pairs, truth = held[~np.isnan(truth)].drop(columns=rating), truth[~np.isnan(truth)]
    scores = {}
    if "return_std" in inspect.signature(model.predict).parameters:
        mean, std = model.predict(pairs, return_std=True)
        scores["log_likelihood"] = metrics.log_likelihood(truth, mean, std)
        scores["coverage"] = metrics.interval_coverage(truth, mean, std)
    else:
        mean = model.predict(pairs)
    errors = {"rmse": metrics.rmse(truth, mean), "mae": metrics.mae(truth, mean)}
    return errors | scores | {"n_train": len(train), "n_test": len(truth), "fit_seconds": seconds}
