"""The regression-based latent factor model of Agarwal and Chen (2009).

    r_ij = mean + a_i + b_j + u_i . v_j + noise,      (a_i, u_i) ~ N(G x_i, C),    (b_j, v_j) ~ N(D y_j, E)

C and E are diagonal, with one variance for the effect and one for the factors. The authors fit it by
Monte Carlo EM. Here the E-step is variational: each row has a Gaussian posterior, and nothing is sampled.
"""

import numpy as np

from fuserec.baselines.base import Baseline, Choice, Params, candidates, ranks
from fuserec.baselines.sample import Bilinear, Margin, Sample
from fuserec.codebook import Matrix
from fuserec.tables import Columns

SWEEPS = 60
WARM_UP = 5  # Sweeps before the variances are learned, which would prune factors that are still random.
LEAST_VARIANCE = 1e-6


class RLFM(Baseline):
    """RLFM: effects and latent factors whose prior means are regressions on the features.

    n_factors : the thesis uses 6 in its simulation and 10 on MovieLens.
    ridge : the penalty on the regressions, whose features are standardised.
    """

    def __init__(
        self,
        n_factors: Choice = 10,
        ridge: Choice = "auto",
        *,
        columns: Columns | None = None,
        clip: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(columns=columns, clip=clip, random_state=random_state)
        self.n_factors = n_factors
        self.ridge = ridge

    def _paths(self, sample: Sample) -> list[list[Params]]:
        ridges = candidates("ridge", self.ridge, (0.1, 1, 10, 100))
        return [
            [{"n_factors": rank, "ridge": ridge} for ridge in ridges]
            for rank in ranks(self.n_factors, (3, 10))
        ]

    def _solve(self, sample: Sample, params: Params, warm: Bilinear | None) -> Bilinear:
        rng = np.random.default_rng(self.random_state)
        users, items = (
            _Rows(side, params["n_factors"], params["ridge"], rng) for side in (sample.users, sample.items)
        )
        squares, noise = np.sum((sample.rating - sample.mean) ** 2), 0.5
        for sweep in range(SWEEPS):
            users.update(items, noise)
            explained = items.update(users, noise)
            if sweep >= WARM_UP:
                noise = max((squares - explained) / len(sample.rating), LEAST_VARIANCE)
                users.learn_variances()
                items.learn_variances()
        effects = Bilinear.additive(sample.mean, users.mean[:, 0], items.mean[:, 0])
        return Bilinear(
            sample.mean,
            np.hstack([effects.users, users.mean[:, 1:]]),
            np.hstack([effects.items, items.mean[:, 1:]]),
        )


class _Rows:
    """One side's posteriors and prior. Column 0 is the effect, and the others are the factors."""

    def __init__(self, side: Margin, rank: int, ridge: float, rng: np.random.Generator) -> None:
        self.side, self.rated = side, side.n_ratings > 0
        self.design = np.column_stack([np.ones(len(side.features)), side.features])
        known = self.design[self.rated]
        self.regression = np.linalg.solve(known.T @ known + ridge * np.eye(known.shape[1]), known.T)
        self.mean = rng.normal(scale=0.1, size=(len(self.design), 1 + rank))
        self.covariance = np.zeros((*self.mean.shape, 1 + rank))
        self.prior_mean: Matrix = np.zeros_like(self.mean)
        self.prior_variance = np.full(1 + rank, 0.2)

    def second_moments(self) -> Matrix:
        return self.covariance + self.mean[:, :, None] * self.mean[:, None, :]

    def update(self, other: _Rows, noise: float) -> float:
        """The E-step and the regression. Returns the expected sum of squares that the fit explains."""
        # With w = (1, v), a rating less the other side's effect b is (a, u) . w + noise.
        w = np.column_stack([np.ones(len(other.mean)), other.mean[:, 1:]])
        second = other.second_moments()
        effect_squares, effect_times_w = second[:, 0, 0].copy(), second[:, 0].copy()
        effect_times_w[:, 0] = other.mean[:, 0]
        second[:, 0], second[:, :, 0] = w, w
        gram = self.side.totals(second)
        moments = self.side.sums @ w - self.side.counts @ effect_times_w

        self.covariance = np.linalg.inv(gram / noise + np.diag(1 / self.prior_variance))
        pull = moments / noise + self.prior_mean / self.prior_variance
        self.mean = np.vecdot(self.covariance, pull[:, None, :])
        self.prior_mean = self.design @ (self.regression @ self.mean[self.rated])
        self.mean[~self.rated] = self.prior_mean[~self.rated]

        by_effects = 2 * (self.side.sums @ other.mean[:, 0]).sum() - other.side.n_ratings @ effect_squares
        return float(by_effects + 2 * np.vdot(self.mean, moments) - np.vdot(gram, self.second_moments()))

    def learn_variances(self) -> None:
        squares = (self.mean - self.prior_mean) ** 2 + np.diagonal(self.covariance, axis1=1, axis2=2)
        variance = np.maximum(squares[self.rated].mean(axis=0), LEAST_VARIANCE)
        self.prior_variance = np.concatenate([variance[:1], np.full(len(variance) - 1, variance[1:].mean())])
