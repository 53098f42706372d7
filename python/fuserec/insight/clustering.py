"""Points to groups, and how far two groupings agree."""

import warnings
from numbers import Integral

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb
from threadpoolctl import threadpool_limits

Labels = NDArray[np.intp]

FARTHEST = 0.8  # Points beyond this quantile of distance from the centre are drawn in to it.
MOST_POINTS = 20_000  # The centres are found on a sample of this size.
N_STARTS = 10


def check_n_groups(n_groups: int, n_owners: int, side: str) -> None:
    if isinstance(n_groups, bool) or not isinstance(n_groups, Integral) or not 1 <= n_groups <= n_owners:
        raise ValueError(
            f"n_groups must be a whole number from 1 to {n_owners}, the number of {side}s with ratings, "
            f"not {n_groups!r}"
        )


def cluster(points: NDArray[np.float64], n_groups: int, n_starts: int = N_STARTS) -> Labels:
    """K-means, in which a few extreme points get no group of their own. Equal points are never parted."""
    from sklearn.cluster import KMeans  # slow to import

    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    if not lengths.any():
        return np.zeros(len(points), dtype=np.intp)
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(points))[: max(MOST_POINTS, n_groups)])
    n_distinct = len(np.unique(points[rows], axis=0))
    if n_distinct > n_groups:
        radius = np.quantile(lengths[lengths > 0], FARTHEST)
        points = points * (radius / np.maximum(lengths, radius))
        n_distinct = len(np.unique(points[rows].astype(np.float32), axis=0))
    with threadpool_limits(1):  # its sums depend on the number of threads
        means = KMeans(min(n_groups, n_distinct), n_init=n_starts, random_state=0).fit(points[rows])
        return by_falling_size(means.predict(points))


def warn_if_fewer(labels: Labels, n_groups: int, reason: str) -> None:
    if (found := labels.max() + 1) < n_groups:
        warnings.warn(f"only {found} of {n_groups} groups could be formed: {reason}", stacklevel=4)


def by_falling_size(labels: NDArray[np.integer]) -> Labels:
    """The same partition, numbered from its largest group down."""
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def cohesion(labels: Labels, others: Labels, n_groups: int) -> NDArray[np.float64]:
    """Per group, how often two members share one of the `others` too: 1 if always, 0 if only by chance."""
    width = others.max(initial=0) + 1
    shared = np.bincount(labels * width + others, minlength=n_groups * width).reshape(n_groups, width)

    together = comb(shared, 2).sum(axis=1) / np.maximum(comb(shared.sum(axis=1), 2), 1)
    chance = comb(shared.sum(axis=0), 2).sum() / max(comb(len(labels), 2), 1)
    return np.clip((together - chance) / (1 - chance), 0, 1) if chance < 1 else np.zeros(n_groups)
