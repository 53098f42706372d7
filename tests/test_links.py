"""Links between items: the test against dense formulas, its false discoveries and its power."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_planted
from planted_factors import rmse, split
from planted_links import N_LINKS, planted_links, shuffled_within_items, true_links


def test_the_estimate_is_the_correlation_of_the_residuals_given_all_other_ratings():
    rng = np.random.default_rng(0)
    loadings = rng.normal(size=(12, 2))
    covariance = 0.3 * loadings @ loadings.T + 0.2 + 0.5 * np.eye(12)
    ratings = rng.multivariate_normal(np.zeros(12), covariance, 6000)
    precision = np.linalg.inv(covariance)
    truth = -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    graph = FusedRecommender().fit(ratings).item_graph(fdr=None)
    errors = graph["partial_correlation"] - truth[graph["item_a"], graph["item_b"]]
    assert len(graph) == 66 and errors.abs().max() < 0.05
    assert 0.7 < (errors / graph["std_error"]).std() < 1.5


def test_false_links_stay_within_the_rate_and_most_true_ones_are_found():
    graphs = [FusedRecommender().fit(planted_links(seed, 0.6)).item_graph() for seed in range(10)]
    is_true = np.concatenate([true_links(graph) for graph in graphs])
    assert (~is_true).mean() <= 0.05
    assert is_true.sum() >= 0.8 * 10 * N_LINKS


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"n_factors": 0, "user_fusion": 1, "item_fusion": 1e-3, "precision_fusion": np.inf, "sparsity": 0.01},
    ],
)
def test_noise_seldom_shows_a_link(params):
    models = [
        FusedRecommender(**params).fit(shuffled_within_items(planted_links(seed, 0.5, 300), seed))
        for seed in range(10)
    ]
    assert sum(not model.item_graph().empty for model in models) <= 2
    assert all(len(model.item_graph(fdr=None)) > 10 for model in models)


def test_independent_noise_around_planted_groups_shows_none():
    data = make_planted()
    assert (
        FusedRecommender()
        .fit(data.ratings, user_features=data.users, item_features=data.items)
        .item_graph()
        .empty
    )


def test_the_rate_only_filters_the_table_of_all_pairs():
    model = FusedRecommender().fit(planted_links(0, 0.3))
    every = model.item_graph(fdr=None)
    pd.testing.assert_frame_equal(
        model.item_graph(fdr=0.2), every[every["q_value"] <= 0.2].reset_index(drop=True)
    )
    assert every["n_users"].min() >= 10 and (every["std_error"] > 0).all()
    for fdr in (-1, 5, "5%"):
        with pytest.raises(ValueError, match="fdr"):
            model.item_graph(fdr=fdr)


def test_links_improve_predictions_also_from_a_history():
    train, test = split(planted_links(0, 0.7, 3000).sample(frac=1, random_state=0))
    test, new = test[test["item"] < 2 * N_LINKS], train["user"] < 1000
    model = FusedRecommender().fit(train[~new])
    for rows in (test[test["user"] < 1000], test[test["user"] >= 1000]):
        linked, plain = (
            rmse(model.predict(rows, history=train[new], conditional=c), rows["rating"])
            for c in (True, False)
        )
        assert linked < 0.96 * plain


def test_a_rare_pair_can_be_linked_among_many_popular_items():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=(600, 302))
    ratings[rng.random(ratings.shape) < 0.7] = np.nan
    ratings[:, 300:] = np.nan
    ratings[:60, 300:] = rng.normal(size=(60, 1)) + 0.2 * rng.normal(size=(60, 2))
    assert FusedRecommender().fit(ratings).item_graph(1)[["item_a", "item_b"]].to_numpy().tolist() == [
        [300, 301]
    ]
