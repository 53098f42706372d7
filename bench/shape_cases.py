"""Data of many shapes and scales, cut from the benchmark's sets or generated. Each has a `split` column."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from fuserec.datasets import load_movielens, make_planted, make_simulation

PARTS = ["train", "tune", "test"]


class Case(NamedTuple):
    ratings: pd.DataFrame
    users: pd.DataFrame | None = None  # Indexed by id.
    items: pd.DataFrame | None = None
    columns: dict[str, Any] = {}  # noqa: RUF012


@cache
def given(name: str) -> Case:
    path = Path(os.environ["FUSEREC_DATA"]) / name
    tables = (path / "users.csv", path / "items.csv")
    features = (pd.read_csv(table, index_col=0) if table.exists() else None for table in tables)
    return Case(pd.read_csv(next(path.glob("ratings.csv*"))), *features)


def dealt(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings.assign(split=np.random.default_rng(0).choice(PARTS, len(ratings), p=[0.6, 0.2, 0.2]))


def cut(name: str, n_users: int, n_items: int | None = None, per_user: int | None = None) -> Case:
    """Random users, the most rated items, and at most `per_user` train ratings each."""
    ratings = given(name).ratings
    ratings = ratings[ratings["user"].isin(ratings["user"].drop_duplicates().sample(n_users, random_state=0))]
    ratings = ratings[ratings["item"].isin(ratings["item"].value_counts().index[:n_items])]
    ratings = ratings.sample(frac=1, random_state=0)
    kept = ratings.groupby(["user", "split"]).cumcount() < (per_user or np.inf)
    return given(name)._replace(ratings=ratings[kept])


def thinned(name: str, n_train: int) -> Case:
    ratings = given(name).ratings.sample(frac=1, random_state=0)
    kept = ratings.groupby("split").cumcount() < np.where(ratings["split"] == "train", n_train, 10_000)
    return given(name)._replace(ratings=ratings[kept])


def rescaled(case: Case, change: Callable[[pd.Series], Any]) -> Case:
    return case._replace(ratings=case.ratings.assign(rating=change(case.ratings["rating"])))


def forward(case: Case, per_user: bool) -> Case:
    groups = case.ratings.groupby(case.ratings["user"] * per_user)
    split = pd.cut(groups["timestamp"].rank(pct=True), [0, 0.6, 0.8, 1], labels=PARTS)
    return case._replace(ratings=case.ratings.assign(split=split), columns={"time_col": "timestamp"})


def comoda(with_context: bool) -> Case:
    case = given("ldos-comoda")
    return case._replace(columns={"context_cols": [*case.ratings.columns[3:-1]]} if with_context else {})


def latest_small() -> Case:
    ratings, _, items = load_movielens(Path(os.environ["FUSEREC_DATA"]) / "formats/ml-latest-small")
    return Case(dealt(ratings), None, items.set_index("item").drop(columns="title"))


def planted(n_users: int, n_items: int, n: int, rank: int, noise: float) -> Case:
    rng = np.random.default_rng(0)
    user, item = np.divmod(rng.choice(n_users * n_items, n, replace=False), n_items)
    taste = (rng.normal(size=(n_users, rank))[user] * rng.normal(size=(n_items, rank))[item]).sum(axis=1)
    rating = taste / np.sqrt(max(rank, 1)) + noise * rng.normal(size=n)
    return Case(dealt(pd.DataFrame({"user": user, "item": item, "rating": rating})))


def simulated(data: Any) -> Case:
    return Case(data.ratings, data.users.set_index("user"), data.items.set_index("item"))


CASES: dict[str, Callable[[], Case]] = {
    "comoda": lambda: comoda(False),
    "comoda+context": lambda: comoda(True),
    "depaul": lambda: given("depaul-movie"),
    "latest-small": latest_small,
    "ml-100k:2k": lambda: thinned("ml-100k", 2000),
    "ml-100k:6k": lambda: thinned("ml-100k", 6000),
    "ml-100k:20k": lambda: thinned("ml-100k", 20_000),
    "douban:5k": lambda: thinned("douban", 5000),
    "coat:2k": lambda: thinned("coat", 2000),
    "ml-100k:40-users": lambda: cut("ml-100k", 40),
    "ml-1m:3-each": lambda: cut("ml-1m", 3000, per_user=3),
    "jester:4-each": lambda: cut("jester", 3000, per_user=4),
    "jester:10-items": lambda: cut("jester", 2000, 10),
    "ml-100k:20-items": lambda: cut("ml-100k", 943, 20),
    "jester:100-users": lambda: cut("jester", 100),
    "scale:0-1": lambda: rescaled(cut("ml-100k", 200), lambda r: 1.0 * (r >= 4)),
    "scale:rare-1": lambda: rescaled(cut("ml-100k", 200), lambda r: 1.0 * (r == 1)),
    "scale:1-10": lambda: rescaled(cut("jester", 300), lambda r: np.ceil((r + 10.01) / 2.002)),
    "scale:0-100": lambda: rescaled(cut("jester", 300), lambda r: np.round(5 * r + 50)),
    "skewed:exp": lambda: rescaled(cut("jester", 300), lambda r: np.exp(r / 4)),
    "skewed:lognormal": lambda: rescaled(planted(300, 200, 20_000, 2, 0.5), lambda r: np.exp(0.7 * r)),
    "skewed:counts": lambda: rescaled(planted(300, 200, 20_000, 2, 0.5), lambda r: np.floor(np.exp(0.7 * r))),
    "rank-3": lambda: planted(300, 200, 15_000, 3, 0.02),
    "rank-3:sparse": lambda: planted(600, 400, 12_000, 3, 0.1),
    "rank-1:sparse": lambda: planted(1500, 500, 10_000, 1, 0.2),
    "rank-2:sparse": lambda: planted(1500, 500, 18_000, 2, 0.3),
    "rank-20": lambda: planted(300, 200, 25_000, 20, 0.1),
    "noise": lambda: planted(300, 200, 10_000, 0, 1),
    "noise:sparse": lambda: planted(1000, 500, 4000, 0, 1),
    "simulation": lambda: simulated(make_simulation()),
    "simulation:large": lambda: simulated(make_simulation(300, 90)),
    "groups": lambda: simulated(make_planted(split_shares=(0.6, 0.2, 0.2))),
    "forward": lambda: forward(given("ml-100k"), False),
    "forward:per-user": lambda: forward(given("ml-100k"), True),
}
