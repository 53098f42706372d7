"""The benchmark's rating sets, read from the folder that FUSEREC_DATA names."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import fuserec
import pandas as pd

# The name of a case: its folder, and the further columns of the ratings that it uses.
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "ml-100k": ("ml-100k", {}),
    "ml-1m": ("ml-1m", {}),
    "jester": ("jester", {}),
    "douban": ("douban", {}),
    "coat": ("coat", {}),
    "ml-100k+time": ("ml-100k", {"time_col": "timestamp"}),
    "depaul-movie+context": ("depaul-movie", {"context_cols": ["time", "location", "companion"]}),
    "depaul-movie": ("depaul-movie", {}),
    "ciaodvd": ("ciaodvd", {}),
    "movietweetings": ("movietweetings", {}),
    "amazon-music": ("amazon-music", {}),
    "tripadvisor": ("tripadvisor", {}),
    "ciaodvd+time": ("ciaodvd", {"time_col": "timestamp"}),
    "movietweetings+time": ("movietweetings", {"time_col": "timestamp"}),
    "amazon-music+time": ("amazon-music", {"time_col": "timestamp"}),
    "tripadvisor+context": ("tripadvisor", {"context_cols": ["trip_type"]}),
    "polis": ("polis", {}),
    "frcsub": ("frcsub", {}),
}


@dataclass(frozen=True)
class RatingSet:
    name: str
    folder: str
    train: pd.DataFrame
    test: pd.DataFrame
    users: pd.DataFrame | None  # Indexed by id.
    items: pd.DataFrame | None
    columns: dict[str, Any] = field(default_factory=dict)  # Arguments of FusedRecommender.

    def fit(self, **params: Any) -> fuserec.FusedRecommender:
        model = fuserec.FusedRecommender(**{**self.columns, **params})
        return model.fit(self.train, user_features=self.users, item_features=self.items)


def load(name: str, split: str = "test") -> RatingSet:
    """The case's `train` rows, and those of `split` to score on."""
    if not os.environ.get("FUSEREC_DATA"):
        raise SystemExit("set FUSEREC_DATA to the folder of rating sets")
    folder, columns = CASES[name]
    path = Path(os.environ["FUSEREC_DATA"]) / folder
    ratings = pd.read_csv(next(path.glob("ratings.csv*")))
    train, test = (ratings[ratings["split"] == part].reset_index(drop=True) for part in ("train", split))
    users, items = (
        pd.read_csv(table, index_col=0) if table.exists() else None
        for table in (path / "users.csv", path / "items.csv")
    )
    return RatingSet(name, folder, train, test, users, items, columns)
