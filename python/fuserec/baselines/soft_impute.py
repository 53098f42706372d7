"""Soft-Impute, of Mazumder, Hastie and Tibshirani (2010).

    minimise  1/2 sum over rated pairs (r_ij - mean - z_ij)^2 + penalty * nuclear norm of Z

A step fills the missing ratings from Z and soft-thresholds the singular values. The filled matrix is sparse
plus low rank, so it is never formed: its leading singular vectors come from one step of subspace iteration.
"""

import numpy as np

from fuserec.baselines.base import Baseline, Choice, Params, candidates
from fuserec.baselines.sample import Bilinear, Sample
from fuserec.tables import Columns

SPARE_DIRECTIONS = 8  # Kept beyond the rank of Z, so that the rank can grow.
MOST_STEPS = 2000


class SoftImpute(Baseline):
    """SOFT: matrix completion under a nuclear norm penalty, on ratings less their mean. It uses no features.

    penalty : in units of the ratings' standard deviation. "auto" walks down from the value that gives Z = 0.
    tol : it stops when a step changes the fitted ratings by this root mean square, in those units.
    """

    def __init__(
        self,
        penalty: Choice = "auto",
        *,
        tol: float = 2e-4,
        columns: Columns | None = None,
        clip: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(columns=columns, clip=clip, random_state=random_state)
        self.penalty = penalty
        self.tol = tol

    def _paths(self, sample: Sample) -> list[list[Params]]:
        ratings = sample.users.sums
        vector = np.random.default_rng(0).normal(size=ratings.shape[1])
        for _ in range(30):  # Power iteration for the largest singular value.
            vector = ratings.T @ (ratings @ (vector / (np.linalg.norm(vector) or 1)))
        largest = np.sqrt(np.linalg.norm(vector)) or 1.0
        values = candidates("penalty", self.penalty, largest * 0.75 ** np.arange(1, 20))
        return [[{"penalty": value} for value in values]]

    def _solve(self, sample: Sample, params: Params, warm: Bilinear | None) -> Bilinear:
        rng = np.random.default_rng(self.random_state)
        residual = sample.users.sums.copy()
        user, item = residual.tocoo().coords
        target = residual.data / sample.users.counts.data
        n_users, n_items = residual.shape
        left, right = (
            (np.zeros((n_users, 0)), np.zeros((n_items, 0))) if warm is None else (warm.users, warm.items)
        )
        basis, fitted = right, Bilinear(0, left, right)(user, item)
        for step in range(MOST_STEPS):
            width = min(left.shape[1] + SPARE_DIRECTIONS, n_users, n_items)
            basis = np.hstack([basis[:, :width], rng.normal(size=(n_items, max(width - basis.shape[1], 0)))])
            residual.data = target - fitted
            span = np.linalg.qr(residual @ basis + left @ (right.T @ basis)).Q
            projected = residual.T @ span + right @ (left.T @ span)
            basis, singular, rotation = np.linalg.svd(projected, full_matrices=False)
            kept = singular > params["penalty"]
            left, right = span @ rotation[kept].T * (singular[kept] - params["penalty"]), basis[:, kept]
            previous, fitted = fitted, Bilinear(0, left, right)(user, item)
            if step >= 10 and np.sqrt(np.mean((fitted - previous) ** 2)) <= self.tol:
                break
        return Bilinear(sample.mean, left, right)
