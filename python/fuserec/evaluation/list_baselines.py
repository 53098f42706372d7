"""The lists that a recommender has to beat: most popular, trending, and item neighbours.

They see who chose what and when, and work on positions. Each gives a row of items per user, padded with -1.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuserec.tables import Columns, IdIndex, prepare_pairs

LIST_LENGTH = 10
Codes = NDArray[np.integer]


@dataclass(frozen=True)
class Choices:
    """Ratings or events, as no more than the choice of an item. A time may be missing."""

    user: Codes
    item: Codes
    time: NDArray[np.float64]
    shape: tuple[int, int]

    @cached_property
    def matrix(self) -> csr_array:
        """Users by items, with a 1 for each pair."""
        matrix = csr_array((np.ones(len(self.user), np.float32), (self.user, self.item)), shape=self.shape)
        matrix.data[:] = 1
        return matrix

    @cached_property
    def n_choosers(self) -> Codes:
        """Per item, how many users chose it."""
        return np.bincount(self.matrix.indices, minlength=self.shape[1])

    @property
    def has_time(self) -> bool:
        return bool(np.isfinite(self.time).any() and np.nanmin(self.time) < np.nanmax(self.time))

    @property
    def cells(self) -> NDArray[np.int64]:
        return self.user.astype(np.int64) * self.shape[1] + self.item

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return type(self)(self.user[keep], self.item[keep], self.time[keep], self.shape)

    def latest(self, share: float) -> NDArray[np.bool_]:
        return np.asarray(self.time >= np.nanquantile(self.time, 1 - share))


def popular_lists(seen: Choices, users: Codes, n: int) -> Codes:
    """The items that most users chose."""
    return _unseen_by_count(seen, seen.n_choosers, users, n)


def trending_lists(seen: Choices, users: Codes, n: int, share: float) -> Codes:
    """The items that most users chose in the latest `share` of the rows. All-time popularity breaks ties."""
    counts = seen.where(seen.latest(share)).n_choosers + seen.n_choosers / (seen.shape[0] + 1)
    return _unseen_by_count(seen, counts, users, n)


def most_popular(seen: Any, users: Any, n: int = LIST_LENGTH, columns: Columns | None = None) -> pd.DataFrame:
    """For each of the users, the `n` items most often in the pairs `seen`, less their own."""
    pairs = prepare_pairs(seen, columns)
    wanted = IdIndex.encode(users, "user id")[0]
    items, item = IdIndex.encode(pairs.item, "item id")
    user = wanted.lookup(pairs.user)
    own = Choices(user, item, np.full(len(user), np.nan), (len(wanted), len(items))).where(user >= 0)
    codes = np.arange(len(wanted))
    table = as_table(codes, _unseen_by_count(own, np.bincount(item), codes, n))
    return table.assign(user=wanted.take(table["user"]), item=items.take(table["item"]))


def as_table(users: Codes, lists: Codes) -> pd.DataFrame:
    row, place = np.nonzero(lists >= 0)
    return pd.DataFrame({"user": users[row], "rank": place + 1, "item": lists[row, place]})


def _unseen_by_count(seen: Choices, counts: NDArray[Any], users: Codes, n: int) -> Codes:
    order = np.argsort(-counts, kind="stable")
    own, width = seen.matrix[users].tocoo(), len(order) + n
    taken = np.sort(own.row.astype(np.int64) * width + np.argsort(order)[own.col])
    starts = np.searchsorted(taken, np.arange(len(users)) * width)
    # A user's k-th free place is k, plus their taken places that have at most k free ones before them.
    free_before = taken - (np.arange(len(taken)) - starts[taken // width])
    owner, k = np.divmod(np.arange(len(users) * n), n)
    place = k + np.searchsorted(free_before, owner * width + k, side="right") - starts[owner]
    listed = np.where(counts[order] > 0, order, -1)
    return np.append(listed, np.full(n, -1))[place].reshape(len(users), n)
