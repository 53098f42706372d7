"""How good predictions, their error bars and recommendation lists are."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fuserec.tables import Columns, IdIndex, as_frame, prepare_ratings

__all__ = ["interval_coverage", "log_likelihood", "mae", "ndcg_at_k", "recall_at_k", "rmse", "wrmse"]


def rmse(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Root mean squared error."""
    return float(np.sqrt(np.mean(_errors(y_true, y_pred) ** 2)))


def mae(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean absolute error."""
    return float(np.mean(np.abs(_errors(y_true, y_pred))))


def wrmse(y_true: ArrayLike, y_pred: ArrayLike, users: Any, covariances: Mapping[Any, ArrayLike]) -> float:
    """Weighted RMSE: the root of sum_i e_i' inverse(C_i) e_i / N, over users i and N ratings.

    `covariances` maps each user to C_i, the true covariance of their errors, in the order of their rows.
    """
    errors = _errors(y_true, y_pred)
    index, codes = IdIndex.encode(users, "user id")
    if len(codes) != len(errors):
        raise ValueError(f"there are {len(codes)} users for {len(errors)} ratings")
    matrices = dict(zip(index.lookup(list(covariances)).tolist(), covariances.values(), strict=True))
    by_user = np.split(errors[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    total = 0.0
    for code, own in enumerate(by_user):
        matrix = np.asarray(matrices.get(code, ()), dtype=np.float64)
        if matrix.shape != (len(own), len(own)):
            raise ValueError(f"user {index.take(code)[0]} needs a {len(own)} x {len(own)} covariance")
        total += float(own @ np.linalg.solve(matrix, own))
    return float(np.sqrt(total / len(errors)))


def log_likelihood(y_true: ArrayLike, y_pred: ArrayLike, std: ArrayLike) -> float:
    """Mean log density of the ratings under normal predictions. Higher is better."""
    errors, spread = _errors_and_spread(y_true, y_pred, std)
    return float(-np.mean(0.5 * (errors / spread) ** 2 + np.log(spread)) - 0.5 * np.log(2 * np.pi))


def interval_coverage(y_true: ArrayLike, y_pred: ArrayLike, std: ArrayLike, level: float = 0.9) -> float:
    """The share of ratings inside the central normal interval that should hold `level` of them."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, not {level}")
    errors, spread = _errors_and_spread(y_true, y_pred, std)
    return float(np.mean(np.abs(errors) <= NormalDist().inv_cdf(0.5 + level / 2) * spread))


def recall_at_k(
    recommendations: Any, test: Any, k: int = 10, *, threshold: float = 4.0, columns: Columns | None = None
) -> float:
    """The share of a user's liked test items that are in their top k, averaged over users who like any.

    `recommendations` has the columns user, rank and item. Liked is rated `threshold` or more. A user
    without a list scores 0. `columns` names those of `test`.
    """
    user, _, n_liked = _hits(recommendations, test, k, threshold, columns)
    return float(np.sum(1 / n_liked[user]) / np.count_nonzero(n_liked))


def ndcg_at_k(
    recommendations: Any, test: Any, k: int = 10, *, threshold: float = 4.0, columns: Columns | None = None
) -> float:
    """As `recall_at_k`, but a liked item in place p gains 1 / log2(p + 1), and the best list scores 1."""
    user, place, n_liked = _hits(recommendations, test, k, threshold, columns)
    best = np.cumsum(1 / np.log2(np.arange(min(k, int(n_liked.max()))) + 2))
    gains = 1 / np.log2(place + 2) / best[np.minimum(n_liked[user], k) - 1]
    return float(np.sum(gains) / np.count_nonzero(n_liked))


def _finite(values: ArrayLike, name: str) -> NDArray[np.float64]:
    numbers = np.asarray(values, dtype=np.float64).ravel()
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} is missing or infinite at position {np.argmin(np.isfinite(numbers))}")
    return numbers


def _errors(y_true: ArrayLike, y_pred: ArrayLike) -> NDArray[np.float64]:
    truth, predicted = _finite(y_true, "y_true"), _finite(y_pred, "y_pred")
    if len(truth) == 0 or len(truth) != len(predicted):
        raise ValueError(f"cannot score {len(predicted)} predictions against {len(truth)} ratings")
    return truth - predicted


def _errors_and_spread(
    y_true: ArrayLike, y_pred: ArrayLike, std: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    errors, spread = _errors(y_true, y_pred), _finite(std, "std")
    if len(spread) not in (1, len(errors)) or (spread <= 0).any():
        raise ValueError("std must be positive: one number, or one per rating")
    return errors, spread


def _hits(
    recommendations: Any, test: Any, k: int, threshold: float, columns: Columns | None
) -> tuple[NDArray[np.intp], NDArray[np.integer], NDArray[np.intp]]:
    """The user and the place (from 0) of each liked item in a top k, and each user's count of liked items."""
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}")
    truth = prepare_ratings(test, None, columns)
    n_items = len(truth.items)
    liked = pd.unique((truth.user.astype(np.int64) * n_items + truth.item)[truth.rating >= threshold])
    if len(liked) == 0:
        raise ValueError(f"no test rating reaches the threshold {threshold}: set one that suits the scale")
    lists = as_frame(recommendations)
    if not {"user", "rank", "item"} <= set(lists.columns):
        raise ValueError("recommendations need the columns user, rank and item")
    lists = lists.sort_values("rank", kind="stable")
    user, item = truth.users.lookup(lists["user"]).astype(np.intp), truth.items.lookup(lists["item"])
    place = pd.Series(user).groupby(user).cumcount().to_numpy(dtype=np.intp)
    cell = pd.Index(np.where(item >= 0, user * n_items + item, -1))
    hit = (place < k) & cell.isin(liked) & ~cell.duplicated()
    return user[hit], place[hit], np.bincount(liked // n_items, minlength=len(truth.users))
