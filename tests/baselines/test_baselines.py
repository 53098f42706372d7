"""One contract for all baselines, and each against a dense formula or planted truth."""

import pickle

import numpy as np
import pandas as pd
import pytest
from fuserec.baselines import RLFM, RSVD, BiasBaseline, LinearModel, MeanBaseline, SoftImpute
from fuserec.datasets import make_planted
from fuserec.metrics import rmse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, Ridge

ALL = [MeanBaseline(), BiasBaseline(), LinearModel(), SoftImpute(), RSVD(2), RLFM(2)]
each = pytest.mark.parametrize("model", ALL, ids=lambda model: type(model).__name__)
DATA = make_planted(n_users=30, n_items=20, observed=0.5)
RATINGS, FEATURES = DATA.ratings, {"user_features": DATA.users, "item_features": DATA.items}


@each
def test_units_and_the_order_of_rows_do_not_matter(model):
    plain = clone(model).fit(RATINGS, **FEATURES)
    scaled = RATINGS.assign(rating=1024 * RATINGS["rating"]).sample(frac=1, random_state=0)
    again = pickle.loads(pickle.dumps(clone(model).fit(scaled, **FEATURES)))
    assert again.predict(RATINGS) / 1024 == pytest.approx(plain.predict(RATINGS))


@each
@pytest.mark.parametrize("ratings", [[4.0], [3.0] * 40, [1.0, 5.0] * 20])
def test_degenerate_ratings_and_unknown_ids_give_sensible_predictions(model, ratings):
    rows = np.arange(len(ratings))
    table = pd.DataFrame({"user": rows % 5, "item": rows // 5, "rating": ratings})
    mean, std = (
        clone(model).fit(table).predict([(0, 0), ("new", 0), (0, "new"), ("new", "new")], return_std=True)
    )
    assert np.all((mean >= min(ratings)) & (mean <= max(ratings)) & (std > 0))


def test_a_failed_fit_changes_nothing():
    model = RSVD(1, 0.1)
    with pytest.raises(NotFittedError):
        model.predict(RATINGS)
    before = model.fit(RATINGS).predict(RATINGS)
    for bad in ({"penalty": -1}, {"penalty": []}, {"penalty": 1, "n_factors": 1.5}):
        with pytest.raises(ValueError, match=list(bad)[-1]):
            model.set_params(**bad).fit(RATINGS.head(9))
    assert np.array_equal(model.predict(RATINGS), before)


def test_tuning_keeps_the_best_candidate_on_the_validation_rows():
    train, tune = RATINGS.iloc[::2], RATINGS.iloc[1::2]
    errors = {k: rmse(tune["rating"], BiasBaseline(k).fit(train).predict(tune)) for k in (0.1, 3, 300)}
    model = BiasBaseline(list(errors)).fit(train, validation=tune)
    assert model.params_ == {"shrinkage": min(errors, key=errors.get)}
    assert model.search_["rmse"].min() == pytest.approx(min(errors.values()), rel=1e-4)


def test_the_simple_baselines_are_regressions():
    rating = RATINGS["rating"]
    assert MeanBaseline().fit(RATINGS).predict(RATINGS) == pytest.approx(rating.mean())
    ids = pd.get_dummies(RATINGS[["user", "item"]].astype(str))
    ridge = rating.mean() + Ridge(3, fit_intercept=False).fit(ids, rating - rating.mean()).predict(ids)
    assert BiasBaseline(3).fit(RATINGS).predict(RATINGS) == pytest.approx(ridge, abs=1e-3)
    features = RATINGS.merge(DATA.users).merge(DATA.items).filter(regex="^[xy]")
    linear = LinearRegression().fit(features, rating).predict(features)
    assert LinearModel().fit(RATINGS, **FEATURES).predict(RATINGS) == pytest.approx(linear)


def every_pair(shape):
    return np.argwhere(np.ones(shape))


@pytest.mark.parametrize("penalty", [0.5, 3.0])
def test_soft_impute_matches_the_dense_iteration(penalty):
    matrix = RATINGS.pivot(index="user", columns="item", values="rating").to_numpy()
    mean, threshold = np.nanmean(matrix), penalty * np.nanstd(matrix)
    z = np.zeros_like(matrix)
    for _ in range(2000):
        u, singular, vt = np.linalg.svd(np.where(np.isnan(matrix), z, matrix - mean), full_matrices=False)
        z = u * np.maximum(singular - threshold, 0) @ vt
    model = SoftImpute(penalty, tol=1e-10, clip=False).fit(RATINGS)
    assert model.predict(every_pair(matrix.shape)) == pytest.approx(mean + z.ravel(), abs=1e-5)


def test_rsvd_of_a_full_matrix_shrinks_its_singular_values():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 20)) + 0.1 * rng.normal(size=(30, 20))
    model = RSVD(2, 0.1, clip=False).fit(matrix)
    level = matrix.mean() if model.params_["centred"] else 0
    u, singular, vt = np.linalg.svd(matrix - level)
    shrunk = u[:, :2] * (singular[:2] - 0.1 * matrix.std() * np.sqrt(matrix.size)) @ vt[:2]
    assert model.predict(every_pair(matrix.shape)) == pytest.approx(level + shrunk.ravel(), abs=1e-3)


def test_rlfm_predicts_new_users_from_their_features():
    rng = np.random.default_rng(0)
    x, factors = rng.normal(size=(200, 2)), rng.normal(size=(40, 2))
    truth = x[:, :1] + x @ factors.T
    seen = np.where(rng.random(truth.shape) < 0.3, truth + 0.3 * rng.normal(size=truth.shape), np.nan)
    seen[:20] = np.nan
    model = RLFM(3, clip=False).fit(seen, user_features=x)
    assert rmse(truth[:20], model.predict(every_pair((20, 40)))) < 0.1 * truth.std()
