"""Top-ten lists: recall beside the most popular items and EASE, and speed beside NumPy.

python bench/lists.py [SET ...] [--split tune]
"""

import argparse
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import sets
from fuserec import FusedRecommender, metrics
from numpy.typing import NDArray
from scipy.sparse import csr_array

N = 10
RIDGES = (10, 30, 100, 200, 300, 500, 1000, 3000)
Scores = NDArray[np.floating]


class Rated:
    """Who rated what in the train rows."""

    def __init__(self, train: pd.DataFrame) -> None:
        self.user, self.users = pd.factorize(train["user"], sort=True)
        self.item, self.items = pd.factorize(train["item"], sort=True)
        self.matrix = csr_array((np.ones(len(train)), (self.user, self.item)))

    def best(self, scores: Scores) -> NDArray[np.intp]:
        """Each user's best unrated items, in no order. It overwrites the scores."""
        scores[self.user, self.item] = -np.inf
        return np.argpartition(scores, -N, axis=1)[:, -N:]

    def lists(self, scores: Scores) -> pd.DataFrame:
        best = self.best(scores)
        ranks = np.tile(np.arange(1, N + 1), len(best))
        return pd.DataFrame({"user": self.users.repeat(N), "rank": ranks, "item": self.items[best.ravel()]})

    def most_popular(self) -> pd.DataFrame:
        return self.lists(np.tile(self.matrix.sum(axis=0), (len(self.users), 1)))

    def ease(self, ridge: float) -> pd.DataFrame:
        """A ridge regression of each item on all the others."""
        inverse = np.linalg.inv((self.matrix.T @ self.matrix).toarray() + ridge * np.eye(len(self.items)))
        return self.lists(self.matrix @ (np.eye(len(inverse)) - inverse / np.diag(inverse)))


def quality(lists: pd.DataFrame, held_out: pd.DataFrame) -> dict[str, float]:
    return {
        "recall@10": metrics.recall_at_k(lists, held_out, N),
        "rating of hits": lists.merge(held_out, on=["user", "item"])["rating"].mean(),
    }


def compare_quality(data: sets.RatingSet, model: FusedRecommender, rated: Rated) -> pd.DataFrame:
    tune = sets.load(data.name, "tune").test
    ridge = max(RIDGES, key=lambda ridge: metrics.recall_at_k(rated.ease(ridge), tune, N))
    lists = {
        "fuserec": model.recommend(n=N),
        "fuserec, by rating": model.recommend(n=N, rank_by="rating"),
        f"EASE, ridge {ridge}": rated.ease(ridge),
        "most popular": rated.most_popular(),
    }
    return pd.DataFrame({name: quality(table, data.test) for name, table in lists.items()}).T


def seconds(call: Callable[[], Any], repeat: int = 7) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeat))


def compare_speed(data: sets.RatingSet, model: FusedRecommender, rated: Rated) -> pd.Series:
    """NumPy gets single precision and the model's number of factors, and does not sort or label its lists."""
    rng, rank = np.random.default_rng(0), model.params_["n_factors"]
    users, items = (rng.standard_normal((size, rank), dtype=np.float32) for size in rated.matrix.shape)
    history = data.train[data.train["user"] == rated.users[0]].assign(user="newcomer")
    times = {
        "all users, first call": seconds(model.recommend, repeat=1),
        "all users": seconds(model.recommend),
        f"NumPy at rank {rank}": (theirs := seconds(lambda: rated.best(users @ items.T))),
        "one user": seconds(lambda: model.recommend(rated.users[0])),
        "one new user, from history": seconds(lambda: model.recommend("newcomer", history=history)),
    }
    return pd.Series(
        {f"{name}, ms": 1e3 * time for name, time in times.items()}
        | {"NumPy / fuserec": theirs / times["all users"]}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=["ml-100k", "ml-1m"], metavar="SET")
    parser.add_argument("--split", choices=["tune", "test"], default="test", help="the rows to score on")
    parser.add_argument("--only", choices=["speed", "quality"])
    arguments = parser.parse_args()
    for name in arguments.sets:
        data = sets.load(name, arguments.split)
        model, rated = data.fit(), Rated(data.train)
        print(f"\n{name}")
        for part, compare in (("speed", compare_speed), ("quality", compare_quality)):
            if arguments.only in (None, part):
                print(compare(data, model, rated).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
