"""Splits each user's ratings into parts. It works on distinct cells, sorted by user."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

PARTS = ("train", "tune", "test")
MAX_REPAIRED_ITEMS = 20_000  # the repair keeps a byte per pair of items


def shuffled_places(user: NDArray[np.integer], rng: np.random.Generator) -> NDArray[np.intp]:
    """A permutation that moves cells only within their user."""
    places = np.empty(len(user), dtype=np.intp)
    places[np.argsort(user + rng.random(len(user)) / 2, kind="stable")] = np.arange(len(user))
    return places


def split_cells(
    user: NDArray[np.integer], shares: Sequence[float], rng: np.random.Generator
) -> NDArray[np.intp]:
    """Each cell's part. A user's counts are the shares, rounded at random, with at least one in part 0."""
    if not (min(shares) >= 0 and shares[0] > 0 and abs(sum(shares) - 1) < 1e-9):
        raise ValueError(
            f"shares must not be negative, must leave some to train on and add up to 1: {shares}"
        )
    counts = np.bincount(user)
    rank = shuffled_places(user, rng) - (np.cumsum(counts) - counts)[user]
    position = (rank + rng.random(len(counts))[user]) / counts[user]
    return np.where(rank == 0, 0, np.searchsorted(np.cumsum(shares)[:-1], position, side="right"))


def repair(
    user: NDArray[np.integer], item: NDArray[np.integer], part: NDArray[np.intp], rng: np.random.Generator
) -> NDArray[np.intp]:
    """Moves cells to part 0 until it has every item, and every pair of items that some user rated.

    To move few, it makes the forced moves first (pairs with one rater), then those that complete a pair
    with one move, and only then those that take two. An item counts as a pair with itself.
    """
    n_items = int(item.max()) + 1
    if n_items > MAX_REPAIRED_ITEMS:
        raise ValueError(f"a repaired split takes at most {MAX_REPAIRED_ITEMS:,} items, not {n_items:,}")
    train = part == 0
    bounds = np.flatnonzero(np.diff(user)) + 1
    users = list(zip(np.split(item, bounds), np.split(train, bounds), strict=True))  # views into `train`
    users = [users[k] for k in rng.permutation(len(users))]

    raters = np.zeros((n_items, n_items), dtype=np.uint8)  # 0, 1, or 2 for more
    for items, _ in users:
        pairs = np.ix_(items, items)
        raters[pairs] = np.minimum(raters[pairs], 1) + 1
    for items, kept in users:
        kept[~kept] = (raters[np.ix_(items[~kept], items)] == 1).any(axis=1)

    lacking = raters  # from here on: non-zero while a co-rated pair is not in train
    for items, kept in users:
        lacking[np.ix_(items[kept], items[kept])] = 0
    for with_one_move in (True, False):
        for items, kept in users:
            needed = lacking[np.ix_(items[~kept], items[kept] if with_one_move else items)].any(axis=1)
            if needed.any():
                kept[~kept] = needed
                lacking[np.ix_(items[kept], items[kept])] = 0
    return np.where(train, 0, part)
