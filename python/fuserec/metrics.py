"""How good predictions, their error bars and recommendation lists are."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fuserec.tables import Columns, IdIndex, as_frame, prepare_ratings

__all__ = [
    "auc",
    "brier_score",
    "interval_coverage",
    "list_scores_by_user",
    "log_likelihood",
    "log_loss",
    "mae",
    "ndcg_at_k",
    "recall_at_k",
    "rmse",
    "wrmse",
]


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
    errors, sd = _errors_and_std(y_true, y_pred, std)
    return float(-np.mean(0.5 * (errors / sd) ** 2 + np.log(sd)) - 0.5 * np.log(2 * np.pi))


def interval_coverage(y_true: ArrayLike, y_pred: ArrayLike, std: ArrayLike, level: float = 0.9) -> float:
    """The share of ratings inside the central normal interval that should hold `level` of them."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, not {level}")
    errors, sd = _errors_and_std(y_true, y_pred, std)
    return float(np.mean(np.abs(errors) <= NormalDist().inv_cdf(0.5 + level / 2) * sd))


def log_loss(y_true: ArrayLike, distribution: Any) -> float:
    """Minus the mean log chance of the ratings given. Lower is better.

    `distribution` is a table from `predict_distribution` or, for ratings of 0 and 1, the chances of a 1. A
    chance counts as at least 1e-15, so a rating at a level that the table lacks has a finite price.
    """
    chances, is_given = _chances(y_true, distribution)
    return float(-np.mean(np.log(np.maximum((chances * is_given).sum(axis=1), 1e-15))))


def brier_score(y_true: ArrayLike, distribution: Any) -> float:
    """Half of the mean squared distance from the chances to what happened: 0 is best, and 1 is worst.

    On two levels that is the mean squared error of the probability. The arguments are those of `log_loss`.
    """
    chances, is_given = _chances(y_true, distribution)
    return float(np.mean(((chances - is_given) ** 2).sum(axis=1) + ~is_given.any(axis=1)) / 2)


def auc(y_true: ArrayLike, y_pred: ArrayLike, *, threshold: float | None = None) -> float:
    """The chance that a liked rating has a higher prediction than one that is not liked. A tie counts half.

    Liked is rated `threshold` or more. Without one, the ratings must have two values.
    """
    from sklearn.metrics import roc_auc_score

    _errors(y_true, y_pred)
    truth = _finite(y_true, "y_true")
    if threshold is None and len(np.unique(truth)) > 2:
        raise ValueError("the ratings have more than two values: give the threshold from which one is liked")
    liked = truth >= (truth.max() if threshold is None else threshold)
    if liked.all() or not liked.any():
        raise ValueError("the AUC needs both liked ratings and others")
    return float(roc_auc_score(liked, _finite(y_pred, "y_pred")))


def recall_at_k(
    recommendations: Any, test: Any, k: int = 10, *, threshold: float = 4.0, columns: Columns | None = None
) -> float:
    """The share of a user's liked test items that are in their top k, averaged over users who like any.

    `recommendations` has the columns user, rank and item. Liked is rated `threshold` or more. A user
    without a list scores 0. `columns` names those of `test`.
    """
    return float(
        list_scores_by_user(recommendations, test, k, threshold=threshold, columns=columns)["recall"].mean()
    )


def ndcg_at_k(
    recommendations: Any, test: Any, k: int = 10, *, threshold: float = 4.0, columns: Columns | None = None
) -> float:
    """As `recall_at_k`, but a liked item in place p gains 1 / log2(p + 1), and the best list scores 1."""
    return float(
        list_scores_by_user(recommendations, test, k, threshold=threshold, columns=columns)["ndcg"].mean()
    )


def list_scores_by_user(
    recommendations: Any, test: Any, k: int = 10, *, threshold: float = 4.0, columns: Columns | None = None
) -> pd.DataFrame:
    """The `recall` and `ndcg` of each user who likes a test item, as `recall_at_k` takes them."""
    users, user, place, n_liked = _hits(recommendations, test, k, threshold, columns)
    best = np.cumsum(1 / np.log2(np.arange(min(k, int(n_liked.max()))) + 2))
    gains = 1 / np.log2(place + 2) / best[np.minimum(n_liked[user], k) - 1]
    scored = np.flatnonzero(n_liked)
    per_hit = {"recall": 1 / n_liked[user], "ndcg": gains}
    sums = {name: np.bincount(user, values, len(users))[scored] for name, values in per_hit.items()}
    return pd.DataFrame(sums, index=users.take(scored).rename("user"), dtype=float)


def _chances(y_true: ArrayLike, distribution: Any) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Per rating and level: its chance, and whether it is the rating given."""
    truth = _finite(y_true, "y_true")
    if np.ndim(distribution) == 1:
        if not np.isin(truth, (0, 1)).all():
            raise ValueError(
                "one chance per rating suits ratings of 0 and 1: pass the table of predict_distribution"
            )
        distribution = pd.DataFrame({0: 1 - np.asarray(distribution), 1: np.asarray(distribution)})
    if not isinstance(distribution, pd.DataFrame):
        raise ValueError("the chances must be a table with a column named for each level")
    chances = _finite(distribution, "a chance").reshape(distribution.shape)
    if len(truth) == 0 or len(truth) != len(chances):
        raise ValueError(f"cannot score {len(chances)} distributions against {len(truth)} ratings")
    if (chances < 0).any() or not np.allclose(chances.sum(axis=1), 1, atol=1e-4):
        raise ValueError("each rating's chances must lie from 0 to 1, and add up to 1")
    return chances, np.isclose(truth[:, None], distribution.columns.to_numpy(dtype=float), rtol=1e-12, atol=0)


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


def _errors_and_std(
    y_true: ArrayLike, y_pred: ArrayLike, std: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    errors, sd = _errors(y_true, y_pred), _finite(std, "std")
    if len(sd) not in (1, len(errors)) or (sd <= 0).any():
        raise ValueError("std must be positive: one number, or one per rating")
    return errors, sd


def _hits(
    recommendations: Any, test: Any, k: int, threshold: float, columns: Columns | None
) -> tuple[IdIndex, NDArray[np.intp], NDArray[np.integer], NDArray[np.intp]]:
    """The users; the user and place (from 0) of each liked item in a top k; and each user's liked count."""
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
    return truth.users, user[hit], place[hit], np.bincount(liked // n_items, minlength=len(truth.users))
