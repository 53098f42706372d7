"""The regularised singular value decomposition, by alternating least squares.

minimise  sum over rated pairs  (r_ij - level - a_i . b_j)^2 + penalty (|a_i|^2 + |b_j|^2)
"""

import numpy as np

from fuserec.baselines.base import Baseline, Choice, Params, candidates, ranks
from fuserec.baselines.sample import Bilinear, Margin, Sample
from fuserec.codebook import Matrix
from fuserec.tables import Columns

SWEEPS = 12  # Per step of a path, which starts from the step before.
FIRST_SWEEPS = 30


class RSVD(Baseline):
    """RSVD: a product of user and item vectors, with a ridge penalty per rating. It uses no features.

    The level is 0, as in the thesis, or the mean rating: tuning chooses.

    n_factors : the length of the vectors. "auto" tries 1, 3 and 10.
    penalty : for ratings divided by their standard deviation.
    """

    def __init__(
        self,
        n_factors: Choice = "auto",
        penalty: Choice = "auto",
        *,
        columns: Columns | None = None,
        clip: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(columns=columns, clip=clip, random_state=random_state)
        self.n_factors = n_factors
        self.penalty = penalty

    def _paths(self, sample: Sample) -> list[list[Params]]:
        penalties = candidates("penalty", self.penalty, 0.6 * 0.7 ** np.arange(18))
        return [
            [{"n_factors": rank, "centred": centred, "penalty": penalty} for penalty in penalties]
            for centred in (True, False)
            for rank in ranks(self.n_factors, (1, 3, 10))
        ]

    def _solve(self, sample: Sample, params: Params, warm: Bilinear | None) -> Bilinear:
        level = sample.mean if params["centred"] else 0.0
        # A direction that a stronger penalty has brought to zero needs a nudge to come back.
        shape = (len(sample.items.features), params["n_factors"])
        items = np.random.default_rng(self.random_state).normal(scale=0.1, size=shape)
        if warm is None:
            items[:, 0] += np.sqrt(abs(sample.mean - level))
        else:
            items += warm.items
        for _ in range(FIRST_SWEEPS if warm is None else SWEEPS):
            users = _ridge(sample.users, items, sample.mean - level, params["penalty"])
            items = _ridge(sample.items, users, sample.mean - level, params["penalty"])
        return Bilinear(level, users, items)


def _ridge(side: Margin, others: Matrix, offset: float, penalty: float) -> Matrix:
    """Each row's best vector, given the other side's. A row without ratings gets the average one."""
    n_ratings = side.n_ratings
    gram = side.products(others) + penalty * np.maximum(n_ratings, 1)[:, None, None] * np.eye(others.shape[1])
    moments = side.sums @ others + offset * (side.counts @ others)
    vectors = np.linalg.solve(gram, moments[:, :, None])[:, :, 0]
    vectors[n_ratings == 0] = vectors[n_ratings > 0].mean(axis=0)
    return vectors
