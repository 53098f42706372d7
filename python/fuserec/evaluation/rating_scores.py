"""How well the model and simple baselines predict held-out ratings."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import metrics
from fuserec.baselines import BiasBaseline, MeanBaseline
from fuserec.estimator import FusedRecommender
from fuserec.tables import Columns, IdIndex, prepare_pairs

MODEL, BIASES, MEAN = "fuserec", "user and item biases", "overall mean"
CALIBRATION_SHARE, MOST_CALIBRATION_ROWS = 0.1, 10_000

Vector = NDArray[np.float64]
Scores = dict[str, Any]


def standard_error(values: Any) -> float:
    """That of the mean of independent values."""
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


def score_ratings(
    model: FusedRecommender,
    train: pd.DataFrame,
    pairs: pd.DataFrame,
    truth: Vector,
    liked: float,
    subsets: Mapping[str, NDArray[np.bool_]],
) -> Iterator[tuple[str, str, Scores]]:
    """The scores per subset of the pairs, and method."""
    fitted = model.fitted_.codebook.columns
    columns = Columns(
        fitted.user,
        fitted.item,
        fitted.rating,
        context=fitted.context,
        time=fitted.time if fitted.time in train else None,
    )
    biases = BiasBaseline(columns=columns).fit(train)
    methods: dict[str, Any] = {MODEL: model, BIASES: biases, MEAN: MeanBaseline(columns=columns).fit(train)}
    predictions = {name: method.predict(pairs, return_std=True) for name, method in methods.items()}
    chances = _distributions(model, biases, train, pairs, predictions[BIASES][0])
    user = IdIndex.encode(prepare_pairs(pairs, columns).user)[1]
    for subset, rows in subsets.items():
        given, own = truth[rows], predictions[MODEL][0][rows]
        for name, (all_means, all_stds) in predictions.items():
            mean, std = all_means[rows], all_stds[rows]
            scores = {
                "rmse": metrics.rmse(given, mean),
                "mae": metrics.mae(given, mean),
                "log_likelihood": metrics.log_likelihood(given, mean, std),
                "coverage": metrics.interval_coverage(given, mean, std),
            }
            if name != MODEL:
                scores["rmse_gap_se"] = _rmse_gap_error(own - given, mean - given, user[rows])
            if chances:
                scores["log_loss"] = metrics.log_loss(given, chances[name][rows])
            if chances and given.min() < liked <= given.max():
                is_liked = chances[name].columns.to_numpy(dtype=float) >= liked
                liking = chances[name].to_numpy()[rows] @ is_liked
                scores["auc"] = metrics.auc(given, liking, threshold=liked)
            yield subset, name, scores


def _rmse_gap_error(own: Vector, other: Vector, user: NDArray[np.integer]) -> float:
    """The standard error of the difference of two RMSEs. One user's errors are not independent."""
    gaps = other**2 - own**2
    by_user = pd.Series(gaps - gaps.mean()).groupby(user).sum()
    both = np.sqrt(np.mean(own**2)) + np.sqrt(np.mean(other**2))
    return standard_error(by_user) * len(by_user) / len(gaps) / both if both > 0 else 0.0


def _distributions(
    model: FusedRecommender, biases: BiasBaseline, train: pd.DataFrame, pairs: pd.DataFrame, predicted: Vector
) -> dict[str, pd.DataFrame]:
    """Each method's chance of each level, or nothing if the model has no discrete scale."""
    try:
        own = model.predict_distribution(pairs)
    except ValueError:
        return {}
    levels = own.columns.to_numpy(dtype=float)
    ratings = train[model.fitted_.codebook.columns.rating].to_numpy(dtype=float)
    level = np.searchsorted((levels[1:] + levels[:-1]) / 2, ratings)
    counts = np.bincount(level, minlength=len(levels)) + 0.5
    shares = np.tile(counts / counts.sum(), (len(pairs), 1))
    calibrated = _calibrated(biases, train, level, predicted, shares)
    return {MODEL: own} | {
        name: pd.DataFrame(values, columns=own.columns)
        for name, values in ((BIASES, calibrated), (MEAN, shares))
    }


def _calibrated(
    biases: BiasBaseline, train: pd.DataFrame, level: NDArray[np.intp], predicted: Vector, shares: Vector
) -> Vector:
    """Turns the biases' predictions into chances, by a logistic regression on a hold-out of `train`."""
    from sklearn.linear_model import LogisticRegression  # slow to import

    held = np.random.default_rng(0).random(len(train)) < min(
        CALIBRATION_SHARE, MOST_CALIBRATION_ROWS / len(train)
    )
    if held.all() or len(np.unique(level[held])) < 2:
        return shares
    seen = BiasBaseline(**biases.params_, columns=biases.columns).fit(train[~held]).predict(train[held])

    def terms(values: Vector) -> Vector:
        z = np.clip((values - seen.mean()) / (seen.std() + 1e-9 * np.abs(seen).max() or 1), -5, 5)
        return np.column_stack([z, z**2 / 2])

    regression = LogisticRegression(max_iter=1000).fit(terms(seen), level[held])
    chances = np.zeros_like(shares)
    chances[:, regression.classes_] = regression.predict_proba(terms(predicted))
    trust = held.sum() / (held.sum() + 10)  # A level that the hold-out lacks keeps some chance.
    return np.asarray(trust * chances + (1 - trust) * shares)
