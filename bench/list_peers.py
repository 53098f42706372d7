"""The methods that fuserec's lists are compared with. They see who chose what, and not the ratings."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg.lapack import spotrf, spotri
from scipy.sparse import csr_matrix

EASE_RIDGES = (50, 200, 800)
EASE_MOST_ITEMS = 15_000  # It inverts a dense matrix of items by items.
BATCH = 1000


class Chosen:
    def __init__(self, train: pd.DataFrame) -> None:
        self.train = train
        user, self.users = pd.factorize(train["user"], sort=True)
        self.item, self.items = pd.factorize(train["item"], sort=True)
        self.matrix = csr_matrix((np.ones(len(train), np.float32), (user, self.item)))

    def lists(self, users: Any, n: int, score: Callable[[csr_matrix], NDArray[Any]]) -> pd.DataFrame:
        """Each user's best unseen items. `score` takes some users' rows of the matrix."""
        rows, best = self.users.get_indexer(users), []
        for start in range(0, len(rows), BATCH):
            seen = self.matrix[rows[start : start + BATCH]]
            scores = np.array(np.broadcast_to(score(seen), seen.shape), np.float32)
            scores[seen.nonzero()] = -np.inf
            best.append(np.argpartition(scores, -n, axis=1)[:, -n:].copy())
        return _table(users, self.items, np.vstack(best))

    def most_popular(self, users: Any, n: int) -> pd.DataFrame:
        counts = np.bincount(self.item)
        return self.lists(users, n, lambda _: counts)

    def trending(self, users: Any, n: int) -> pd.DataFrame:
        """The most popular items in the latest tenth of the rows."""
        times = self.train["timestamp"]
        counts = np.bincount(self.item, times >= times.quantile(0.9))
        return self.lists(users, n, lambda _: counts)

    def ease(self, users: Any, n: int) -> Iterator[pd.DataFrame]:
        """A ridge regression of each item on all the others, at each ridge."""
        for ridge in EASE_RIDGES if len(self.items) <= EASE_MOST_ITEMS else ():
            gram = (self.matrix.T @ self.matrix).toarray()
            gram[np.diag_indices_from(gram)] += ridge
            upper = spotri(spotrf(gram.T, overwrite_a=True)[0], overwrite_c=True)[0]
            weights = np.ascontiguousarray(upper.T + np.triu(upper, 1))
            weights /= -np.diag(weights)  # The diagonal only scores seen items, so it may stay.
            yield self.lists(users, n, lambda seen, weights=weights: seen @ weights)

    def als(self, users: Any, n: int, factors: int, regularization: float, alpha: float) -> pd.DataFrame:
        from implicit.cpu.als import AlternatingLeastSquares
        from threadpoolctl import threadpool_limits

        rows = self.users.get_indexer(users)
        with threadpool_limits(1, "blas"):  # It runs threads of its own.
            model = AlternatingLeastSquares(factors, regularization, alpha, iterations=15, random_state=0)
            model.fit(self.matrix, show_progress=False)
            return _table(users, self.items, model.recommend(rows, self.matrix[rows], N=n)[0])

    def by_text(self, users: Any, n: int, items: pd.DataFrame, candidates: pd.Series) -> pd.DataFrame:
        """The candidates by the sum of their TF-IDF cosines with the user's items."""
        from sklearn.feature_extraction.text import TfidfVectorizer

        texts = items.set_index("item").fillna("").agg(" ".join, axis=1)
        words = TfidfVectorizer().fit(texts)
        cosines = words.transform(texts[self.items]) @ words.transform(texts[candidates]).T
        scores = (self.matrix[self.users.get_indexer(users)] @ cosines).toarray()
        return _table(users, pd.Index(candidates), np.argpartition(scores, -n, axis=1)[:, -n:])


def _table(users: Any, items: pd.Index, best: NDArray[Any]) -> pd.DataFrame:
    return pd.DataFrame({"user": np.repeat(np.asarray(users), best.shape[1]), "item": items[best.ravel()]})
