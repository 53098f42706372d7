"""Tastes without ratings: the leading directions of who chose what."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from threadpoolctl import threadpool_limits

from fuserec.insight.stability import Half, Tastes

N_DIRECTIONS = 12


def choice_tastes(chosen: csr_array) -> Tastes:
    """From a matrix of users by items, with a 1 for each pair. Every user has at least one."""
    first = chosen.copy()
    first.data *= np.random.default_rng(0).random(chosen.nnz) < 0.5
    halves = [_directions(matrix) for matrix in (first, chosen - first)]
    return Tastes(_directions(chosen).points, halves if all(len(half.members) for half in halves) else [])


def _directions(chosen: csr_array) -> Half:
    """A correspondence analysis. Each point has length 1, so that how much a user chooses does not count."""
    from sklearn.utils.extmath import randomized_svd  # slow to import

    members = np.flatnonzero(chosen.sum(axis=1))
    chosen = chosen[members]
    if min(chosen.shape) < 2:
        return Half(members, np.zeros((len(members), 1)))
    by_user, by_item = (diags_array(np.maximum(chosen.sum(axis=axis), 1) ** -0.5) for axis in (1, 0))
    with threadpool_limits(1):  # its sums depend on the number of threads
        vectors, values, _ = randomized_svd(by_user @ chosen @ by_item, N_DIRECTIONS + 1, random_state=0)
    # What all users share is taken out. It is the direction of the square roots of their counts.
    shared = np.sqrt(chosen.sum(axis=1) / chosen.sum())
    points = (vectors - np.outer(shared, shared @ vectors)) * values
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return Half(members, np.where(lengths > 1e-5, points / np.maximum(lengths, 1e-5), 0).astype(np.float64))
