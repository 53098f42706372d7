"""The fused model written out densely, with every pair spelt out, as truth for the solvers."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender

SOLVER = {"solver": "CLARABEL", "tol_gap_abs": 1e-9, "tol_gap_rel": 1e-9, "tol_feas": 1e-9}


@dataclass
class Problem:
    """Ids are positions. y has its constant, as with standardize=False."""

    ratings: pd.DataFrame
    x: np.ndarray
    y: np.ndarray

    @classmethod
    def random(cls, seed, n_users=9, n_items=5, n_features=1, share=0.75):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(n_users, n_features))
        y = np.c_[np.ones(n_items), rng.normal(size=(n_items, n_features))]
        alpha = rng.normal(size=(2, n_features))[rng.integers(2, size=n_items)]
        beta = rng.normal(size=(2, n_features + 1))[rng.integers(2, size=n_users)]
        noise = rng.normal(size=(n_users, n_items)) + rng.normal(size=(n_users, 1)) * (-1) ** np.arange(
            n_items
        )
        rated = rng.random((n_users, n_items)) < share
        rated[np.arange(n_users), np.arange(n_users) % n_items] = True
        user, item = np.nonzero(rated)
        rating = (x @ alpha.T + beta @ y.T + noise)[rated]
        return cls(pd.DataFrame({"user": user, "item": item, "rating": rating}), x, y)

    def fit(self, **params):
        model = FusedRecommender(n_factors=0, standardize=False, rating_range=None, n_jobs=1, **params)
        return model.fit(self.ratings, user_features=self.x, item_features=self.y[:, 1:])

    def per_user(self):
        """(user, items, ratings) for each user."""
        return [
            (u, rows["item"].to_numpy(), rows["rating"].to_numpy())
            for u, rows in self.ratings.groupby("user")
        ]

    def residuals(self, alpha, beta):
        return [r - alpha[items] @ self.x[u] - self.y[items] @ beta[u] for u, items, r in self.per_user()]

    def entries(self):
        """For each entry j <= l that somebody rated: its raters, with its place in their matrices."""
        raters = {}
        for user, items, _ in self.per_user():
            for a, b in zip(*np.triu_indices(len(items)), strict=True):
                raters.setdefault((items[a], items[b]), []).append((user, a, b))
        return raters


def weights_of(model):
    defaults = {"precision_fusion": 0.0, "sparsity": 0.0, "tau": np.inf}
    return defaults | model.params_ | {"pooled_variance": model.summary_.pooled_variance}


def solution_of(model):
    omegas = [model.user_precision(user).to_numpy() for user in model.user_coef_.index]
    return model.item_coef_.to_numpy(), model.user_coef_.to_numpy(), omegas


def pair_penalty(values, tau=np.inf):
    return sum(np.minimum(np.abs(a - b), tau).sum() for a, b in combinations(values, 2))


def mean_penalty(alpha, beta, w):
    return (
        w["item_fusion"] * pair_penalty(alpha, w["tau"]) + w["user_fusion"] * pair_penalty(beta, w["tau"])
    ) / 2


def entry_penalty(z, n_users, fusion, sparsity, tau):
    """The users who did not rate the entry share its best value, which is one of the kinks."""

    def with_shared(shared):
        values = np.r_[z, np.full(n_users - len(z), shared)]
        return fusion * pair_penalty(values, tau) + sparsity * np.minimum(np.abs(values), tau).sum()

    return min(with_shared(shared) for shared in [0.0, *z])


def objective(problem, alpha, beta, omegas, w, learns_precision=True):
    residuals = problem.residuals(alpha, beta)
    total = sum(e @ omega @ e for e, omega in zip(residuals, omegas, strict=True)) / 2 + mean_penalty(
        alpha, beta, w
    )
    if not learns_precision:
        return total
    total -= sum(np.linalg.slogdet(omega)[1] for omega in omegas) / 2
    prior, s2 = w["precision_prior"], w["pooled_variance"]
    for (j, k), raters in problem.entries().items():
        z = np.array([omegas[user][a, b] for user, a, b in raters])
        sparsity = 0 if j == k or not z.any() else w["sparsity"]
        total += entry_penalty(z, len(problem.x), w["precision_fusion"], sparsity, w["tau"])
        total += prior / 2 * np.mean(s2 * z - np.log(z) if j == k else 10 * s2**2 * z**2)
    return total


def _cvxpy():
    return pytest.importorskip("cvxpy", reason="needs CVXPY, whose solvers have no build for Python 3.15")


def _fusion(variable, n):
    cp = _cvxpy()
    first, second = np.triu_indices(n, 1)
    return cp.sum(cp.abs(variable[first] - variable[second]))


def best_mean(problem, omegas, w, near=None):
    """CVXPY's least objective over alpha and beta, less the precision's own terms.

    Under TLP it is that of the convex upper bound which touches at the coefficients `near`.
    """
    cp = _cvxpy()
    alpha, beta = (
        cp.Variable((len(problem.y), problem.x.shape[1])),
        cp.Variable((len(problem.x), problem.y.shape[1])),
    )
    cost = 0
    for (user, items, r), omega in zip(problem.per_user(), omegas, strict=True):
        e = r - alpha[items] @ problem.x[user] - problem.y[items] @ beta[user]
        cost += cp.sum_squares(np.linalg.cholesky(omega).T @ e) / 2
    for k, (variable, weight) in enumerate([(alpha, w["item_fusion"]), (beta, w["user_fusion"])]):
        cost += weight / 2 * _fusion(variable, variable.shape[0])
        if near is not None:
            first, second = np.triu_indices(variable.shape[0], 1)
            gap = near[k][first] - near[k][second]
            sign = np.sign(gap) * (np.abs(gap) > w["tau"])
            tangent = (
                cp.sum(cp.multiply(sign, variable[first] - variable[second])) - w["tau"] * np.abs(sign).sum()
            )
            cost -= weight / 2 * tangent
    return cp.Problem(cp.Minimize(cost)).solve(**SOLVER)


def best_precision(problem, residuals, w, diagonal_only=False):
    """CVXPY's least L1 objective over the precision matrices, less the coefficients' penalty."""
    cp = _cvxpy()
    n_users, prior, s2 = len(problem.x), w["precision_prior"], w["pooled_variance"]
    omegas = [cp.Variable((len(e), len(e)), symmetric=True) for e in residuals]
    cost = sum(e @ omega @ e - cp.log_det(omega) for e, omega in zip(residuals, omegas, strict=True)) / 2
    constraints = []
    for (j, k), raters in problem.entries().items():
        z = cp.hstack([omegas[user][a, b] for user, a, b in raters])
        if j != k and diagonal_only:
            constraints.append(z == 0)
            continue
        n_others = n_users - len(raters)
        everyone = cp.hstack([z, cp.Variable(n_others)]) if n_others else z
        cost += w["precision_fusion"] * _fusion(everyone, n_users)
        if j != k:
            cost += w["sparsity"] * cp.norm1(everyone) + 10 * prior / 2 * s2**2 * cp.sum_squares(z) / len(
                raters
            )
        elif prior > 0:
            cost += prior / 2 * cp.sum(s2 * z - cp.log(z)) / len(raters)
        else:
            constraints.append(z <= 1e4 / problem.ratings["rating"].var(ddof=0))
    return cp.Problem(cp.Minimize(cost), constraints).solve(**SOLVER)
