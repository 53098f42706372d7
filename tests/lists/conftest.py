"""One small data set with everything in it, and a model of it per configuration."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender

N_USERS, N_ITEMS = 120, 230
LOOSE = {"user_fusion": 0.004, "item_fusion": 0.004, "sparsity": 0.01, "precision_fusion": 0.01, "tol": 0.01}
CONFIGURATIONS = {
    "default": {},
    "quick": {"effort": "quick"},
    "thesis": {"n_factors": 0, **LOOSE},
    "as given": {"n_factors": 0, "standardize": False, "precision": "identity", "tol": 0.01},
    "both stages": {"n_factors": 3, **LOOSE},
    "time": {"time_col": "when"},
    "context": {"context_cols": ["place"]},
    "thesis with all": {"n_factors": 0, "time_col": "when", "context_cols": ["place"], **LOOSE},
    "no features": {},
}


@dataclass
class Case:
    model: FusedRecommender  # it does not clip
    ratings: pd.DataFrame
    users: pd.DataFrame
    items: pd.DataFrame
    occasion: dict  # as recommend and explain take it
    occasion_columns: dict  # as predict does

    def predict(self, pairs, **additions):
        table = pairs[["user", "item"]].assign(**self.occasion_columns)
        return self.model.predict(table, return_std=True, **additions)


def make_tables(repeats):
    rng = np.random.default_rng(0)
    users = pd.DataFrame({"user": np.arange(N_USERS), "age": rng.integers(18, 70, N_USERS)})
    items = pd.DataFrame(
        {"item": [f"i{k:03}" for k in range(N_ITEMS)], "genre": rng.choice([*"abc"], N_ITEMS)}
    )
    items["title"] = "Film " + items.item
    weights = np.r_[1 / np.arange(5, N_ITEMS), np.zeros(5)]  # the last five have features only
    user = np.repeat(users.user, 30).to_numpy()
    item = np.concatenate([rng.choice(N_ITEMS, 30, repeats, weights / weights.sum()) for _ in range(N_USERS)])
    taste = (rng.normal(size=(N_USERS, 2))[user] * rng.normal(size=(N_ITEMS, 2))[item]).sum(axis=1)
    session, place = rng.integers(0, 3, len(user)), rng.choice(["home", "out"], len(user))
    value = 3.3 + 0.6 * taste + 0.5 * rng.normal(size=(N_USERS, 3))[user, session] + 0.4 * (place == "out")
    value += rng.normal(size=N_USERS)[user] * 0.5 * (items.genre == "a").to_numpy()[item]
    rating = np.clip(np.round(value + rng.normal(0, 0.5, len(user))), 1, 5)
    columns = {"rating": rating, "when": 1e5 * session + rng.random(len(user)), "place": place}
    return pd.DataFrame({"user": user, "item": items.item.to_numpy()[item], **columns}), users, items


@functools.cache
def make_case(name):
    params = CONFIGURATIONS[name]
    ratings, users, items = make_tables(repeats="context_cols" in params)
    features = {} if name == "no features" else {"user_features": users, "item_features": items}
    model = FusedRecommender(rating_range=None, **params).fit(ratings, **features)
    occasion, columns = {}, {}
    if "time_col" in params:
        occasion["at"] = columns["when"] = 1e5
    if "context_cols" in params:
        occasion["context"], columns["place"] = {"place": "out"}, "out"
    known_items = items if features else items[items.item.isin(ratings.item)]
    return Case(model, ratings, users, known_items, occasion, columns)


@pytest.fixture(params=CONFIGURATIONS)
def case(request):
    return make_case(request.param)


@pytest.fixture
def case_of():
    return make_case
