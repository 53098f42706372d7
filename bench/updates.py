"""Updates against a refit: their cost, and how far the model drifts.

    FUSEREC_DATA=folder python bench/updates.py --set ml-1m --share 0.1 --batches 10

A share of the `train` rows arrives in batches, in random order. Among them are all rows of some users and of
some items, with their features. Times are CPU times on one thread.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import fuserec
import numpy as np
import pandas as pd
import sets

NEW_IDS = 0.2  # The share of the late rows that new users bring, and new items likewise.


def split(train: pd.DataFrame, share: float, n_batches: int) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    random = np.random.default_rng(0)
    order = random.random(len(train))
    for side in ("user", "item"):
        ids = train[side].unique()
        order[train[side].isin(random.choice(ids, int(NEW_IDS * share * len(ids)), replace=False))] = -1
    rows, n_late = np.argsort(order, kind="stable"), int(share * len(train))
    batches = np.array_split(random.permutation(rows[:n_late]), n_batches)
    return train.iloc[rows[n_late:]], [train.iloc[batch] for batch in batches]


def features_of(data: sets.RatingSet, rows: pd.DataFrame) -> dict[str, Any]:
    tables = {"user": data.users, "item": data.items}
    return {f"{side}_features": t[t.index.isin(rows[side])] for side, t in tables.items() if t is not None}


def cpu_time(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    start = time.process_time()
    call(*arguments, **keywords)
    return time.process_time() - start


def scores(model: fuserec.FusedRecommender, test: pd.DataFrame) -> str:
    """Recall is the mean share of a user's held-out items rated 4 or more that are in their top ten."""
    mean, std = model.predict(test, return_std=True)
    errors, liked = mean - test["rating"], test[test["rating"] >= 4]
    lists = model.recommend(liked["user"].unique())
    hits = liked.merge(lists, on=["user", "item"], how="left")["rank"].notna()
    recall = hits.groupby(liked["user"].to_numpy()).mean().mean()
    rmse, covered = np.sqrt(np.mean(errors**2)), np.mean(abs(errors) < 1.645 * std)
    return f"RMSE {rmse:.4f}  recall {recall:.4f}  90% intervals cover {covered:.3f}"


def refit(data: sets.RatingSet, rows: pd.DataFrame) -> tuple[fuserec.FusedRecommender, float, float]:
    """The model, and the times of its fit and of its first list."""
    model = fuserec.FusedRecommender(**data.columns, n_jobs=1)
    seconds = cpu_time(model.fit, rows, **features_of(data, rows))
    return model, seconds, cpu_time(model.recommend, rows["user"].iloc[0])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--set", default="ml-1m", choices=sets.CASES)
    parser.add_argument("--split", default="test", choices=("tune", "test"))
    parser.add_argument("--share", type=float, default=0.1)
    parser.add_argument("--batches", type=int, default=10)
    parser.add_argument("--at", type=int, nargs="*", default=[], help="also compare after so many updates")
    args = parser.parse_args()
    data = sets.load(args.set, args.split)
    first, batches = split(data.train, args.share, args.batches)
    model = refit(data, first)[0]
    print(f"no update       {scores(model, data.test)}", flush=True)
    seconds = []
    for k, batch in enumerate(batches, 1):
        seconds.append(cpu_time(model.update, batch, **features_of(data, batch)))
        if k < len(batches) and k not in args.at:
            continue
        for_lists = cpu_time(model.recommend, batch["user"].iloc[0])
        fresh, fit, lists = refit(data, pd.concat([first, *batches[:k]]))
        print(f"{k:3} updates     {scores(model, data.test)}")
        print(f"    refit       {scores(fresh, data.test)}")
        median, most = np.median(seconds) / fit, max(seconds) / fit
        print(f"    time        median {median:.3f}, most {most:.3f} of a fit of {fit:.1f} s")
        print(
            f"    with lists  {(seconds[-1] + for_lists) / (fit + lists):.3f} of {fit + lists:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
