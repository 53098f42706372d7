"""The factor stage on planted structure and on degenerate data."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from planted_factors import coverage, low_rank, rmse, split


def with_features(seed=0):
    """Ratings that depend on one feature of each side, and the two tables of features."""
    rng = np.random.default_rng(seed)
    ratings = low_rank(rank=2, seed=seed)
    users = pd.DataFrame({"user": range(300), "age": rng.normal(size=300)})
    items = pd.DataFrame({"item": range(200), "year": rng.normal(size=200)})
    age, year = users["age"].to_numpy()[ratings["user"]], items["year"].to_numpy()[ratings["item"]]
    ratings["by_features"] = age + 0.7 * year + 0.7 * age * year
    ratings["rating"] = 0.4 * ratings["rating"] + ratings["by_features"]
    return ratings, users, items


@pytest.mark.parametrize(("rank", "noise"), [(1, 0.3), (3, 0.3), (5, 0.05), (8, 0.2)])
def test_comes_close_to_the_error_of_an_oracle_that_knows_the_rank(rank, noise):
    train, test = split(low_rank(n_ratings=25_000, rank=rank, noise=noise))
    mean, std = FusedRecommender().fit(train).predict(test, return_std=True)
    parameters = rank * (300 + 200)
    least_squares_error = noise * np.sqrt(parameters / (len(train) - parameters))
    assert rmse(mean, test["truth"]) < 1.35 * least_squares_error
    assert 0.87 < coverage(test["rating"], mean, std) < 0.93


def test_finds_nothing_in_pure_noise():
    train, test = split(low_rank(rank=0, noise=1))
    mean, std = FusedRecommender().fit(train).predict(test, return_std=True)
    assert rmse(mean, 0) < 0.12
    assert std.mean() == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("rank", [1, 14, 15, 31, 62, 70])
def test_every_width_of_the_kernels_fits(rank):
    train, test = split(low_rank(100, 80, 6000, rank=1))
    model = FusedRecommender(rank).fit(train)
    assert model.params_["n_factors"] == rank
    assert rmse(model.predict(test), test["truth"]) < 0.12


def test_std_follows_each_users_noise():
    ratings = low_rank(n_ratings=30_000, noise=0)
    ratings["noise"] = np.where(ratings["user"] % 2, 0.8, 0.3)
    ratings["rating"] += ratings["noise"] * np.random.default_rng(1).normal(size=len(ratings))
    train, test = split(ratings)
    _, std = FusedRecommender().fit(train).predict(test, return_std=True)
    assert std[test["noise"] == 0.8].mean() > 1.3 * std[test["noise"] == 0.3].mean()


def test_std_narrows_at_the_ends_of_a_bounded_scale():
    ratings = low_rank(noise=0.4)
    ratings["rating"] = np.clip(np.round(3 + 1.5 * ratings["rating"]), 1, 5)
    train, test = split(ratings)
    mean, std = FusedRecommender().fit(train).predict(test, return_std=True)
    assert std[np.abs(mean - 3) > 1.8].mean() < 0.8 * std[np.abs(mean - 3) < 0.5].mean()


def test_results_do_not_depend_on_threads_or_row_order():
    ratings, users, items = with_features()
    ratings["mood"] = np.random.default_rng(0).choice(["a", "b", "c"], len(ratings))

    def predictions(rows, n_jobs):
        model = FusedRecommender(context_cols=["mood"], n_jobs=n_jobs)
        return model.fit(rows, user_features=users, item_features=items).predict(ratings, return_std=True)

    np.testing.assert_array_equal(predictions(ratings, 1), predictions(ratings[::-1], 3))


@pytest.mark.parametrize(("factor", "shift"), [(1000, 0), (0.001, 0), (1, 1e4)])
@pytest.mark.parametrize("standardize", [True, False])
def test_units_change_only_the_units(factor, shift, standardize):
    ratings, users, items = with_features()
    model = FusedRecommender(effort="quick", precision="identity", standardize=standardize)
    before = model.fit(ratings, user_features=users, item_features=items).predict(ratings)
    rescaled = ratings.assign(rating=factor * ratings["rating"] + shift)
    model.fit(rescaled, user_features=users.assign(age=factor * users["age"] + shift), item_features=items)
    np.testing.assert_allclose((model.predict(ratings) - shift) / factor, before, atol=1e-3)


def test_new_ids_are_predicted_from_their_features():
    ratings, users, items = with_features()
    new = (ratings["user"] < 50) & (ratings["item"] < 50)
    train = ratings[(ratings["user"] >= 50) & (ratings["item"] >= 50)]
    model = FusedRecommender().fit(train, user_features=users[50:], item_features=items[50:])
    mean, std = model.predict(
        ratings[new], return_std=True, user_features=users[:50], item_features=items[:50]
    )
    assert rmse(mean, ratings["by_features"][new]) < 0.15
    blind_std = model.predict(ratings[new], return_std=True)[1]
    assert blind_std.mean() > 1.5 * std.mean()
    assert std.mean() > 2 * model.predict(train, return_std=True)[1].mean()


@pytest.mark.parametrize("side", ["user", "item"])
def test_folding_in_new_ids_is_nearly_as_good_as_fitting_them(side):
    train, test = split(low_rank())
    new, test = train[side] < 20, test[test[side] < 20]
    fitted = rmse(FusedRecommender().fit(train).predict(test), test["rating"])
    mean, std = FusedRecommender().fit(train[~new]).predict(test, history=train[new], return_std=True)
    assert rmse(mean, test["rating"]) < 1.05 * fitted
    assert 0.82 < coverage(test["rating"], mean, std) < 0.97


def test_history_adds_to_what_a_known_user_has_rated():
    train, test = split(low_rank())
    late, test = (train["user"] < 30) & (train["item"] >= 25), test[test["user"] < 30]
    model = FusedRecommender().fit(train[~late])
    fitted = rmse(FusedRecommender().fit(train).predict(test), test["rating"])
    assert rmse(model.predict(test), test["rating"]) > 1.3 * fitted
    assert rmse(model.predict(test, history=train[late]), test["rating"]) < 1.05 * fitted


def test_history_replaces_an_older_rating_of_the_pair():
    train, test = split(low_rank())
    model = FusedRecommender().fit(train)
    own, test = train[train["user"] == 0], test[test["user"] == 0]
    before = model.predict(test)
    np.testing.assert_allclose(model.predict(test, history=own), before, atol=0.01)
    assert rmse(model.predict(test, history=own.assign(rating=-own["rating"])), -before) < 0.3 * rmse(
        before, 0
    )


def in_contexts(seed=0):
    """Each pair is rated in four of six places. Pairs, places and users' places all have effects."""
    rng = np.random.default_rng(seed)
    pairs = low_rank(100, 80, 2000, rank=2, noise=0.7, seed=seed)
    ratings = pairs.loc[pairs.index.repeat(4)].reset_index(drop=True)
    place = rng.permuted(np.tile(np.arange(6), (len(pairs), 1)), axis=1)[:, :4].ravel()
    effect = np.linspace(-1, 1, 6)[place] + 0.5 * rng.normal(size=(100, 6))[ratings["user"], place]
    ratings["truth"] = ratings["rating"] + effect
    ratings["rating"] = ratings["truth"] + 0.3 * rng.normal(size=len(ratings))
    return ratings.assign(place=[f"p{p}" for p in place]).sample(frac=1, random_state=seed)


