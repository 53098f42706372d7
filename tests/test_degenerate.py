"""Odd but legitimate data gives finite, sensible predictions and a positive std."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender

pytestmark = pytest.mark.filterwarnings("error", "ignore:the user columns")

MODELS = {
    "default": {},
    "quick": {"effort": "quick"},
    "g-L1": {"n_factors": 0},
    "g-TLP": {"n_factors": 0, "penalty": "tlp"},
    "s-L1": {"n_factors": 0, "precision": "identity"},
}


def grid(n_users=20, n_items=10):
    rng = np.random.default_rng(0)
    user, item = np.nonzero(rng.random((n_users, n_items)) < 0.8)
    scores = (
        3
        + rng.normal(size=n_users)[user] / 2
        + rng.normal(size=n_items)[item] / 2
        + rng.normal(size=len(user)) / 2
    )
    return pd.DataFrame({"user": user, "item": item, "rating": np.clip(scores.round(), 1, 5)})


def with_rating(change):
    ratings = grid()
    return ratings.assign(rating=change(ratings))


def features(columns, n=20):
    return pd.DataFrame(columns, index=pd.RangeIndex(n, name="user"))


NOISE = np.random.default_rng(1).normal(size=(20, 300))
CASES = {
    "one rating": (grid().head(1), None),
    "two ratings": (grid().head(2).assign(rating=[1, 5]), None),
    "one user": (grid(1, 60), None),
    "one item": (grid(60, 1), None),
    "one rating each": (
        pd.DataFrame({"user": range(60), "item": range(60), "rating": np.arange(60) % 5}),
        None,
    ),
    "constant": (grid().assign(rating=4.0), None),
    "all zero": (grid().assign(rating=0.0), None),
    "binary": (with_rating(lambda r: r["rating"] > 3), None),
    "always 5": (with_rating(lambda r: r["rating"].mask(r["user"] == 0, 5)), None),
    "twin items": (pd.concat([grid(), grid().query("item == 0").assign(item=99)]), None),
    "disconnected": (pd.concat([grid(), grid() + np.array([100, 100, 0])]), None),
    "constant feature": (grid(), features({"a": 7.0})),
    "duplicated feature": (grid(), features({"a": NOISE[:, 0], "b": NOISE[:, 0]})),
    "missing feature": (grid(), features({"a": np.nan, "b": None, "c": NOISE[:, 0]})),
    "more features than ratings": (grid(), features(NOISE)),
    "outlier": (with_rating(lambda r: r["rating"].mask(r.index == 7, 1e9)), None),
    "outlying feature": (grid(), features({"a": np.r_[1e12, NOISE[1:, 0]]})),
}


def assert_sensible(model, ratings):
    pairs = ratings[["user", "item"]].astype(str)
    unseen = pairs.assign(item=pairs["item"].to_numpy()[::-1])
    strangers = pd.DataFrame(
        {"user": ["new", pairs.iloc[0, 0], "new"], "item": [pairs.iloc[0, 1], "new", "new"]}
    )
    mean, std = model.predict(pd.concat([pairs, unseen, strangers]), return_std=True)
    low, high = float(ratings["rating"].min()), float(ratings["rating"].max())
    assert np.all((mean >= low - (high - low) / 2 - 1e-6) & (mean <= high + (high - low) / 2 + 1e-6))
    assert np.all(np.isfinite(std) & (std > 0))
    assert np.isfinite(model.summary_.objective)


@pytest.mark.parametrize("params", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("case", CASES)
def test_degenerate_data(case, params):
    ratings, users = CASES[case]
    stated = {"rating_range": (1, 1e9)} if ratings["rating"].max() == 1e9 else {}
    assert_sensible(FusedRecommender(**params, **stated).fit(ratings, user_features=users), ratings)


@pytest.mark.parametrize("params", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("weight", [0, 1e9, np.inf])
def test_extreme_penalties(params, weight):
    weights = dict.fromkeys(["user_fusion", "item_fusion", "precision_fusion", "sparsity"], weight)
    model = FusedRecommender(**params, **weights).fit(grid(), user_features=features({"a": NOISE[:, 0]}))
    assert_sensible(model, grid())
    assert model.user_groups().nunique() == (20 if weight == 0 else 1)


@pytest.mark.parametrize("params", MODELS.values(), ids=MODELS)
def test_a_user_who_always_gives_five_is_expected_to_again(params):
    ratings = CASES["always 5"][0]
    assert FusedRecommender(**params).fit(ratings).predict([(0, "new")])[0] > 4


@pytest.mark.parametrize("params", MODELS.values(), ids=MODELS)
def test_a_category_first_seen_at_prediction_counts_as_missing(params):
    model = FusedRecommender(**params).fit(grid(), user_features=features({"town": ["a", "b"] * 10}))
    new = pd.DataFrame({"user": ["x", "y"], "town": ["atlantis", None]})
    mean = model.predict(new.assign(item=0), user_features=new)
    assert mean[0] == pytest.approx(mean[1], abs=0.1)
