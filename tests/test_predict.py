"""Predictions of the thesis's model against dense formulas, and what happens with new ids."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_planted
from fuserec.metrics import rmse
from reference import Problem
from scipy.stats import multivariate_normal

WEIGHTS = {"user_fusion": 0.3, "item_fusion": 0.5, "precision_fusion": 50.0, "sparsity": 0.02}


@pytest.fixture(scope="module")
def problem():
    problem = Problem.random(0, n_users=40, n_items=6, share=0.7)
    everything = pd.DataFrame({"user": 0, "item": range(6), "rating": np.arange(6.0)})
    problem.ratings = pd.concat([everything, problem.ratings.query("user > 0")], ignore_index=True)
    return problem


def mean_of(problem, model, user, items):
    return (
        model.item_coef_.to_numpy()[items] @ problem.x[user] + problem.y[items] @ model.user_coef_.loc[user]
    )


def test_conditional_prediction_is_the_gaussian_conditional(problem):
    model = problem.fit(**WEIGHTS)
    shared = model.user_precision(0).to_numpy()  # everyone is fused, and this user rated every item
    assert np.count_nonzero(shared) > 12
    for user, items, ratings in problem.per_user():
        for item in set(range(6)) - set(items):
            joint = np.linalg.inv(shared[np.ix_([item, *items], [item, *items])])
            gain = np.linalg.solve(joint[1:, 1:], joint[1:, 0])
            plain = mean_of(problem, model, user, [item])[0]
            mean, std = model.predict([(user, item)], return_std=True)
            assert mean[0] == pytest.approx(plain + gain @ (ratings - mean_of(problem, model, user, items)))
            assert std[0] ** 2 == pytest.approx(joint[0, 0] - gain @ joint[1:, 0])
            assert model.predict([(user, item)], conditional=False)[0] == pytest.approx(plain)


def test_the_likelihood_criterion_is_the_gaussian_density(problem):
    held = problem.ratings.query("user >= 30").assign(rating=lambda rows: rows["rating"] + 0.5)
    model = FusedRecommender(n_factors=0, standardize=False, criterion="likelihood", tol=3e-3, **WEIGHTS)
    model.fit(problem.ratings, user_features=problem.x, item_features=problem.y[:, 1:], validation=held)
    shared = model.user_precision(0).to_numpy()
    total = 0
    for user, rows in held.groupby("user"):
        items = rows["item"].to_numpy()
        covariance = np.linalg.inv(shared[np.ix_(items, items)])
        total += multivariate_normal(mean_of(problem, model, user, items), covariance).logpdf(rows["rating"])
    assert model.search_["score"].item() == pytest.approx(-total / len(held), rel=2e-3)


def test_coefficients_are_in_the_units_of_the_data(problem):
    x, y = 1000 * problem.x + 7, problem.y[:, 1:] / 50 - 3
    ratings = problem.ratings.assign(rating=20 * problem.ratings["rating"] + 100)
    model = FusedRecommender(n_factors=0, **WEIGHTS).fit(ratings, user_features=x, item_features=y)
    user, item = ratings["user"], ratings["item"]
    by_hand = (model.user_coef_.to_numpy()[user] * np.c_[np.ones(len(y)), y][item]).sum(axis=1)
    by_hand += (model.item_coef_.to_numpy()[item] * np.c_[np.ones(len(x)), x][user]).sum(axis=1)
    np.testing.assert_allclose(model.predict(ratings, conditional=False), by_hand)


def test_a_known_precision_gives_generalised_least_squares(problem):
    omega = np.linalg.inv(0.7 ** np.abs(np.subtract.outer(range(6), range(6))))
    shuffled = pd.DataFrame(omega).iloc[::-1, ::-1]
    model = problem.fit(precision=shuffled, user_fusion=np.inf, item_fusion=np.inf, tol=1e-10)
    gram, moments = 0, 0
    for user, items, ratings in problem.per_user():
        design = np.c_[problem.y[items], np.tile(problem.x[user], (len(items), 1))]
        gram += design.T @ omega[np.ix_(items, items)] @ design
        moments += design.T @ omega[np.ix_(items, items)] @ ratings
    found = np.r_[model.user_coef_.iloc[0], model.item_coef_.iloc[0]]
    np.testing.assert_allclose(found, np.linalg.solve(gram, moments), rtol=1e-7)


@pytest.mark.parametrize("n_factors", [0, "auto"])
def test_history_folds_in_new_users_and_leaves_the_model_alone(n_factors):
    data = make_planted(random_state=0, split_shares=(0.8, 0, 0.2), repair=False)
    train, test = (data.ratings.query("split == @part") for part in ("train", "test"))
    new = train["user"].isin(train["user"].unique()[::10])
    test = test[test["user"].isin(train["user"][new])]
    features = {"user_features": data.users, "item_features": data.items}
    full = FusedRecommender(n_factors, precision="diagonal").fit(train, **features)
    model = FusedRecommender(n_factors, precision="diagonal").fit(train[~new], **features)

    cold, cold_std = model.predict(test, return_std=True)
    folded, folded_std = model.predict(test, return_std=True, history=train[new])
    assert (
        rmse(test["rating"], folded)
        < 1.1 * rmse(test["rating"], full.predict(test))
        < rmse(test["rating"], cold)
    )
    assert (folded_std < cold_std).all()
    np.testing.assert_array_equal(model.predict(test), cold)
    np.testing.assert_array_equal(model.predict(test, history=train.head(0)), cold)


def test_new_ids_borrow_from_their_neighbours_by_features():
    rng = np.random.default_rng(0)
    age = rng.uniform(-1, 1, 400)
    ratings = 3 * age[:, None] ** 2 + 0.3 * rng.normal(size=(400, 20))  # no line through age can fit this
    model = FusedRecommender(n_factors=0).fit(ratings, user_features=pd.DataFrame({"age": age}))
    new = pd.DataFrame({"user": ["young", "middle", "old"], "age": [-0.8, 0.0, 0.8]})
    predicted = model.predict(new[["user"]].assign(item=0), user_features=new)
    np.testing.assert_allclose(predicted, 3 * new["age"] ** 2, atol=0.25)


@pytest.mark.parametrize("n_factors", [0, "auto"])
def test_unknown_ids_get_the_average_a_wider_std_and_are_told_apart(n_factors):
    rng = np.random.default_rng(0)
    ratings = 3 + rng.normal(size=(80, 1)) + rng.normal(size=30) + 0.5 * rng.normal(size=(80, 30))
    model = FusedRecommender(n_factors).fit(ratings)
    pairs = pd.DataFrame({"user": [0, "nobody", "0", "nobody"], "item": [0, 0, "nothing", "nothing"]})
    mean, std = model.predict(pairs, return_std=True)
    np.testing.assert_allclose(mean[1:], [ratings[:, 0].mean(), ratings[0].mean(), ratings.mean()], atol=0.2)
    assert 1.5 * std[0] < min(std[1:3]) <= max(std[1:3]) < std[3]
    assert model.known(pairs).to_numpy().tolist() == [
        [True, True],
        [False, True],
        [True, False],
        [False, False],
    ]


def test_context_effects_are_learned_per_item():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [range(60), range(10), ["home", "cinema"]], names=["user", "item", "place"]
    )
    rows = rows.to_frame(index=False)
    truth = np.where((rows["item"] < 5) & (rows["place"] == "cinema"), 4.0, 2.0)
    rows["rating"] = truth + 0.3 * rng.normal(size=len(rows))
    model = FusedRecommender(n_factors=0, context_cols=["place"]).fit(rows)
    assert rmse(truth, model.predict(rows, conditional=False)) < 0.1
    assert len(model.user_precision(0)) == 20