def test_learns_effects_of_context_and_of_repeated_pairs():
    train, test = split(in_contexts())
    mean, std = FusedRecommender(context_cols=["place"]).fit(train).predict(test, return_std=True)
    assert rmse(mean, test["truth"]) < 0.3  # The pairs' own effects alone are 0.7.
    assert 0.86 < coverage(test["rating"], mean, std) < 0.94


def test_folds_in_effects_of_context_and_of_repeated_pairs():
    train, test = split(in_contexts())
    new, test = train["user"] < 15, test[test["user"] < 15]
    model = FusedRecommender(context_cols=["place"]).fit(train[~new])
    assert rmse(model.predict(test, history=train[new]), test["truth"]) < 0.35


def test_an_extreme_outlier_leaves_the_rest_alone():
    train, test = split(low_rank())
    train = train.assign(rating=np.r_[1e9, train["rating"][1:]])
    errors = FusedRecommender().fit(train).predict(test) - test["truth"]
    assert np.median(np.abs(errors)) < 0.12


SMALL = low_rank(30, 20, 300)
DEGENERATE = {
    "one rating": SMALL[:1],
    "one user": SMALL[SMALL["user"] == 0],
    "one item": SMALL[SMALL["item"] == 0],
    "constant": SMALL.assign(rating=3.0),
    "binary": SMALL.assign(rating=1.0 * (SMALL["rating"] > 0)),
    "one exception": SMALL.assign(rating=1.0 * (SMALL.index == 0)),
    "no noise": SMALL.assign(rating=1.0 * SMALL["user"]),
    "nothing shared": SMALL.assign(user=SMALL.index, item=SMALL.index),
    "two blocks": SMALL[SMALL["user"] % 2 == SMALL["item"] % 2],
    "everything rated": low_rank(12, 9, 108),
}


