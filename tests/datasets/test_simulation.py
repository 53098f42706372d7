import numpy as np
import pytest
from fuserec.datasets import make_planted, make_simulation
from fuserec.datasets.noise import block_precisions, error_covariance
from fuserec.metrics import wrmse


def test_defaults_are_the_thesis_s():
    sim = make_simulation()
    assert (sim.users.shape, sim.items.shape) == ((100, 25), (30, 19))
    assert sorted(np.bincount(sim.user_groups)) == [8] * 8 + [9] * 4
    assert (len(sim.user_coef.drop_duplicates()), len(sim.item_coef.drop_duplicates())) == (12, 10)
    assert sim.precision_index.tolist() == [0] * 80 + [1] * 20
    x, y = sim.users.to_numpy()[:, 1:], np.c_[np.ones(30), sim.items.to_numpy()[:, 1:]]
    dense = x @ sim.item_coef.to_numpy().T + sim.user_coef.to_numpy() @ y.T
    np.testing.assert_allclose(sim.mean, dense[sim.ratings.user, sim.ratings.item])
    assert make_simulation().ratings.equals(sim.ratings)
    assert not make_simulation(random_state=1).ratings.equals(sim.ratings)


@pytest.mark.parametrize("observed", [0.01, 0.2])
def test_train_has_every_user_item_and_pair(observed):
    ratings = make_simulation(observed=observed).ratings
    train = ratings[ratings.split == "train"]
    assert (train.user.nunique(), train.item.nunique()) == (100, 30)
    pairs = [
        set(map(tuple, t.merge(t, on="user")[["item_x", "item_y"]].to_numpy())) for t in (train, ratings)
    ]
    assert pairs[0] == pairs[1]


@pytest.mark.parametrize("precisions", ["blocks", "identity"])
@pytest.mark.parametrize("correlated", [True, False])
def test_errors_have_the_stated_covariance(precisions, correlated):
    sim = make_simulation(600, observed=0.5, noise=3, precisions=precisions, correlated_splits=correlated)
    for split in ("train", "test"):
        rows = (sim.ratings.split == split).to_numpy()
        score = wrmse(
            sim.ratings.rating[rows], sim.mean[rows], sim.ratings.user[rows], sim.covariances(split)
        )
        assert score == pytest.approx(1, abs=0.06)


def test_expanded_covariance_keeps_train_and_follows_the_model():
    precision, items, part = block_precisions(12)[0], np.array([0, 1, 2, 3, 5]), np.array([0, 2, 0, 1, 0])
    own, train = precision[np.ix_(items, items)], np.ix_(part == 0, part == 0)
    covariance = error_covariance(precision, items, part, True)
    np.testing.assert_allclose(covariance[train], np.linalg.inv(own[train]), atol=1e-12)
    np.testing.assert_allclose(np.linalg.inv(covariance)[part > 0], own[part > 0], atol=1e-12)
    assert not error_covariance(precision, items, part, False)[part[:, None] != part].any()


def test_planted_values_are_one_apart():
    sim = make_planted()
    for _, values in sim.user_coef.items():
        assert np.unique(values).tolist() == [-1.5, -0.5, 0.5, 1.5]
    assert set(sim.ratings.split) == {"train"}
    assert np.std(sim.ratings.rating - sim.mean) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n_users": 5}, "n_user_groups"),
        ({"precisions": [-np.eye(30)]}, "positive definite"),
        ({"precision_shares": [1]}, "one share per matrix"),
        ({"split_shares": (0.5, 0.2, 0.2)}, "add up to 1"),
    ],
)
def test_impossible_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        make_simulation(**arguments)
