"""The data sets and splits on which lists are measured, read from the folder that FUSEREC_DATA names."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from fuserec import FusedRecommender

LIKED = 0.8  # of the top rating
ALS_GRID = ((32, 30, 1), (32, 100, 10), (64, 30, 3), (128, 30, 10), (128, 100, 30))  # factors, ridge, alpha


class Case(NamedTuple):
    folder: str
    protocol: str  # "random", "forward" in time, or each user's "last" row
    als: tuple[tuple[int, float, float], ...] = ALS_GRID
    n: int = 10
    with_views: bool = False


CASES = {
    "ml-100k": Case("ml-100k", "random"),
    "ml-1m": Case("ml-1m", "random"),
    "amazon-music": Case("amazon-music", "random"),
    "anime": Case("anime", "random", ((128, 30, 3),)),
    "anime+views": Case("anime", "random", ((128, 30, 3),), with_views=True),
    "movietweetings/forward": Case("movietweetings", "forward"),
    "amazon-music/forward": Case("amazon-music", "forward"),
    "ml-1m-dated/last": Case("ml-1m-dated", "last"),
    "online-retail": Case("online-retail", "random", ((256, 40, 10),)),
    "amazon-beauty/last": Case("amazon-beauty", "last"),
    "gowalla": Case("gowalla", "random", ((256, 30, 20),), n=20),
}


@dataclass(frozen=True)
class Split:
    case: Case
    train: pd.DataFrame
    test: pd.DataFrame  # Only users with train rows.
    liked: pd.DataFrame  # The test rows that count.
    views: pd.DataFrame | None
    users: pd.DataFrame | None
    items: pd.DataFrame | None

    def fit(self, **params: Any) -> FusedRecommender:
        time_col = None if self.case.protocol == "random" else "timestamp"
        count_col = "count" if "count" in self.train else None
        model = FusedRecommender(time_col=time_col, count_col=count_col, **params)
        ratings, events = (self.train, self.views) if "rating" in self.train else (None, self.train)
        return model.fit(ratings, events=events, user_features=self.users, item_features=self.items)

    def recall(self, lists: pd.DataFrame) -> float:
        """The mean, over users, of the share of their liked test items that are listed."""
        wanted = self.liked.groupby("user").size()
        found = lists[["user", "item"]].merge(self.liked).groupby("user").size()
        return float((found / wanted).sum() / len(wanted))

    def rating_of_hits(self, lists: pd.DataFrame) -> float:
        hits = lists[["user", "item"]].merge(self.test)
        return float(hits["rating"].mean()) if "rating" in hits else float("nan")


def load(name: str, split: str = "test") -> Split:
    """With `split="tune"` the test rows are set aside, and the rest is split in the same way."""
    if not os.environ.get("FUSEREC_DATA"):
        raise SystemExit("set FUSEREC_DATA to the folder of data sets")
    case = CASES[name]
    folder = Path(os.environ["FUSEREC_DATA"]) / case.folder
    rows = _read(folder, "ratings" if any(folder.glob("ratings.csv*")) else "events")
    assert rows is not None
    rows = rows.rename(columns={"position": "timestamp"})
    if case.protocol == "random":
        fitted = ["train", "tune"] if name == "gowalla" and split == "test" else ["train"]  # as published
        train, test = rows[rows["split"].isin(fitted)], rows[rows["split"] == split]
    else:
        train, test = _by_time(rows, case.protocol)
        if split == "tune":
            train, test = _by_time(train, case.protocol)
    test = test[test["user"].isin(train["user"])]
    liked = test[test["rating"] >= LIKED * rows["rating"].max()] if "rating" in rows else test
    views = _read(folder, "events") if case.with_views else None
    return Split(case, train, test, liked, views, _read(folder, "users"), _read(folder, "items"))


def _read(folder: Path, name: str) -> pd.DataFrame | None:
    path = next(folder.glob(f"{name}.csv*"), None)
    return None if path is None else pd.read_csv(path, low_memory=False)


def _by_time(rows: pd.DataFrame, protocol: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    if protocol == "forward":
        late = rows["timestamp"] > rows["timestamp"].quantile(0.9)
    else:
        times = rows.sample(frac=1, random_state=0).groupby("user")["timestamp"]  # Ties fall at random.
        late = (times.rank(method="first", ascending=False) == 1) & (times.transform("size") > 1)
        late = late.reindex(rows.index)
    return rows[~late], rows[late]
