"""The published algorithm against CVXPY, dense formulas and the default solver."""

import warnings

import numpy as np
import pandas as pd
import pytest
import reference
from fuserec import FusedRecommender
from fuserec.datasets import make_planted
from reference import Problem, solution_of, weights_of
from sklearn.exceptions import ConvergenceWarning

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

TIGHT = {"tol": 1e-7, "max_iter": 5000, "precision_prior": 0}
NAMES = ("user_fusion", "item_fusion", "precision_fusion", "sparsity")
PENALTIES = [
    dict(zip(NAMES, values, strict=True))
    for values in [(2, 3, 0.15, 0.5), (3, 2, 0.05, 0.1), (4, 6, 1, 0.02)]
]


def fit(problem, **params):
    model = problem.fit(solver="admm", **TIGHT | params)
    history = np.array(model.summary_.history)
    assert np.all(np.diff(history) <= 1e-11 * np.abs(history[:-1]))
    return model


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fusion", [0.0, 0.05, 0.3, np.inf])
def test_both_solvers_find_the_same_mean_and_groups(seed, fusion):
    problem = Problem.random(seed, n_users=12, n_items=8, n_features=2)
    params = {"precision": "identity", "user_fusion": fusion, "item_fusion": 2 * fusion}
    admm, fast = fit(problem, **params), problem.fit(**params, **TIGHT)
    assert admm.summary_.objective == pytest.approx(fast.summary_.objective, rel=1e-8)
    assert admm.predict(problem.ratings) == pytest.approx(fast.predict(problem.ratings), abs=1e-4)
    if fusion >= 0.3:
        assert list(admm.user_coef_.nunique()) == list(fast.user_coef_.nunique())
    if fusion < np.inf:
        best = reference.best_mean(problem, solution_of(admm)[2], weights_of(admm))
        assert admm.summary_.objective == pytest.approx(best, rel=1e-6)


def test_a_known_precision_gives_the_generalised_fit():
    problem = Problem.random(0)
    known = pd.DataFrame(0.6 * np.eye(5) + 0.4)
    params = {"precision": known, "user_fusion": 0.3, "item_fusion": 0.5}
    model = fit(problem, **params)
    omegas = [known.to_numpy()[np.ix_(items, items)] for _, items, _ in problem.per_user()]
    best = reference.best_mean(problem, omegas, weights_of(model))
    assert model.summary_.objective == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("penalties", PENALTIES)
@pytest.mark.parametrize("precision", ["full", "diagonal"])
def test_each_block_is_optimal_given_the_other(seed, penalties, precision):
    problem = Problem.random(seed)
    model = fit(problem, precision=precision, **penalties)
    alpha, beta, omegas = solution_of(model)
    weights, residuals = weights_of(model), problem.residuals(alpha, beta)
    objective, penalty = model.summary_.objective, reference.mean_penalty(alpha, beta, weights)

    assert objective == pytest.approx(reference.objective(problem, alpha, beta, omegas, weights), rel=1e-7)
    quadratic = sum(e @ omega @ e for e, omega in zip(residuals, omegas, strict=True)) / 2
    assert quadratic + penalty == pytest.approx(reference.best_mean(problem, omegas, weights), rel=1e-6)
    best = reference.best_precision(problem, residuals, weights, diagonal_only=precision == "diagonal")
    assert objective - penalty == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize(
    "params",
    [
        {"precision_fusion": 0.05, "sparsity": 0.3},
        {"precision_fusion": np.inf, "sparsity": 0.1},
        {"precision_fusion": 0.1, "sparsity": np.inf},
        {"precision_fusion": 0.1, "sparsity": 0.1, "max_pairs": 25},
    ],
)
def test_both_solvers_find_the_same_matrices_and_zeros(params):
    problem = Problem.random(1, n_users=14)
    fused = {"user_fusion": np.inf, "item_fusion": np.inf}
    admm, fast = fit(problem, **fused, **params), problem.fit(**fused, **params, **TIGHT | {"tol": 1e-9})
    assert admm.summary_.objective == pytest.approx(fast.summary_.objective, rel=1e-8)
    ours, theirs = (np.concatenate([m.ravel() for m in solution_of(model)[2]]) for model in (admm, fast))
    assert ours == pytest.approx(theirs, abs=1e-4)
    assert np.array_equal(ours == 0, theirs == 0)
    assert len(np.unique(ours)) == len(np.unique(theirs))


