"""Coverage of 90% intervals where it is hardest, and the log loss of the levels' chances, as Markdown tables.

FUSEREC_DATA=folder python bench/uncertainty.py [--split tune]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from fuserec import FusedRecommender, metrics
from scipy.stats import norm
from sets import RatingSet, load


def covered(data: RatingSet, rows: pd.DataFrame | None = None, model: FusedRecommender | None = None) -> str:
    rows = data.test if rows is None else rows
    low, high = (model or data.fit()).predict_interval(rows)
    return f"{rows['rating'].between(low, high).mean():.1%}"


def coverage_row(data: RatingSet) -> list[str]:
    model = data.fit()
    listed = data.test.merge(model.recommend(n=50)[["user", "item"]])
    row = [covered(data, model=model), covered(data, listed, model)]
    for side in ("user", "item"):
        new = data.train[side].drop_duplicates().sample(frac=0.2, random_state=0)
        without = replace(data, train=data.train[~data.train[side].isin(new)])
        row.append(covered(without, data.test[data.test[side].isin(new)]))
    if "timestamp" not in data.train:
        return [*row, ""]
    rows = pd.concat([data.train, data.test])
    is_past = rows["timestamp"] <= rows["timestamp"].quantile(0.8)
    return [
        *row,
        covered(replace(data, train=rows[is_past], columns={"time_col": "timestamp"}), rows[~is_past]),
    ]


def log_loss_row(data: RatingSet) -> list[str]:
    model, truth = data.fit(), data.test["rating"]
    chances = model.predict_distribution(data.test)
    mean, std = model.predict(data.test, return_std=True)
    levels = chances.columns.to_numpy()
    cuts = np.r_[-np.inf, (levels[1:] + levels[:-1]) / 2, np.inf]
    normal = np.diff(norm.cdf((cuts - mean[:, None]) / std[:, None])).clip(1e-3)
    cut_normal = pd.DataFrame(normal / normal.sum(axis=1, keepdims=True), columns=chances.columns)
    return [f"{metrics.log_loss(truth, table):.4f}" for table in (cut_normal, chances)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["tune", "test"], default="test", help="the rows to score on")
    split = parser.parse_args().split
    print("| Set | All | Listed items | New users | New items | Forward |\n" + "| --- " * 6 + "|")
    for name in ("ml-100k", "douban", "movietweetings", "amazon-music"):
        print("|", " | ".join([name, *coverage_row(load(name, split))]), "|", flush=True)
    print("\n| Set | Normal | `predict_distribution` |\n" + "| --- " * 3 + "|")
    for name in ("ml-100k", "amazon-music", "polis", "frcsub"):
        print("|", " | ".join([name, *log_loss_row(load(name, split))]), "|", flush=True)


if __name__ == "__main__":
    main()
