"""A report is passed around, so it describes nothing that rests on a few people."""

from typing import Any

import numpy as np
import pandas as pd

FEWEST_PEOPLE = 10


def n_people(user: Any, group: Any, n_groups: int) -> np.ndarray:
    """How many distinct users each group has. Rows whose group is negative have none."""
    pairs = pd.unique((user.astype(np.int64) * n_groups + group)[group >= 0])
    return np.bincount(pairs % n_groups, minlength=n_groups)


def common_range(user: Any, values: Any) -> tuple[float, float] | None:
    """The lowest and the highest value that enough people reach."""
    by_user = pd.Series(values).groupby(user)
    if by_user.ngroups < 2 * FEWEST_PEOPLE:
        return None
    return by_user.min().nsmallest(FEWEST_PEOPLE).max(), by_user.max().nlargest(FEWEST_PEOPLE).min()
