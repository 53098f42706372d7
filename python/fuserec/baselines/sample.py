"""The numbers that a baseline is fitted on, and the form that every fitted one takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import StandardScaler

from fuserec.codebook import CodedRatings, Matrix

Vector = NDArray[np.float64]
Codes = NDArray[np.int32]

PAIRS_PER_PASS = 16_384


@dataclass(frozen=True)
class Bilinear:
    """prediction = level + users[i] . items[j]."""

    level: float
    users: Matrix
    items: Matrix

    @classmethod
    def additive(cls, level: float, user_effect: Vector, item_effect: Vector) -> Self:
        users = np.column_stack([user_effect, np.ones_like(user_effect)])
        return cls(level, users, np.column_stack([np.ones_like(item_effect), item_effect]))

    def __call__(self, user: Codes, item: Codes) -> Vector:
        prediction = np.full(len(user), float(self.level))
        for start in range(0, len(user), PAIRS_PER_PASS):
            part = slice(start, start + PAIRS_PER_PASS)
            prediction[part] += np.vecdot(self.users[user[part]], self.items[item[part]])
        return prediction


@dataclass(frozen=True)
class Margin:
    """The ratings as one side sees them: a row for each of its ids, and a column for each of the other's."""

    counts: csr_array  # of ratings
    sums: csr_array  # of standardised ratings
    features: Matrix  # standardised

    @property
    def n_ratings(self) -> Vector:
        return np.asarray(self.counts.sum(axis=1))

    def products(self, vectors: Matrix) -> Matrix:
        """For each row, the sum of v v' over the other side's vectors that it has ratings with."""
        return self.totals(vectors[:, :, None] * vectors[:, None, :])

    def totals(self, matrices: Matrix) -> Matrix:
        return np.asarray(self.counts @ matrices.reshape(len(matrices), -1)).reshape(-1, *matrices.shape[1:])


class Sample:
    """Ratings divided by their standard deviation, so that no grid depends on their units.

    Each side has one more row than it has ids. It has average features and no ratings, and stands for any
    unknown id, whose code is -1.
    """

    def __init__(self, rows: CodedRatings, user_features: Matrix, item_features: Matrix, unit: float) -> None:
        self.user, self.item, self.rating = rows.user, rows.item, rows.rating / unit
        self.mean = float(self.rating.mean())
        shape = (len(user_features) + 1, len(item_features) + 1)
        counts, sums = (
            csr_array((values, (rows.user, rows.item)), shape)
            for values in (np.ones(len(rows)), self.rating - self.mean)
        )
        self.users = Margin(counts, sums, _standardised(user_features))
        self.items = Margin(counts.T.tocsr(), sums.T.tocsr(), _standardised(item_features))


def _standardised(features: Matrix) -> Matrix:
    features = features[:, ~np.isnan(features).all(axis=0)]
    if features.size:
        features = np.nan_to_num(StandardScaler().fit_transform(features))
    return np.vstack([features, np.zeros(features.shape[1])])
