"""The estimator's contract: parameters, the search, input types and scikit-learn's conventions."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from fuserec import FusedRecommender
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score


@pytest.fixture(scope="module")
def matrix():
    rng = np.random.default_rng(0)
    scores = 3 + rng.normal(size=(50, 2)) @ rng.normal(size=(2, 30)) / 2 + rng.normal(size=30) / 2
    return np.where(
        rng.random((50, 30)) < 0.6, np.clip(np.round(scores + rng.normal(size=(50, 30)) / 3), 1, 5), np.nan
    )


@pytest.fixture(scope="module")
def ratings(matrix):
    user, item = np.nonzero(~np.isnan(matrix))
    return pd.DataFrame({"user": user, "item": item, "rating": matrix[user, item]})


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"n_factors": -1}, "n_factors"),
        ({"n_factors": 1.5}, "n_factors"),
        ({"n_factors": 10**6}, "limit of 256"),
        ({"precision": "sparse"}, "precision must be one of"),
        ({"penalty": "l2"}, "penalty"),
        ({"user_fusion": -1}, "user_fusion"),
        ({"item_fusion": np.nan}, "item_fusion"),
        ({"sparsity": []}, "sparsity is an empty list"),
        ({"precision_fusion": [1, "x"]}, "precision_fusion"),
        ({"tau": 0}, "tau must be positive"),
        ({"precision_prior": -1}, "precision_prior"),
        ({"solver": "admm", "n_factors": 0, "precision_prior": 10}, "precision_prior=0"),
        ({"max_pairs": -1}, "max_pairs"),
        ({"criterion": "mae"}, "criterion"),
        ({"effort": "hard"}, "effort"),
        ({"standardize": "no"}, "standardize"),
        ({"rating_range": (5, 1)}, "rating_range"),
        ({"tol": -1}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"random_state": -1}, "random_state"),
        ({"rating_col": "stars"}, "'stars' is not among"),
        ({"n_factors": 0, "precision": pd.DataFrame(np.eye(5))}, "the item 5"),
        ({"n_factors": 0, "precision": pd.DataFrame(-np.eye(30))}, "positive definite"),
    ],
)
def test_impossible_parameters_are_named(ratings, params, cause):
    with pytest.raises(ValueError, match=cause):
        FusedRecommender(**params).fit(ratings)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda r: r.head(0), "empty"),
        (lambda r: r.assign(rating=np.nan), "no row has a rating"),
        (lambda r: r.assign(rating=r["rating"].mask(r.index == 3, np.inf)), "inf"),
        (lambda r: r.assign(rating=r["rating"] * 1e200), "1e100"),
    ],
)
def test_bad_ratings_are_named_and_the_old_model_stays(ratings, spoil, cause):
    model = FusedRecommender(effort="quick").fit(ratings)
    before = model.predict(ratings)
    with pytest.raises(ValueError, match=cause):
        model.fit(spoil(ratings))
    np.testing.assert_array_equal(model.predict(ratings), before)


def test_an_unfitted_estimator_says_so(ratings):
    with pytest.raises(NotFittedError):
        FusedRecommender().predict(ratings)
    assert not hasattr(FusedRecommender(), "summary_")


def test_lists_are_searched_in_full_and_the_best_is_kept(ratings):
    grid = {"user_fusion": [0.01, 0.1, 1], "item_fusion": [0.01, 0.3]}
    model = FusedRecommender(n_factors=0, precision="identity", **grid).fit(ratings)
    search = model.search_
    assert len(search.drop_duplicates(list(grid))) == len(search) == 6
    best = search.loc[search["score"].idxmin()]
    assert best["chosen"] and search["chosen"].sum() == 1
    assert {name: model.params_[name] for name in grid} == best[list(grid)].to_dict()


def test_a_validation_table_scores_the_search_but_is_not_fitted(ratings):
    train, held = ratings[ratings.index % 5 > 0], ratings[ratings.index % 5 == 0]
    model = FusedRecommender(n_factors=0).fit(train, validation=held)
    error = np.sqrt(np.mean((model.predict(held) - held["rating"]) ** 2))
    assert model.search_.query("chosen")["rmse"].item() == pytest.approx(error, rel=2e-3)
    pd.testing.assert_frame_equal(model.training_ratings(), train.reset_index(drop=True))


def test_the_chosen_parameters_give_the_same_model_again(ratings):
    tuned = FusedRecommender(n_factors=0, rating_range=None).fit(ratings)
    again = FusedRecommender(**tuned.params_, rating_range=None).fit(ratings)
    assert again.search_.empty
    assert again.summary_.objective == pytest.approx(tuned.summary_.objective, rel=1e-5)
    np.testing.assert_allclose(again.predict(ratings), tuned.predict(ratings), atol=0.01)


def test_the_progress_bar_goes_to_standard_error_and_only_on_request(ratings, capsys):
    FusedRecommender().fit(ratings)
    assert capsys.readouterr() == ("", "")
    FusedRecommender(verbose=True).fit(ratings)
    out, err = capsys.readouterr()
    assert out == "" and "fitting" in err


def test_every_kind_of_input_gives_the_same_model(matrix, ratings):
    original = ratings.copy()
    expected = FusedRecommender().fit(ratings).predict(ratings)
    as_text = ratings.astype({"user": str, "item": str}).rename(columns={"user": "UserId", "item": "movieId"})
    sparse = sp.csr_array(np.nan_to_num(matrix))
    for table in (pl.from_pandas(ratings), pa.Table.from_pandas(ratings), sparse, matrix, as_text):
        np.testing.assert_array_equal(FusedRecommender().fit(table).predict(ratings), expected)
    pairs = ratings[["user", "item"]].to_numpy()
    np.testing.assert_array_equal(FusedRecommender().fit(pairs, ratings["rating"]).predict(pairs), expected)
    pd.testing.assert_frame_equal(ratings, original)


def test_skipped_and_merged_rows_are_counted(ratings):
    untidy = pd.concat([ratings, ratings.head(3), ratings.head(2).assign(rating=np.nan)])
    summary = FusedRecommender(effort="quick").fit(untidy).summary_
    assert (summary.n_ratings, summary.n_merged, summary.n_skipped) == (len(ratings), 3, 2)


def test_only_a_discrete_scale_is_clipped(ratings):
    far = {"user_features": pd.DataFrame({"user": ["new"], "x": [1e3]})}
    users = ratings.groupby("user")["rating"].mean().to_frame("x")
    jittered = ratings.assign(
        rating=ratings["rating"] + np.random.default_rng(0).normal(size=len(ratings)) / 100
    )

    def extreme(table, **params):
        model = FusedRecommender(n_factors=0, **params).fit(table, user_features=users)
        return model.predict([("new", 0)], **far)[0]

    assert (extreme(ratings), extreme(ratings, rating_range=(0, 7))) == (5, 7)
    assert min(extreme(jittered), extreme(ratings, rating_range=None)) > 100


def test_scikit_learn_can_clone_pickle_and_search_it(ratings):
    model = FusedRecommender(2, effort="quick", user_fusion=[1.0]).fit(ratings)
    assert clone(model).get_params() == model.get_params()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(ratings), model.predict(ratings))

    folds = KFold(3, shuffle=True, random_state=0)
    pairs, y = ratings[["user", "item"]], ratings["rating"]
    scores = cross_val_score(model, pairs, y, cv=folds)
    assert scores.min() > 0.5
    np.testing.assert_array_equal(cross_val_score(model, ratings, cv=folds), scores)
    search = GridSearchCV(model, {"n_factors": [0, 2]}, cv=folds, scoring="neg_root_mean_squared_error")
    assert search.fit(pairs, y).best_params_ == {"n_factors": 2}