@pytest.mark.parametrize("case", DEGENERATE)
@pytest.mark.parametrize("n_features", [0, 400])
def test_degenerate_data_gives_sensible_predictions(case, n_features):
    ratings = DEGENERATE[case]
    items = None
    if n_features:
        items = pd.DataFrame(np.random.default_rng(0).normal(size=(300, n_features))).add_prefix("f")
        items = items.assign(item=range(300), constant=1.0, twin=items["f0"])
    pairs = pd.DataFrame([(u, i) for u in range(-1, 30) for i in range(-1, 20)], columns=["user", "item"])
    mean, std = FusedRecommender().fit(ratings, item_features=items).predict(pairs, return_std=True)
    low, high = ratings["rating"].min(), ratings["rating"].max()
    assert np.all(np.abs(mean - (low + high) / 2) <= high - low + 1e-2)
    assert np.all((std > 0) & (std < 3 * (high - low + 1)))


@pytest.mark.parametrize(("rank", "n_ratings"), [(20, 20_000), (36, 42_000)])
def test_the_rank_grows_while_every_factor_is_strong(rank, n_ratings):
    train, test = split(low_rank(n_ratings=n_ratings, rank=rank, noise=0.1))
    model = FusedRecommender().fit(train)
    assert model.params_["n_factors"] >= rank
    assert rmse(model.predict(test), test["truth"]) < 0.2


def test_the_rank_stays_while_factors_are_spare():
    assert FusedRecommender().fit(low_rank(n_ratings=13_000, rank=3, noise=0.02)).params_["n_factors"] == 14


@pytest.mark.parametrize(("rank", "n_ratings"), [(1, 8000), (2, 14_000)])
def test_real_factors_survive_a_few_ratings_per_row(rank, n_ratings):
    train, test = split(low_rank(1500, 500, n_ratings, rank=rank))
    assert rmse(FusedRecommender().fit(train).predict(test), test["truth"]) < 0.45


def test_finds_nothing_in_thin_noise():
    train, test = split(low_rank(1000, 500, 3000, rank=0, noise=1))
    mean, std = FusedRecommender().fit(train).predict(test, return_std=True)
    assert rmse(mean, 0) < 0.12
    assert 0.87 < coverage(test["rating"], mean, std) < 0.93


@pytest.mark.parametrize("wildness", [1, 20, 100])
def test_a_wild_history_of_repeated_pairs_keeps_its_variances_positive(wildness):
    ratings = in_contexts().head(4000).assign(when=np.arange(4000))
    ratings["rating"] += np.sin(ratings["when"] / 20)  # the time stage reads the history's variances
    model = FusedRecommender(context_cols=["place"], time_col="when").fit(ratings)
    history = in_contexts().sort_values(["user", "item"]).head(6).assign(user="new", when=np.arange(6))
    history["rating"] *= wildness
    mean, std = model.predict(history, history=history, return_std=True)
    assert np.all(std > 0)
    assert rmse(mean, history["rating"]) < rmse(model.predict(history), history["rating"])
