"""The default solver against CVXPY and dense formulas."""

import numpy as np
import pytest
import reference
from reference import Problem, solution_of, weights_of
from sklearn.exceptions import ConvergenceWarning

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

TIGHT = {"tol": 1e-8, "max_iter": 5000}
PENALTIES = [
    {
        "user_fusion": 0.6,
        "item_fusion": 0.8,
        "precision_fusion": 0.05,
        "sparsity": 0.1,
        "precision_prior": 10,
    },
    {"user_fusion": 2.0, "item_fusion": 3.0, "precision_fusion": 0.15, "sparsity": 0.5, "precision_prior": 0},
    {"user_fusion": 0.3, "item_fusion": 0.1, "precision_fusion": 1.0, "sparsity": 0.02, "precision_prior": 2},
    {"user_fusion": 1.0, "item_fusion": 1.0, "precision_fusion": 0.01, "sparsity": 0.0, "precision_prior": 5},
]


def assert_never_rises(history):
    assert np.all(np.diff(history) <= 1e-11 * np.abs(history[:-1]))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("fusion", [0.0, 0.02, 0.3, 50.0])
def test_independent_ratings_reach_the_optimum(seed, fusion):
    problem = Problem.random(seed, n_users=12, n_items=8, n_features=2)
    model = problem.fit(precision="identity", user_fusion=fusion, item_fusion=2 * fusion, **TIGHT)
    alpha, beta, omegas = solution_of(model)
    weights = weights_of(model)
    assert model.summary_.objective == pytest.approx(reference.best_mean(problem, omegas, weights), rel=1e-6)
    dense = reference.objective(problem, alpha, beta, omegas, weights, learns_precision=False)
    assert model.summary_.objective == pytest.approx(dense, rel=1e-10)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("penalties", PENALTIES)
@pytest.mark.parametrize("precision", ["full", "diagonal"])
def test_each_block_is_optimal_given_the_other(seed, penalties, precision):
    problem = Problem.random(seed)
    model = problem.fit(precision=precision, **penalties, **TIGHT)
    alpha, beta, omegas = solution_of(model)
    weights, residuals = weights_of(model), problem.residuals(alpha, beta)
    objective, penalty = model.summary_.objective, reference.mean_penalty(alpha, beta, weights)

    assert objective == pytest.approx(reference.objective(problem, alpha, beta, omegas, weights), rel=1e-10)
    quadratic = sum(e @ omega @ e for e, omega in zip(residuals, omegas, strict=True)) / 2
    assert quadratic + penalty == pytest.approx(reference.best_mean(problem, omegas, weights), rel=1e-6)
    best = reference.best_precision(problem, residuals, weights, diagonal_only=precision == "diagonal")
    assert objective - penalty == pytest.approx(best, rel=1e-6)
    assert_never_rises(model.summary_.history)


@pytest.mark.parametrize("precision_fusion", [0.2, 5])
def test_nearly_singular_matrices_are_optimal_too(precision_fusion):
    rng = np.random.default_rng(0)
    problem = Problem.random(0, n_users=16, n_items=7, share=0.85)
    shared = 3.5 * rng.normal(size=(16, 2)) @ rng.normal(size=(2, 7))
    problem.ratings["rating"] += shared[problem.ratings["user"], problem.ratings["item"]]
    penalties = {"precision_fusion": precision_fusion, "sparsity": 0.01, "precision_prior": 0.01}
    model = problem.fit(user_fusion=np.inf, item_fusion=np.inf, **penalties, tol=1e-6, max_iter=5000)
    alpha, beta, omegas = solution_of(model)
    # Some user's matrix is weak in two directions.
    assert min(np.linalg.eigvalsh(omega)[1] / omega.diagonal().max() for omega in omegas) < 0.15
    best = reference.best_precision(problem, problem.residuals(alpha, beta), weights_of(model))
    assert model.summary_.objective == pytest.approx(best, rel=1e-5)
    assert_never_rises(model.summary_.history)


def test_those_problems_have_zero_fused_and_split_entries():
    kinds = set()
    for penalties in PENALTIES:
        problem = Problem.random(0)
        _, _, omegas = solution_of(problem.fit(**penalties, **TIGHT))
        for (j, k), raters in problem.entries().items():
            values = {omegas[user][a, b] for user, a, b in raters}
            if j != k and len(raters) > 1:
                kinds.add("zero" if values == {0} else "fused" if len(values) == 1 else "split")
    assert kinds == {"zero", "fused", "split"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("tau", [0.05, 0.3])
def test_tlp_ends_where_no_small_move_helps(seed, tau):
    problem = Problem.random(seed)
    model = problem.fit(penalty="tlp", tau=tau, **PENALTIES[0], **TIGHT)
    alpha, beta, omegas = solution_of(model)
    weights = weights_of(model)
    objective = reference.objective(problem, alpha, beta, omegas, weights)
    assert model.summary_.objective == pytest.approx(objective, rel=1e-9)
    assert_never_rises(model.summary_.history)

    mean_part = reference.objective(problem, alpha, beta, omegas, weights, learns_precision=False)
    assert mean_part == pytest.approx(reference.best_mean(problem, omegas, weights, (alpha, beta)), rel=1e-6)
    rng = np.random.default_rng(seed)
    for raters in problem.entries().values():
        moved, step = [omega.copy() for omega in omegas], rng.choice([-1e-4, 1e-4])
        for user, a, b in raters[: rng.choice([1, len(raters)])]:
            moved[user][a, b] = moved[user][b, a] = omegas[user][a, b] + step
        assert reference.objective(problem, alpha, beta, moved, weights) > objective - 1e-9


def test_running_out_of_steps_is_a_warning_and_a_status():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        summary = Problem.random(0).fit(**PENALTIES[0], max_iter=2).summary_
    assert (summary.converged, summary.status, summary.n_iter, len(summary.history)) == (
        False,
        "max_iter",
        2,
        2,
    )
    assert summary.optimality > 1e-4


def test_the_published_objective_collapses_and_says_so():
    weights = {"user_fusion": 0.01, "item_fusion": 0.01, "precision_fusion": 1.0, "sparsity": 1.0}
    problem = Problem.random(0, n_features=3, share=0.4)
    assert problem.fit(**weights, precision_prior=0, tol=1e-2).summary_.variance_bound_reached
    assert not problem.fit(**weights).summary_.variance_bound_reached
