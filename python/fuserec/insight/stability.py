"""Segments of tastes, how well they hold in each half of the data, and how many to cut."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fuserec.insight.clustering import Labels, cluster, cohesion

MOST_GROUPS = 8
SAMPLE_SIZE, QUICK_STARTS = 2000, 3  # enough to compare numbers of groups
TIE = 0.03  # Of numbers of groups that agree about as well, the largest says the most.
LEAST_AGREEMENT, CHANCE = 0.05, 1e-4  # a floor for the adjusted Rand index, and a p-value


class Half(NamedTuple):
    """Tastes as half of the rows show them."""

    members: NDArray[np.intp]  # rising positions among all who have tastes
    points: NDArray[np.float64]


@dataclass(frozen=True)
class Segments:
    labels: Labels  # per member
    stability: NDArray[np.float64]  # per group
    is_beyond_chance: bool  # The halves, which share no row, are cut more alike than chance would have it.

    @classmethod
    def whole(cls, n_members: int) -> Self:
        return cls(np.zeros(n_members, dtype=np.intp), np.ones(1), False)

    @property
    def overall_stability(self) -> float:
        return float(self.stability[self.labels].mean())


@dataclass(frozen=True)
class Tastes:
    points: NDArray[np.float64]
    halves: list[Half]  # two, or none if all points are equal
    _cut: dict[int, Segments] = field(default_factory=dict)

    def segments(self, n_groups: int) -> Segments:
        if n_groups not in self._cut:
            self._cut[n_groups] = self._segments(n_groups)
        return self._cut[n_groups]

    def most_stable_number(self, smallest_group: int) -> int:
        """The number of groups at which the two halves are cut most alike. It is 1 if none beats chance."""
        if not self.halves:
            return 1
        shared = self._shared()
        sample = np.random.default_rng(0).permutation(len(shared[0]))[:SAMPLE_SIZE]
        points = [half.points[rows[sample]] for half, rows in zip(self.halves, shared, strict=True)]
        agreements = {
            k: _agreement(*(cluster(one, k, QUICK_STARTS) for one in points))
            for k in range(2, min(MOST_GROUPS, len(sample) // (2 * smallest_group)) + 1)
        }
        best = max(agreements.values(), default=0)
        return (
            max(k for k, value in agreements.items() if value >= max(best - TIE, LEAST_AGREEMENT))
            if best
            else 1
        )

    def _segments(self, n_groups: int) -> Segments:
        labels = cluster(self.points, n_groups)
        if not labels.any() or not self.halves:
            return Segments.whole(len(labels))
        cuts = [cluster(half.points, n_groups) for half in self.halves]
        stability = [
            cohesion(labels[half.members], cut, int(labels.max()) + 1)
            for half, cut in zip(self.halves, cuts, strict=True)
        ]
        agreement = _agreement(*(cut[rows] for cut, rows in zip(cuts, self._shared(), strict=True)))
        return Segments(labels, np.mean(stability, axis=0), agreement > 0)

    def _shared(self) -> tuple[NDArray[np.intp], ...]:
        """Each half's rows for those who are in both."""
        return np.intersect1d(self.halves[0].members, self.halves[1].members, return_indices=True)[1:]


def _agreement(first: Labels, second: Labels) -> float:
    """The adjusted Rand index, or 0 if it is negligible or may be chance."""
    from scipy.stats import chi2_contingency, contingency  # slow to import
    from sklearn.metrics import adjusted_rand_score

    index = float(adjusted_rand_score(first, second))
    if len(first) == 0 or index < LEAST_AGREEMENT:
        return 0.0
    return index if chi2_contingency(contingency.crosstab(first, second).count).pvalue < CHANCE else 0.0
