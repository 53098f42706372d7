"""The default model on generated data of every shape, beside shrunken offsets.

python bench/random_shapes.py [--cases 200] [--most-ratings 1000000]

A case fails if its RMSE is more than 1% above that of the offsets, or if its 90% intervals cover less than
85% or more than 95%. The test suite runs the small ones among the first cases.
"""

import argparse
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from fuserec import FusedRecommender
from fuserec.baselines import BiasBaseline

FEWEST_TEST_ROWS = 3000  # A small case is drawn again until it has so many, or luck would decide it.
MOST_DRAWS = 300


@dataclass(frozen=True)
class Shape:
    n_users: int
    n_items: int
    per_user: int  # All items if the table is complete.
    rank: int
    offset_sd: float
    n_levels: int  # 0 for a continuous scale.
    shuffled: bool
    constant_item: bool
    twins: bool  # Two items get the same ratings.
    effort: Literal["normal", "quick"]

    @classmethod
    def draw(cls, seed: int, most_ratings: int) -> Shape:
        rng = np.random.default_rng(seed)

        def between(low: int, high: int) -> int:
            return round(np.exp(rng.uniform(np.log(low), np.log(max(high, low)))))

        n_items = between(2, 5000)
        per_user = n_items if rng.random() < 0.4 else between(2, min(n_items, 200))
        n_users = between(1, min(100_000, most_ratings // per_user))
        rank, offset_sd, n_levels = (
            rng.choice([0, 1, 3, 8]),
            rng.choice([0, 0.3, 0.8]),
            rng.choice([0, 2, 5, 10]),
        )
        shuffled, constant, twins = (rng.random(3) < [0.5, 0.3, 0.3]).tolist()
        effort: Any = ("normal", "quick")[seed % 2]
        plan = (
            int(rank),
            float(offset_sd),
            int(n_levels),
            shuffled,
            constant and n_items > 2,
            twins and n_items > 3,
        )
        return cls(n_users, n_items, per_user, *plan, effort)

    def ratings(self, rng: np.random.Generator) -> pd.DataFrame:
        user = np.repeat(np.arange(self.n_users), self.per_user)
        complete = self.per_user == self.n_items
        item = (
            np.arange(len(user)) % self.n_items
            if complete
            else (self.n_items * rng.random(len(user)) ** 2).astype(int)
        )
        rows = pd.DataFrame({"user": user, "item": item}).drop_duplicates(ignore_index=True)
        user, item = rows["user"].to_numpy(), rows["item"].to_numpy()
        source = np.where(self.twins & (item == 2), 1, item)
        users, items = (rng.normal(size=(n, 1 + self.rank)) for n in (self.n_users, self.n_items))
        value = self.offset_sd * (users[user, 0] + items[source, 0])
        value += 0.7 * (users[user, 1:] * items[source, 1:]).sum(axis=1) / np.sqrt(max(self.rank, 1))
        value += 0.8 * np.where(source == 1, rng.normal(size=self.n_users)[user], rng.normal(size=len(user)))
        if self.n_levels:
            value = np.clip(np.ceil(self.n_levels * (0.55 + value / 5)), 1, self.n_levels)
        if self.constant_item:
            value[item == 0] = self.n_levels or 1
        rows["rating"] = value
        return rows.sample(frac=1, random_state=rng) if self.shuffled else rows


@dataclass(frozen=True)
class Outcome:
    error_ratio: float  # Our RMSE over that of the offsets.
    coverage: float | None  # None where the scale, or so few ratings, allow no such claim.

    @property
    def passes(self) -> bool:
        return self.error_ratio <= 1.01 and (self.coverage is None or 0.85 <= self.coverage <= 0.95)


def run(shape: Shape, seed: int = 0) -> Outcome:
    rng = np.random.default_rng(seed)
    parts: list[pd.DataFrame] = []
    while sum(map(len, parts)) < FEWEST_TEST_ROWS and len(parts) < MOST_DRAWS:
        rows = shape.ratings(rng)
        is_test = rng.permutation(len(rows)) < max(len(rows) // 5, len(rows) > 1)
        train, test = rows[~is_test], rows[is_test]
        mean, std = FusedRecommender(effort=shape.effort).fit(train).predict(test, return_std=True)
        parts.append(test.assign(mean=mean, std=std, offsets=BiasBaseline().fit(train).predict(test)))
    test = pd.concat(parts)
    ours, theirs = (np.sum((test[name] - test["rating"]) ** 2) for name in ("mean", "offsets"))
    # The rating of a constant item is known exactly, and so lies within any interval.
    open_rows = test[test["item"] > (0 if shape.constant_item else -1)]
    covered = (open_rows["mean"] - open_rows["rating"]).abs() < 1.6449 * open_rows["std"]
    is_fair = shape.n_levels != 2 and len(covered) >= 500
    return Outcome(
        float(np.sqrt((ours + 1e-9) / (theirs + 1e-9))), float(covered.mean()) if is_fair else None
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--most-ratings", type=int, default=1_000_000)
    arguments = parser.parse_args()
    n_failed = 0
    for seed in range(arguments.cases):
        shape = Shape.draw(seed, arguments.most_ratings)
        outcome = run(shape, seed)
        n_failed += not outcome.passes
        print("ok    " if outcome.passes else "FAILED", seed, outcome, shape, flush=True)
    print(f"{arguments.cases - n_failed} of {arguments.cases} cases passed")
    raise SystemExit(n_failed > 0)


if __name__ == "__main__":
    main()
