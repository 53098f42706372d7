"""The correlated errors of simulated ratings."""

import numpy as np
from numpy.typing import NDArray


def block_precisions(n_items: int) -> list[NDArray[np.float64]]:
    """Two precision matrices with three blocks each: thirds of the items, and every third item.

    The diagonal is 1. The a-th and b-th items of a block have the entry 0.9 (-1)^(a + b), so any two of
    them have a partial correlation of 0.9 or -0.9. Every submatrix has eigenvalues of at least 0.1.
    """
    items = np.arange(n_items)
    matrices = []
    for block in (items * 3 // n_items, items % 3):
        matrix = 0.1 * np.eye(n_items)
        for members in (np.flatnonzero(block == b) for b in range(3)):
            signs = (-1.0) ** np.arange(len(members))
            matrix[np.ix_(members, members)] += 0.9 * np.outer(signs, signs)
        matrices.append(matrix)
    return matrices


def error_covariance(
    precision: NDArray[np.float64], items: NDArray[np.integer], part: NDArray[np.integer], correlated: bool
) -> NDArray[np.float64]:
    """The covariance of one user's errors on `items`, whose `part` is 0 in train.

    With O the precision's submatrix, T the train items and H the others, the train errors have the
    covariance inverse(O_TT). The thesis expands this to all items without saying how. Here the others follow
    the model, given the train errors: e_H = B e_T + N(0, inverse(O_HH)), with B = -inverse(O_HH) O_HT.
    Without `correlated`, each part is on its own, with the inverse of its submatrix.
    """
    own = precision[np.ix_(items, items)]
    held = part > 0
    block = held if correlated else part
    covariance = np.linalg.inv(own * (block[:, None] == block))
    if not correlated:
        return covariance
    mixing = np.eye(len(items)) - covariance @ (own * np.outer(held, ~held))
    return mixing @ covariance @ mixing.T
