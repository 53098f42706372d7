"""A Monte Carlo check of the thesis's theorems 3.4.1 and 3.4.2, and of their corollaries 3.4.3 and 3.4.4.

Twenty users in two groups rate all m items, which have one normal feature. A group's intercept and slope are
2 from the other's. A user's errors have variance 1, and correlate by 0.7^|j - l|. Only errors are redrawn.
Both fits are TLP: one is given the true precision matrix, and the other the identity.

With Z the design of the true groups, the theorems give the coefficients' covariance as

    inverse(Z' Omega Z)     and     inverse(Z'Z) Z' inverse(Omega) Z inverse(Z'Z).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuserec.estimator import FusedRecommender
from fuserec.reproduce.running import Result, Row, checked, run_replicates

GROUP_SIZE = 10
TRUTH = np.repeat([[-1.0, 1.0], [1.0, -1.0]], GROUP_SIZE, axis=0)  # Each user's intercept and slope.
COEFFICIENTS = ("intercept", "slope")
CORRELATION = 0.7
TAU = 1.0


@dataclass(frozen=True)
class Design:
    features: np.ndarray  # items x 2, with the constant
    covariance: np.ndarray

    @classmethod
    def draw(cls, n_items: int, seed: int) -> Design:
        feature, items = np.random.default_rng(seed).normal(size=n_items), np.arange(n_items)
        return cls(
            np.column_stack([np.ones(n_items), feature]), CORRELATION ** np.abs(items[:, None] - items)
        )

    def formula(self, fit: str) -> np.ndarray:
        """The variance of a group's two coefficients."""
        z = self.features
        if fit == "correlated":
            return np.diag(np.linalg.inv(z.T @ np.linalg.solve(self.covariance, z))) / GROUP_SIZE
        return np.diag(np.linalg.pinv(z) @ self.covariance @ np.linalg.pinv(z).T) / GROUP_SIZE


def theory(
    replicates: int = 400,
    *,
    sizes: Sequence[int] = (10, 40, 160),
    seed: int = 0,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> Result:
    """Each fit's variance beside its formula, and its prediction error, for growing numbers of items."""
    designs = {size: Design.draw(size, checked(seed)) for size in sizes}
    scores = run_replicates(_replicate, replicates, seed, n_jobs, verbose, designs)
    rows = []
    for (size, fit), part in scores.groupby(["n_items", "fit"], sort=False):
        row = {"n_items": size, "fit": fit, "groups_found": part["groups_found"].mean()}
        for name, formula in zip(COEFFICIENTS, designs[int(str(size))].formula(str(fit)), strict=True):
            variance = part[[f"{name}_first", f"{name}_last"]].var().mean()
            row |= {f"{name}_variance": variance, f"{name}_formula": formula}
        rows.append(
            row | {"excess_error": part["excess_error"].mean(), "excess_error_se": part["excess_error"].sem()}
        )
    return Result({"variances": pd.DataFrame(rows)}, scores)


def _replicate(seed: int, designs: dict[int, Design]) -> list[Row]:
    rng = np.random.default_rng(seed)
    rows = []
    for size, design in designs.items():
        errors = rng.normal(size=(len(TRUTH), size)) @ np.linalg.cholesky(design.covariance).T
        ratings = TRUTH @ design.features.T + errors
        # Condition (iv') wants a weight that outgrows the root of the sample size.
        weights: dict[str, Any] = {"user_fusion": size**0.75, "item_fusion": 0, "penalty": "tlp", "tau": TAU}
        precisions: dict[str, Any] = {
            "correlated": pd.DataFrame(np.linalg.inv(design.covariance)),
            "independent": "identity",
        }
        for fit, precision in precisions.items():
            model = FusedRecommender(0, precision=precision, standardize=False, tol=1e-6, n_jobs=1, **weights)
            beta = model.fit(ratings, item_features=design.features[:, 1:]).user_coef_.to_numpy()
            rows.append({"n_items": size, "fit": fit, **_measures(beta)})
    return rows


def _measures(beta: np.ndarray) -> Row:
    """A new item's feature is standard normal, so the squared error beyond the noise is |beta - truth|^2."""
    return {
        "groups_found": np.array_equal(beta[:, None] == beta, TRUTH[:, None] == TRUTH),
        "excess_error": np.mean(np.sum((beta - TRUTH) ** 2, axis=1)),
        **{f"{name}_first": value for name, value in zip(COEFFICIENTS, beta[0], strict=True)},
        **{f"{name}_last": value for name, value in zip(COEFFICIENTS, beta[-1], strict=True)},
    }
