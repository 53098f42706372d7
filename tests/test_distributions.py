"""The chance of each rating, intervals, and the metrics that score them."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender, metrics
from numpy.testing import assert_allclose
from planted_factors import coverage, low_rank, split
from scipy.stats import norm
from sklearn.metrics import brier_score_loss, log_loss

EDGES = np.array([-np.inf, -1.5, -0.5, 0.5, 1.5, np.inf])


def stars(**shape):
    ratings = low_rank(noise=0.6, **shape)
    return ratings.assign(rating=np.digitize(ratings["rating"], EDGES) * 1.0)


@pytest.mark.parametrize("params", [{}, {"effort": "quick"}, {"n_factors": 0, "precision": "identity"}])
def test_chances_add_up_to_one_and_have_the_mean_of_predict(params):
    train, test = split(stars())
    model = FusedRecommender(**params).fit(train)
    pairs = pd.concat([test, test.head(5).assign(user="new"), test.head(5).assign(item="new")])
    history = train.head(20).assign(user="new")
    chances = model.predict_distribution(pairs, history=history)
    assert chances.columns.tolist() == [1, 2, 3, 4, 5]
    assert_allclose(chances.sum(axis=1), 1)
    assert_allclose(chances @ chances.columns, model.predict(pairs, history=history), atol=1e-9)
    assert params.get("n_factors") == 0 or (chances > 0).all(axis=None)


def test_the_log_loss_is_near_that_of_the_true_chances():
    train, test = split(stars(n_ratings=30_000))
    truth = np.diff(norm.cdf(EDGES, test[["truth"]], 0.6))
    best = metrics.log_loss(test["rating"], pd.DataFrame(truth, columns=range(1, 6)))
    found = metrics.log_loss(test["rating"], FusedRecommender().fit(train).predict_distribution(test))
    assert best < found < best + 0.07


def test_it_learns_who_uses_only_the_ends_and_the_middle_of_the_scale():
    ratings = stars()
    blunt = ratings["user"] % 2 == 0
    ratings["rating"] = ratings["rating"].mask(blunt, 3 + 2 * np.sign(ratings["rating"] - 3))
    train, test = split(ratings)
    new = train["user"] < 20
    chances = FusedRecommender().fit(train[~new]).predict_distribution(test, history=train[new])
    between = (chances[2] + chances[4]).groupby([test["user"].to_numpy() < 20, blunt[test.index].to_numpy()])
    assert (between.mean()[:, True] < 0.1).all() and (between.mean()[:, False] > 0.3).all()


@pytest.mark.parametrize("threshold", [0, 2])
@pytest.mark.parametrize("params", [{}, {"n_factors": 0, "precision": "identity"}])
def test_yes_or_no_gives_a_calibrated_probability(threshold, params):
    ratings = low_rank(n_ratings=30_000, noise=0.5)
    level = np.random.default_rng(0).normal(size=200)[ratings["item"]]
    train, test = split(ratings.assign(rating=1.0 * (ratings["rating"] + level > threshold)))
    chance = FusedRecommender(**params).fit(train).predict(test)
    assert chance.min() > 0 and chance.max() < 1
    bands = test.assign(chance=chance).groupby(pd.qcut(chance, 5, duplicates="drop"), observed=True)
    assert_allclose(bands["chance"].mean(), bands["rating"].mean(), atol=0.05)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_intervals_hold_their_share_of_continuous_ratings(level):
    train, test = split(low_rank(n_ratings=30_000))
    low, high = FusedRecommender().fit(train).predict_interval(test, level)
    assert test["rating"].between(low, high).mean() == pytest.approx(level, abs=0.025)


def test_intervals_stay_within_the_scale_and_lose_no_rating_by_it():
    train, test = split(stars())
    model = FusedRecommender().fit(train)
    low, high = model.predict_interval(test)
    assert (low.min(), high.max()) == (1, 5)
    inside = test["rating"].between(low, high).mean()
    assert inside == pytest.approx(coverage(test["rating"], *model.predict(test, return_std=True)), abs=1e-3)


def test_a_forecast_far_from_a_users_one_session_is_less_sure():
    rng = np.random.default_rng(0)
    ratings = low_rank(n_ratings=24_000, rank=1, noise=0.5).assign(
        session=lambda t: rng.integers(4, size=len(t))
    )
    ratings["rating"] += 0.5 * rng.normal(size=(300, 4))[ratings["user"], ratings["session"]]
    ratings["when"] = 1000 * ratings["session"] + rng.random(len(ratings))
    brief = ratings["user"] < 150  # The fit sees only their first session.
    later = brief & (ratings["session"] > 0)
    model = FusedRecommender(time_col="when").fit(ratings[~later])
    assert 0.86 < coverage(ratings["rating"][later], *model.predict(ratings[later], return_std=True)) < 0.94


def test_bad_requests_name_the_cause():
    ratings = low_rank(30, 20, 300)
    model = FusedRecommender().fit(ratings)
    with pytest.raises(ValueError, match="predict_interval"):
        model.predict_distribution(ratings)
    for level in (0, 1, 90, "0.9", np.nan):
        with pytest.raises(ValueError, match="level"):
            model.predict_interval(ratings, level)


def test_metrics_of_chances_agree_with_scikit_learn_and_with_counting():
    rng = np.random.default_rng(0)
    chances, given = (
        pd.DataFrame(rng.dirichlet([1, 1, 1], 50), columns=[0.5, 1, 2]),
        rng.choice([0.5, 1, 2], 50),
    )
    assert metrics.log_loss(given, chances) == pytest.approx(log_loss(given.astype(str), chances))
    yes, chance = rng.integers(2, size=50), rng.random(50).round(1) * 0.9 + 0.05
    assert metrics.log_loss(yes, chance) == pytest.approx(log_loss(yes, chance))
    assert metrics.brier_score(yes, chance) == pytest.approx(brier_score_loss(yes, chance))
    wins = np.sign(np.subtract.outer(chance[yes == 1], chance[yes == 0])) / 2 + 0.5
    assert (
        metrics.auc(yes, chance)
        == metrics.auc(3 + 2 * yes, chance, threshold=4)
        == pytest.approx(wins.mean())
    )
    assert metrics.brier_score([7], pd.DataFrame({1: [1.0], 2: [0.0]})) == 1
    for call in (
        lambda: metrics.auc(given, chance),
        lambda: metrics.log_loss(given, chance),
        lambda: metrics.log_loss(given, 2 * chances),
    ):
        with pytest.raises(ValueError):
            call()


@pytest.mark.parametrize("n_rare_levels", [1, 3])
def test_rare_ratings_do_not_blow_up_the_std(n_rare_levels):
    rng = np.random.default_rng(0)
    user, item = np.divmod(rng.permutation(300 * 100), 100)
    rows = pd.DataFrame({"user": user, "item": item, "rating": 0.0})
    rows.loc[:17, "rating"] = 1 + np.arange(18) % n_rare_levels
    mean, std = FusedRecommender().fit(rows[:8000]).predict(rows, return_std=True)
    assert np.sqrt(np.mean(std**2)) < 3 * rows["rating"][:8000].std() and std.max() <= n_rare_levels
    if n_rare_levels == 1:
        np.testing.assert_allclose(std, np.sqrt(mean * (1 - mean)))
