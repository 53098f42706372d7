"""Tables as the numeric arrays that `fuserec-bench --data` reads."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuserec.codebook import Codebook
from fuserec.estimator import FusedRecommender
from fuserec.files import atomic_write
from fuserec.tables import Columns, prepare_new_ratings, prepare_ratings


def export_arrays(
    folder: str | os.PathLike[str],
    train: Any,
    test: Any,
    *,
    user_features: Any = None,
    item_features: Any = None,
    **params: Any,
) -> None:
    """Codes ids, features and contexts as `fit` would, and writes an array per file.

    `params` are the estimator's, of which those that name columns count, such as `time_col`.
    A file has two 64-bit integers, its rows and its columns, and then its values row by row.
    """
    table = prepare_ratings(train, None, Columns.of(FusedRecommender(**params).get_params()))
    held_out = prepare_new_ratings(test, table.columns)
    if held_out is None:
        raise ValueError("the test table has no ratings")
    codebook, user_matrix, item_matrix = Codebook.fit(table, user_features, item_features)
    arrays: dict[str, NDArray[Any]] = {"user_features": user_matrix, "item_features": item_matrix}
    for part, ratings in (("train", table), ("test", held_out)):
        for name, values in vars(codebook.code_ratings(ratings)).items():
            arrays[f"{part}_{name}"] = np.empty(0) if values is None else values

    Path(folder).expanduser().mkdir(parents=True, exist_ok=True)
    for name, values in arrays.items():
        with atomic_write(Path(folder) / f"{name}.{values.dtype}") as file:
            file.write(np.array([*values.shape, 1][:2], dtype=np.int64).tobytes())
            file.write(values.tobytes())
