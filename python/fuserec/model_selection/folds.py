"""Folds for cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuserec.model_selection.per_user import shuffled_places
from fuserec.model_selection.splits import distinct_cells
from fuserec.tables import Columns, prepare_pairs


@dataclass(frozen=True)
class UserKFold:
    """A scikit-learn splitter that spreads each user's ratings evenly over the folds."""

    n_splits: int = 5
    random_state: int | None = 0
    columns: Columns | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.n_splits, Integral) or self.n_splits < 2:
            raise ValueError(f"n_splits must be a whole number, at least 2, not {self.n_splits!r}")

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """The positions of each fold's train and test rows."""
        pairs = prepare_pairs(X, self.columns)
        if len(pairs) < self.n_splits:
            raise ValueError(f"cannot make {self.n_splits} folds of {len(pairs)} ratings")
        context = [] if pairs.context is None else [column for _, column in pairs.context.items()]
        user, _, cell = distinct_cells(pairs.user, pairs.item, context)
        fold = shuffled_places(user, np.random.default_rng(self.random_state))[cell] % self.n_splits
        for k in range(self.n_splits):
            yield np.flatnonzero(fold != k), np.flatnonzero(fold == k)
