"""How the ratings of two items correlate, over the users who rated both."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from fuserec.tables import Columns, prepare_ratings

PRODUCTS_PER_BLOCK = 4_000_000
MOST_PAIRS = 50_000_000  # Rows of the result.


def item_correlations(
    ratings: Any, *, min_users: int = 5, n: int | None = None, columns: Columns | None = None
) -> pd.DataFrame:
    """Pearson's correlation for each pair of items that at least `min_users` users both rated.

    The columns are `item_a, item_b, correlation, n_users`. The best evidence comes first, which is
    |correlation| x sqrt(users), and `n` keeps only so many rows. A pair is left out if those users all gave
    one of its items the same rating. Memory grows with the result, and not with the square of the items.
    """
    if min_users < 2:
        raise ValueError(f"min_users must be at least 2, not {min_users}")
    if n is not None and n < 0:
        raise ValueError(f"n must be at least 0, not {n}")
    table = prepare_ratings(ratings, None, columns)
    if table.context is not None:
        raise ValueError("item correlations take one rating per user and item, so name no context columns")
    counts = np.bincount(table.item)
    centred = table.rating - (np.bincount(table.item, table.rating) / counts)[table.item]
    kept = counts[table.item] >= min_users
    values = centred[kept] / (np.abs(centred).max() or 1)
    cells, shape = (table.item[kept], table.user[kept]), (len(table.items), len(table.users))

    blocks: list[pd.DataFrame] = []
    for block in _blocks([csr_array((values**power, cells), shape) for power in range(3)], min_users):
        blocks = [*blocks, block] if n is None else [_by_evidence([*blocks, block]).head(n)]
        if sum(map(len, blocks)) > MOST_PAIRS:
            raise ValueError(
                f"more than the limit of {MOST_PAIRS:,} pairs qualify: raise min_users, or give n"
            )
    pairs = _by_evidence(blocks)
    return pairs.assign(**{side: table.items.take(pairs[side].to_numpy()) for side in ("item_a", "item_b")})


def _blocks(powers: list[csr_array], min_users: int) -> Iterator[pd.DataFrame]:
    """The pairs of each block of first items. `powers` holds ratings to the 0th, 1st and 2nd, by item."""
    rated, by_user = powers[0], [matrix.T.tocsr() for matrix in powers]
    work = np.cumsum(np.minimum(rated @ rated.sum(axis=0), rated.shape[0])) // PRODUCTS_PER_BLOCK
    for start, end in pairwise([0, *np.flatnonzero(np.diff(work)) + 1, len(work)]):
        together = (rated[start:end] @ by_user[0]).tocoo()
        wanted = (together.data >= min_users) & (together.row + start < together.col)
        a, b, n_users = together.row[wanted], together.col[wanted], together.data[wanted]
        sum_a, sum_b, squares_a, squares_b, products = (
            _entries(powers[p][start:end] @ by_user[q], a, b)
            for p, q in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
        )
        spread_a, spread_b = squares_a - sum_a**2 / n_users, squares_b - sum_b**2 / n_users
        varies = (spread_a > 1e-12 * squares_a) & (spread_b > 1e-12 * squares_b)
        correlation = (products - sum_a * sum_b / n_users)[varies] / np.sqrt((spread_a * spread_b)[varies])
        yield pd.DataFrame(
            {
                "item_a": a[varies] + start,
                "item_b": b[varies],
                "correlation": correlation.clip(-1, 1),
                "n_users": n_users[varies].astype(np.int64),
            }
        )


def _entries(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    matrix.sum_duplicates()  # Sorts each row, so that a look-up is a binary search.
    return np.asarray(matrix[rows, columns]) if len(rows) else np.empty(0)


def _by_evidence(blocks: list[pd.DataFrame]) -> pd.DataFrame:
    pairs = pd.concat(blocks)
    evidence = pairs["correlation"].abs() * np.sqrt(pairs["n_users"])
    return pairs.take(np.lexsort((pairs["item_b"], pairs["item_a"], -evidence))).reset_index(drop=True)
