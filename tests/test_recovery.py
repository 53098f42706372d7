"""Planted structure comes back."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_planted
from sklearn.metrics import adjusted_rand_score


def fit(data, **params):
    model = FusedRecommender(n_factors=0, **params)
    return model.fit(data.ratings, user_features=data.users, item_features=data.items)


@pytest.mark.parametrize(
    ("seed", "params"),
    [
        (0, {}),
        *((seed, {"precision": "identity"}) for seed in range(20, 26)),
        (1, {"precision": "identity", "standardize": False}),
        (2, {"precision": "diagonal", "criterion": "likelihood"}),
    ],
)
def test_self_tuned_tlp_recovers_the_groups(seed, params):
    data = make_planted(random_state=seed)
    model = fit(data, penalty="tlp", **params)
    assert adjusted_rand_score(data.user_groups, model.user_groups()) >= 0.95
    assert adjusted_rand_score(data.item_groups, model.item_groups()) >= 0.95


def test_tlp_is_far_closer_to_the_true_coefficients_than_l1():
    data = make_planted(random_state=0)
    errors = {
        penalty: np.abs(
            fit(data, penalty=penalty, precision="identity").user_coef_.to_numpy()
            - np.asarray(data.user_coef)
        ).mean()
        for penalty in ("l1", "tlp")
    }
    assert errors["tlp"] < errors["l1"] / 4


def test_groups_by_one_feature_follow_that_coefficient():
    model = fit(make_planted(random_state=0), penalty="tlp", precision="identity")
    labels = model.user_groups(feature="y2")
    assert adjusted_rand_score(pd.factorize(model.user_coef_["y2"])[0], labels) == 1
    assert labels.value_counts().sort_index().is_monotonic_decreasing
    with pytest.raises(ValueError, match="no feature 'colour'"):
        model.user_groups(feature="colour")


@pytest.mark.parametrize("penalty", ["l1", "tlp"])
def test_a_sparse_precision_matrix_is_recovered_with_its_signs(penalty):
    rng = np.random.default_rng(0)
    n_users, n_items = 1500, 16
    edges = {(0, 1): -0.4, (2, 3): 0.4, (4, 5): -0.35, (5, 6): 0.35, (7, 12): -0.4, (9, 15): 0.4}
    omega = np.eye(n_items)
    for (a, b), value in edges.items():
        omega[a, b] = omega[b, a] = value
    ratings = (
        3
        + rng.normal(size=n_items)
        + rng.multivariate_normal(np.zeros(n_items), np.linalg.inv(omega), n_users)
    )
    ratings[rng.random(ratings.shape) < 0.15] = np.nan

    graph = FusedRecommender(n_factors=0, penalty=penalty).fit(ratings).item_graph()
    top = graph.head(len(edges))
    found = dict(zip(zip(top["item_a"], top["item_b"], strict=True), top["partial_correlation"], strict=True))
    assert found == pytest.approx({pair: -value for pair, value in edges.items()}, abs=0.1)
    assert (graph["partial_correlation"].iloc[len(edges) :].abs() < 0.1).all()


@pytest.mark.parametrize("seed", range(3))
def test_after_factors_predictions_link_twins_and_nothing_that_taste_explains(seed):
    rng = np.random.default_rng(seed)
    n_users, n_items = 900, 80
    loadings, noise = 0.3 * rng.normal(size=(n_items, 3)), 0.5 * rng.normal(size=(n_users, n_items))
    loadings[2:6] = [1, 1, 0]  # a series, alike through taste alone
    noise[:, 1] = 0.6 * noise[:, 0] + 0.8 * noise[:, 1]
    ratings = rng.normal(size=(n_users, 3)) @ loadings.T + noise
    ratings[rng.random(ratings.shape) < 0.6] = np.nan

    model = FusedRecommender(n_factors=3).fit(ratings)
    assert model.item_graph(1)[["item_a", "item_b"]].to_numpy().tolist() == [[0, 1]]
    omega = model.user_precision(np.flatnonzero(np.isfinite(ratings[:, :5]).all(axis=1))[0]).loc[:4, :4]
    assert omega.loc[0, 1] < -0.3 * np.sqrt(omega.loc[0, 0] * omega.loc[1, 1])
    assert np.count_nonzero(omega) == 5 + 2


def test_an_erratic_user_gets_a_precision_of_their_own():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=(60, 8))
    ratings[0] = 6 * (-1) ** np.arange(8)
    weights = {"user_fusion": 5, "item_fusion": 5, "precision": "diagonal"}
    free = FusedRecommender(n_factors=0, precision_fusion=0.1, **weights).fit(ratings)
    fused = FusedRecommender(n_factors=0, precision_fusion=10, **weights).fit(ratings)
    assert (np.diag(free.user_precision(0)) < 0.5 * np.diag(free.user_precision(1))).all()
    pd.testing.assert_frame_equal(free.user_precision(1), free.user_precision(2))
    pd.testing.assert_frame_equal(fused.user_precision(0), fused.user_precision(1))
