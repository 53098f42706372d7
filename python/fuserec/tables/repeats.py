"""One order for ratings, whatever order they came in, and one rating per cell."""

import numpy as np
from numpy.typing import NDArray


def sort_cells(cell: NDArray[np.int64]) -> NDArray[np.int64]:
    """Sorts the non-negative `cell` in place, and returns the row that each entry came from."""
    row_bits = len(cell).bit_length()
    if int(cell.max()).bit_length() + row_bits > 63:
        rows = np.argsort(cell)
        cell[:] = cell[rows]
        return rows
    # With the row in the low bits a plain sort does it, several times faster than argsort.
    cell <<= row_bits
    cell |= np.arange(len(cell))
    cell.sort()
    rows = cell & ((1 << row_bits) - 1)
    cell >>= row_bits
    return rows


def merge_repeats(
    cell: NDArray[np.int64], rating: NDArray[np.float64], time: NDArray[np.float64] | None
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """One row and one rating per cell, in the cells' order: the mean of the cell's latest ratings.

    A rating without a time is older than any with one. `cell` is overwritten.
    """
    rows = sort_cells(cell)
    merged = rating[rows]
    repeats = cell[1:] == cell[:-1]
    if not repeats.any():
        return rows, merged
    is_first = np.append(True, ~repeats)
    shared = np.flatnonzero(~is_first | np.append(repeats, False))
    age = np.zeros(len(shared)) if time is None else np.nan_to_num(-time[rows[shared]], nan=np.inf)
    order = np.lexsort((merged[shared], age, cell[shared]))  # by rating too, which fixes the sum's order
    age, values = age[order], merged[shared][order]
    group = np.cumsum(is_first[shared]) - 1
    starts = np.flatnonzero(is_first[shared])
    latest = age == age[starts][group]
    excess = (values - values[starts][group]) * latest  # so that equal ratings merge to exactly their value
    merged[shared[starts]] = values[starts] + np.bincount(group, excess) / np.bincount(group, latest)
    rows[shared] = rows[shared][order]
    return rows[is_first], merged[is_first]