@pytest.mark.parametrize(("seed", "tau"), [(0, 0.5), (1, 0.5), (2, 1.0)])
def test_tlp_ends_at_a_stationary_point(seed, tau):
    problem = Problem.random(seed, n_users=12, n_items=7, share=0.9)
    model = fit(problem, penalty="tlp", tau=tau, **dict(zip(NAMES, (3, 3, 2, 0.2), strict=True)))
    alpha, beta, omegas = solution_of(model)
    weights = weights_of(model)
    mean_part = reference.objective(problem, alpha, beta, omegas, weights, learns_precision=False)
    assert mean_part == pytest.approx(reference.best_mean(problem, omegas, weights, (alpha, beta)), rel=1e-6)

    objective, rng = reference.objective(problem, alpha, beta, omegas, weights), np.random.default_rng(seed)
    assert model.summary_.objective == pytest.approx(objective, rel=1e-7)
    for raters in problem.entries().values():
        moved, step = [omega.copy() for omega in omegas], rng.choice([-1e-4, 1e-4])
        for user, a, b in raters[: rng.choice([1, len(raters)])]:
            moved[user][a, b] = moved[user][b, a] = omegas[user][a, b] + step
        assert reference.objective(problem, alpha, beta, moved, weights) > objective - 1e-9


def planted_fit(context=False, **params):
    data = make_planted(n_users=40, n_items=12, observed=0.9, noise=1, n_user_features=1, n_item_features=1)
    ratings = data.ratings.assign(day=np.arange(len(data.ratings)) % 3).astype({"day": str})
    model = FusedRecommender(**{"n_factors": 0, "context_cols": ["day"] if context else None} | params)
    return data, model.fit(ratings, user_features=data.users, item_features=data.items)


@pytest.mark.parametrize("extension", [{"context": True}, {"n_factors": 2}])
def test_context_and_factors_change_nothing_between_the_solvers(extension):
    params = {"precision": "identity", "user_fusion": 0.02, "item_fusion": 0.05, **extension, **TIGHT}
    admm, fast = (planted_fit(solver=solver, **params)[1].summary_ for solver in ("admm", "auto"))
    assert admm.objective == pytest.approx(fast.objective, rel=1e-8)


# At light fusion weights the published objective has no minimum, so a tuned g-L1 fit need not converge.
@pytest.mark.parametrize("params", [{"max_iter": 40}, {"penalty": "tlp", "precision": "identity"}])
def test_it_tunes_itself(params):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        data, model = planted_fit(solver="admm", **params)
    assert len(model.search_) > 5
    assert (
        np.sqrt(np.mean((model.predict(data.ratings, conditional=False) - data.mean) ** 2)) < 0.65
    )  # noise: 1


def test_threads_change_no_bit_and_running_out_is_a_status():
    weights = dict(zip(NAMES, (0.3, 0.3, 0.02, 0.02), strict=True))
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        (data, one), (_, three) = (
            planted_fit(solver="admm", max_iter=3, n_jobs=n, **weights) for n in (1, 3)
        )
    assert (one.summary_.status, len(one.summary_.history)) == ("max_iter", 3)
    assert one.summary_ == three.summary_
    assert np.array_equal(one.predict(data.ratings), three.predict(data.ratings))


def test_a_collapsing_variance_stops_at_its_bound():
    # Both ratings are fitted exactly. Their variance of 1e4 puts the bound within reach of damped steps.
    ratings = pd.DataFrame({"user": [0, 1], "item": [0, 1], "rating": [0.0, 200.0]})
    weights = dict.fromkeys(NAMES, 0.0)
    model = FusedRecommender(0, solver="admm", standardize=False, **weights).fit(ratings)
    assert model.summary_.variance_bound_reached
    assert model.user_precision(0).iloc[0, 0] == pytest.approx(1.0)


@pytest.mark.parametrize(
    ("n_users", "n_items", "cause"),
    [(30_000, 1, "pair variables"), (600, 70, "pair variables"), (31, 1000, "cells")],
)
def test_large_problems_are_refused(n_users, n_items, cause):
    ratings = np.random.default_rng(0).normal(size=(n_users, n_items))
    with pytest.raises(ValueError, match=f"{cause}.*limit.*default solver"):
        FusedRecommender(0, solver="admm", **dict.fromkeys(NAMES, 1.0)).fit(ratings)
