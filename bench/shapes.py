"""The default model on data of many shapes, beside simple methods and peers, as a Markdown table.

FUSEREC_DATA=folder python bench/shapes.py [--cases comoda noise] [--split tune]
"""

import argparse
from dataclasses import replace

import pandas as pd
import peers
from fuserec import metrics
from fuserec.baselines import BiasBaseline
from sets import RatingSet
from shape_cases import CASES

CMFREC_LAMBDAS = (2.0, 10.0)
MOST_FOR_SLOW_RIVALS = 25_000


def plain_features(table: pd.DataFrame | None) -> pd.DataFrame | None:
    """For the peers: genres as flags, and no column of text with very many levels."""
    if table is None:
        return None
    if "genres" in table:
        table = table.drop(columns="genres").join(table["genres"].str.get_dummies())
    return table[[name for name in table if table[name].dtype.kind in "iufb" or table[name].nunique() <= 50]]


def peer_errors(data: RatingSet) -> dict[str, float]:
    """On standardised ratings. myFM has rank 10 and history, and cmfrec the better of its penalties."""
    centre, spread = data.train["rating"].agg(["mean", "std"])
    train = data.train.assign(rating=(data.train["rating"] - centre) / spread)
    context = {} if "time_col" in data.columns else data.columns
    scaled = replace(data, folder="shape", train=train, items=plain_features(data.items), columns=context)
    peers.MYFM_RANK["shape"] = 10
    peers.MYFM_WITH_HISTORY.add("shape")

    def error(run: peers.Run) -> float:
        return metrics.rmse(data.test["rating"], centre + spread * run.predictions)

    def cmfrec_error(penalty: float) -> float:
        peers.CMFREC_LAMBDA["shape"] = penalty
        return error(peers.run_cmfrec(scaled))

    errors = {"cmfrec": min(map(cmfrec_error, CMFREC_LAMBDAS))}
    return errors | ({"myFM": error(peers.run_myfm(scaled))} if len(train) <= MOST_FOR_SLOW_RIVALS else {})


def rival_errors(data: RatingSet) -> dict[str, float]:
    models = {"offsets": BiasBaseline().fit(data.train)}
    if "context_cols" not in data.columns and len(data.train) <= MOST_FOR_SLOW_RIVALS:
        models["n_factors=0"] = data.fit(n_factors=0)
    errors = {
        name: metrics.rmse(data.test["rating"], model.predict(data.test)) for name, model in models.items()
    }
    return errors | peer_errors(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--split", choices=["tune", "test"], default="test", help="the rows to score on")
    arguments = parser.parse_args()
    print("| Case | Ratings | RMSE | 90% intervals cover | Best rival | Its RMSE |\n" + "| --- " * 6 + "|")
    for name in arguments.cases:
        ratings, users, items, columns = CASES[name]()
        train, held = (ratings[ratings["split"] == part] for part in ("train", arguments.split))
        data = RatingSet(name, name, train, held, users, items, columns)
        mean, std = data.fit().predict(held, return_std=True)
        error, covered = (
            metrics.rmse(held["rating"], mean),
            metrics.interval_coverage(held["rating"], mean, std),
        )
        rival, best = min(rival_errors(data).items(), key=lambda entry: entry[1])
        print(f"| {name} | {len(train):,} | {error:.4f} | {covered:.1%} | {rival} | {best:.4f} |", flush=True)


if __name__ == "__main__":
    main()
