"""The time stage, against the dense formulas of a Gaussian process."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from planted_factors import coverage, low_rank, rmse, split

WHITE = 0.5  # The standard deviation of the noise.


def covariance(a, b):
    gap = np.abs(np.subtract.outer(np.asarray(a), np.asarray(b)))
    return 0.15 * np.exp(-gap / 10) + 0.1 * np.exp(-gap / 300)


@pytest.fixture(scope="module")
def moody():
    """Users rate in bursts, with ties. Only their moods, and no tastes, move the ratings."""
    rng = np.random.default_rng(0)
    ratings = low_rank(200, 300, 20_000, rank=0, noise=WHITE).assign(time=0.0)
    for rows in ratings.groupby("user").indices.values():
        time = rng.permutation(np.cumsum(rng.choice([0, 2, 20, 2000], len(rows), p=[0.2, 0.4, 0.25, 0.15])))
        factor = np.linalg.cholesky(covariance(time, time) + 1e-9 * np.eye(len(rows)))
        ratings.loc[rows, "time"] = time
        ratings.loc[rows, "rating"] += factor @ rng.normal(size=len(rows))
    return split(ratings)


def kriging(train, test):
    """The best possible mean and standard deviation."""
    best = pd.DataFrame(0.0, test.index, ["mean", "std"])
    for user, wanted in test.groupby("user"):
        seen = train[train["user"] == user]
        cross = covariance(seen["time"], wanted["time"])
        weights = np.linalg.solve(
            covariance(seen["time"], seen["time"]) + WHITE**2 * np.eye(len(seen)), cross
        )
        variance = covariance(0, 0) + WHITE**2 - (weights * cross).sum(0)
        best.loc[wanted.index] = np.c_[seen["rating"] @ weights, np.sqrt(variance)]
    return best


@pytest.mark.parametrize("n_factors", ["auto", 0])
def test_comes_close_to_kriging_with_the_true_covariance(moody, n_factors):
    train, test = moody
    best = kriging(train, test)
    model = FusedRecommender(n_factors, time_col="time", precision="diagonal").fit(train)
    mean, std = model.predict(test, return_std=True)
    best_error = rmse(best["mean"], test["rating"])
    assert rmse(model.predict(test, conditional=False), test["rating"]) > 1.12 * best_error
    assert rmse(mean, test["rating"]) < 1.02 * best_error
    assert np.corrcoef(std, best["std"])[0, 1] > 0.6
    assert 0.88 < coverage(test["rating"], mean, std) < 0.92


def test_the_unit_and_the_origin_of_time_do_not_matter(moody):
    def predictions(factor, shift):
        train, test = (part.assign(time=factor * part["time"] + shift) for part in moody)
        return FusedRecommender(time_col="time", effort="quick").fit(train).predict(test)

    np.testing.assert_allclose(predictions(1e-3, 50), predictions(1, 0), atol=1e-5)


@pytest.mark.parametrize("time", [np.nan, 1e12])
def test_a_missing_or_distant_time_adds_nothing(moody, time):
    train, test = moody
    model = FusedRecommender(time_col="time", effort="quick").fit(train)
    np.testing.assert_allclose(model.predict(test.assign(time=time)), model.predict(test, conditional=False))


def test_ratings_without_a_time_are_left_out(moody):
    train, test = moody
    train = train.assign(time=train["time"].where(train["user"] >= 100))
    model = FusedRecommender(time_col="time", effort="quick").fit(train)
    effect = model.predict(test) - model.predict(test, conditional=False)
    assert np.all(effect[test["user"] < 100] == 0)
    assert effect[test["user"] >= 100].std() > 0.2


@pytest.mark.parametrize("n_times", [1, 5, 10**6])
def test_times_that_mean_nothing_have_no_effect(n_times):
    ratings = low_rank()
    train, test = split(ratings.assign(time=np.random.default_rng(0).integers(n_times, size=len(ratings))))
    model = FusedRecommender(time_col="time", effort="quick").fit(train)
    np.testing.assert_allclose(model.predict(test), model.predict(test, conditional=False))
