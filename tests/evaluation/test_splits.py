from functools import partial

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec import model_selection as ms
from fuserec.datasets import make_films
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_val_score


@pytest.fixture
def ratings():
    rng = np.random.default_rng(0)
    user, item = np.nonzero(rng.random((60, 40)) < np.linspace(0.03, 0.5, 60)[:, None])
    return pd.DataFrame({"userId": user, "item": item}).assign(
        rating=rng.normal(size=len(user)), timestamp=rng.integers(200, size=len(user))
    )


def co_rated(frame, shape):
    rated = np.zeros(shape, dtype=np.float32)
    rated[frame.iloc[:, 0], frame.iloc[:, 1]] = 1
    return rated.T @ rated > 0


@pytest.mark.parametrize(
    "split",
    [
        ms.split_per_user,
        ms.split_by_time,
        partial(ms.split_by_time, per_user=True),
        ms.split_cold_start,
        partial(ms.split_cold_start, side="item"),
        ms.split_repaired,
    ],
)
def test_splits_partition_the_rows_in_any_order(ratings, split):
    parts = split(ratings)
    assert pd.concat(parts).sort_index().equals(ratings)
    shuffled = split(ratings.sample(frac=1, random_state=1).astype({"userId": str}))
    assert [sorted(part.index) for part in shuffled] == [list(part.index) for part in parts]


def test_per_user_shares_and_repeats(ratings):
    train, test = ms.split_per_user(ratings, 0.3)
    counts = ratings.userId.value_counts()
    assert (test.userId.value_counts().sub(0.3 * counts, fill_value=0).abs() < 1).all()
    assert set(train.userId) == set(ratings.userId)
    assert not ms.split_per_user(ratings, 0.3, random_state=1)[1].equals(test)
    train, test = ms.split_per_user(pd.concat([ratings, ratings]))
    assert train.merge(test, on=["userId", "item"]).empty


def test_time_and_cold_start(ratings):
    train, test = ms.split_by_time(ratings)
    assert train.timestamp.max() < test.timestamp.min()
    assert len(test) / len(ratings) == pytest.approx(0.2, abs=0.01)
    train, test = (part.groupby("userId").timestamp for part in ms.split_by_time(ratings, per_user=True))
    assert (test.min() - train.max()).dropna().min() > 0
    train, test = ms.split_cold_start(ratings, 0.25, side="item")
    assert (train.item.nunique(), test.item.nunique()) == (30, 10)
    with pytest.raises(ValueError, match="holds out none"):
        ms.split_by_time(ratings.assign(timestamp=1))


@pytest.mark.parametrize("seed", range(5))
def test_repair_puts_every_pair_in_train(ratings, seed):
    train, tune, test = ms.split_repaired(ratings, random_state=seed)
    assert (co_rated(train, (60, 40)) == co_rated(ratings, (60, 40))).all()
    assert set(train.userId) == set(ratings.userId)
    assert min(len(tune), len(test)) > 0.1 * len(ratings)


def test_repair_of_movielens(data_folder):
    ratings = pd.read_csv(data_folder / "ml-100k/ratings.csv")
    train, _, test = ms.split_repaired(ratings)
    assert (co_rated(train, (944, 1683)) == co_rated(ratings, (944, 1683))).all()
    assert len(test) > 0.05 * len(ratings)


def test_folds_are_even_within_each_user(ratings):
    fold = np.full(len(ratings), -1)
    for k, (train, test) in enumerate(ms.UserKFold(4).split(ratings)):
        assert sorted([*train, *test]) == list(range(len(ratings)))
        fold[test] = k
    counts = pd.crosstab(ratings.userId, fold)
    assert list(counts.columns) == [0, 1, 2, 3]
    assert (counts.max(axis=1) - counts.min(axis=1)).max() == 1


class Mean(BaseEstimator):
    def fit(self, ratings, *, item_features):
        self.mean_ = ratings.rating.mean() + item_features
        return self

    def predict(self, pairs, return_std=False):
        assert "rating" not in pairs
        return np.full(len(pairs), self.mean_), np.ones(len(pairs))


def test_cross_validate_equals_scikit_learn(ratings):
    pairs = ratings[["userId", "item"]].to_numpy()
    expected = -cross_val_score(
        DummyRegressor(), pairs, ratings.rating, cv=ms.UserKFold(3), scoring="neg_root_mean_squared_error"
    )
    for cv in (3, ms.UserKFold(3), list(ms.UserKFold(3).split(ratings))):
        scores = ms.cross_validate(Mean(), ratings, item_features=0, cv=cv)
        np.testing.assert_allclose(scores.rmse, expected)
    assert scores.n_test.sum() == len(ratings)
    assert scores.coverage.mean() == pytest.approx(0.9, abs=0.04)


def test_cross_validate_does_not_evaluate_annotations(ratings):
    class Typed(Mean):
        def predict(self, pairs: NeverImported, return_std=False):  # noqa: F821
            return super().predict(pairs)

    assert ms.cross_validate(Typed(), ratings, item_features=0).coverage.notna().all()


def test_grid_search_ranks_the_means_of_cross_validate():
    films, users, items = make_films(60)
    data = {"ratings": films, "user_features": users, "item_features": items, "cv": 2}
    model = FusedRecommender(effort="quick", time_col="timestamp")
    table = ms.grid_search(model, {"n_factors": [0, 3], "rating_range": [None, (1, 5)]}, **data)
    assert table.rmse.is_monotonic_increasing
    assert table.rating_range.tolist().count((1, 5)) == 2
    for row in table.itertuples():
        scores = ms.cross_validate(clone(model).set_params(**row.params), **data)
        assert (row.rmse, row.rmse_se) == pytest.approx((scores.rmse.mean(), scores.rmse.sem()))
    by_likelihood = ms.grid_search(model, {"n_factors": [0, 3]}, **data, rank_by="log_likelihood")
    assert by_likelihood.log_likelihood.is_monotonic_decreasing


def test_cross_validate_equals_fitting_by_hand(ratings):
    model = FusedRecommender(effort="quick")
    scores = ms.cross_validate(model, ratings, cv=2)
    for fold, (train, test) in enumerate(ms.UserKFold(2).split(ratings)):
        errors = clone(model).fit(ratings.iloc[train]).predict(ratings.iloc[test]) - ratings.rating.iloc[test]
        assert scores.mae[fold] == pytest.approx(errors.abs().mean())


@pytest.mark.parametrize(
    ("grid", "more", "message"),
    [
        ({"n_factor": [1]}, {}, "n_factor"),
        ([], {}, "no candidates"),
        ({"n_factors": [1]}, {"cv": []}, "no folds"),
        ({"n_factors": [1]}, {"rank_by": "recall"}, "rank_by"),
        ({"rating_col": ["rating", "timestamp"]}, {}, "rating_col"),
    ],
)
def test_bad_searches_are_refused(ratings, grid, more, message):
    with pytest.raises(ValueError, match=message):
        ms.grid_search(FusedRecommender(), grid, ratings, **more)
