"""Item neighbours: a user's score for an item is the sum of its similarities to the items that they chose.

Each item keeps only its nearest neighbours, and products are taken in blocks, so that neither time nor memory
grows with the square of the catalogue.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuserec.evaluation.list_baselines import Choices, Codes, popular_lists

LONGEST_HISTORY = 300  # A longer one is sampled when pairs are counted, as its pairs are many and say little.
BLOCK_WORK = 8_000_000  # multiplications
SHRINKAGE = 5  # This many further users keep an item that few chose from looking like everything.

Neighbours = tuple[Codes, NDArray[np.float32]]  # Per item, its neighbours and their similarities, best first.


def nearest_items(seen: Choices, k: int, exponents: Sequence[float]) -> list[Neighbours]:
    """For each exponent e, the `k` items j with the highest n_ij / (n_i^(1 - e) (n_j + SHRINKAGE)^e).

    The n count the users who chose both items, or one. An exponent of 0.5 gives the cosine, and a lower one
    favours popular items.
    """
    by_user = _sampled(seen.matrix)
    by_item = by_user.T.tocsr()
    n_users = np.diff(by_item.indptr).astype(np.float32)
    found: list[Neighbours] = [
        (np.full((len(n_users), k), -1, np.int32), np.zeros((len(n_users), k), np.float32)) for _ in exponents
    ]
    for rows, both in _products(by_item, by_user):
        is_other = both.indices != np.repeat(np.arange(rows.start, rows.stop), np.diff(both.indptr))
        counts = both.data * is_other
        for e, (items, similarities) in zip(exponents, found, strict=True):
            both.data = counts * ((n_users + SHRINKAGE) ** -e)[both.indices]
            items[rows], similarities[rows] = _largest(both, k)
            similarities[rows] *= np.maximum(n_users[rows, None], 1) ** (e - 1)
    return found


def neighbour_lists(seen: Choices, users: Codes, n: int, neighbours: Neighbours, k: int) -> Codes:
    """By each item's first `k` neighbours. Popular items fill a list that they leave short."""
    similarity = _sparse(neighbours[0][:, :k], neighbours[1][:, :k], seen.shape[1])
    lowest = similarity.data.min(initial=1) / np.arange(2, n + 2, dtype=np.float32)
    filling = _sparse(popular_lists(seen, users, n), np.tile(lowest, (len(users), 1)), seen.shape[1])
    own, lists = seen.matrix[users], np.empty((len(users), n), np.int32)
    for rows, scores in _products(own, similarity):
        lists[rows] = _largest(scores.maximum(filling[rows]) - own[rows] * scores.data.max(initial=1), n)[0]
    return lists


def _sampled(matrix: csr_array) -> csr_array:
    lengths = np.diff(matrix.indptr)
    sample = matrix.copy()
    sample.data *= np.random.default_rng(0).random(matrix.nnz) * np.repeat(lengths, lengths) < LONGEST_HISTORY
    sample.eliminate_zeros()
    return sample


def _products(left: csr_array, right: csr_array) -> Iterator[tuple[slice, csr_array]]:
    """The product of a matrix of ones with another, in blocks of rows."""
    work = np.cumsum(left @ np.diff(right.indptr), dtype=np.float64)
    bounds = [0, *(np.flatnonzero(np.diff(work // BLOCK_WORK)) + 1), left.shape[0]]
    for start, stop in pairwise(bounds):
        yield slice(start, stop), left[start:stop] @ right


def _largest(matrix: csr_array, k: int) -> Neighbours:
    """The columns and the values of each row's `k` largest positive entries, falling."""
    places = np.full((matrix.shape[0], k), -1, np.intp)
    values = np.append(matrix.data, np.float32(0))  # The place -1 is that of the padding.
    lengths, starts = np.diff(matrix.indptr), matrix.indptr[:-1, None]
    places[:] = np.where(np.arange(k) < lengths[:, None], starts + np.arange(k), -1)
    for row in np.flatnonzero(lengths > k).tolist():
        start, stop = matrix.indptr[row : row + 2]
        places[row] = start + values[start:stop].argpartition(-k)[-k:]
    places = np.take_along_axis(places, np.argsort(-values[places], axis=1), axis=1)
    places[values[places] <= 0] = -1
    return np.append(matrix.indices, np.int64(-1))[places], values[places]


def _sparse(columns: Codes, values: NDArray[Any], width: int) -> csr_array:
    present = columns >= 0
    starts = np.append(0, np.cumsum(present.sum(axis=1)))
    return csr_array((values[present], columns[present], starts), shape=(len(columns), width))
