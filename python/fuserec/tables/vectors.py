"""Columns whose cells are vectors, such as the embeddings of a sentence encoder."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import GAPS, refuse_cells

Matrix = NDArray[np.float64]

MOST_COMPONENTS = 64  # Longer vectors are cut down to their principal components.
_SAMPLE = 200  # cells
_MOST_FOR_COMPONENTS = 20_000  # rows
_numbers_in = re.compile(r"""[^\s,;|\[\](){}"']+""").findall


def holds_vectors(column: pd.Series) -> bool:
    """Whether cells are lists of numbers, and not of codes, which are whole and never repeat."""
    cells = [cell for cell in column.dropna().head(_SAMPLE).tolist() if not _is_gap(cell)]
    vectors = [vector for vector in map(_parse, cells) if vector is not None]
    if not vectors or len(vectors) < len(cells):
        return False
    bare = any(isinstance(cell, str) and cell.lstrip()[0] not in "[({" for cell in cells)
    if min(map(len, vectors)) < (4 if bare else 2):  # Bare text such as "1 234,5" is one number.
        return False
    values = np.concatenate(vectors)
    if (values != np.round(values)).any():
        return True
    return len(set(map(len, vectors))) == 1 and any(len(set(vector)) < len(vector) for vector in vectors)


def to_vectors(column: pd.Series, what: str, length: int | None = None) -> Matrix:
    """A row per cell, of NaN if it is missing. All must have this length, or that of the first."""
    cells = column.tolist()
    present = np.array([not _is_gap(cell) for cell in cells], dtype=bool)
    vectors = [_parse(cell) if there else None for cell, there in zip(cells, present, strict=True)]
    lengths = np.array([-1 if vector is None else len(vector) for vector in vectors])
    refuse_cells(column, present & (lengths < 0), what, "is not a vector of numbers")
    length = int(next(iter(lengths[present]), 0)) if length is None else length
    refuse_cells(column, present & (lengths != length), what, f"does not have {length} numbers as others do")
    matrix = np.full((len(cells), length), np.nan)
    for row in np.flatnonzero(present):
        matrix[row] = vectors[row]
    refuse_cells(column, np.isinf(matrix).any(axis=1), what, "is not finite")
    return matrix


def principal_axes(matrix: Matrix) -> list[list[float]]:
    """The directions in which long vectors vary the most, or none if they are short enough as they are."""
    from sklearn.decomposition import PCA
    from threadpoolctl import threadpool_limits

    whole = matrix[~np.isnan(matrix).any(axis=1)]
    if matrix.shape[1] <= MOST_COMPONENTS or len(whole) < 2:
        return []
    whole = whole[:: len(whole) // _MOST_FOR_COMPONENTS + 1]
    # The result must not depend on the number of cores. Equal vectors have no variance to share out.
    with threadpool_limits(1), np.errstate(invalid="ignore"):
        pca = PCA(min(MOST_COMPONENTS, len(whole) - 1), random_state=0).fit(whole)
    return np.round(pca.components_, 5).tolist()


def _is_gap(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip(" []").lower() in GAPS if len(cell) < 10 else False
    return len(cell) == 0 if pd.api.types.is_list_like(cell) else bool(pd.isna(cell))


def _parse(cell: Any) -> NDArray[np.float64] | None:
    try:
        vector = np.asarray(_numbers_in(cell) if isinstance(cell, str) else cell, dtype=np.float64)
    except TypeError, ValueError:
        return None
    return vector if vector.ndim == 1 else None
