"""Accuracy of fuserec beside its peers, or of each of its stages, as a Markdown table.

FUSEREC_DATA=folder python bench/accuracy.py [--sets ml-100k coat] [--peers myFM] [--stages]
"""

import argparse
from dataclasses import replace

import numpy as np
from fuserec import metrics
from fuserec.baselines import BiasBaseline
from peers import PEERS
from sets import CASES, RatingSet, load


def against_peers(data: RatingSet, peers: list[str]) -> dict[str, str]:
    truth = data.test["rating"]
    mean, std = data.fit().predict(data.test, return_std=True)
    error = metrics.rmse(truth, mean)
    return {
        **{name: f"{metrics.rmse(truth, PEERS[name](data).predictions):.4f}" for name in peers},
        "fuserec quick": f"{metrics.rmse(truth, data.fit(effort='quick').predict(data.test)):.4f}",
        "fuserec": f"{error:.4f}",
        "90% coverage": f"{metrics.interval_coverage(truth, mean, std):.1%}",
        "log-likelihood": f"{metrics.log_likelihood(truth, mean, std):.3f}",
        "with a constant variance": f"{metrics.log_likelihood(truth, mean, np.full_like(std, error)):.3f}",
    }


def by_stage(data: RatingSet) -> dict[str, str]:
    """RMSE of shrunken offsets, and then as each part joins the rating model."""
    plain = replace(data, columns={})
    models = {
        "offsets": BiasBaseline().fit(data.train),
        "factors": replace(plain, users=None, items=None).fit(precision="diagonal"),
        "+ features": None if data.users is None and data.items is None else plain.fit(precision="diagonal"),
        "+ links": plain.fit(),
        "+ time or context": data.fit() if data.columns else None,
    }
    return {
        stage: "" if model is None else f"{metrics.rmse(data.test['rating'], model.predict(data.test)):.4f}"
        for stage, model in models.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sets", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--split", choices=["tune", "test"], default="test", help="the rows to score on")
    parser.add_argument("--stages", action="store_true", help="show what each stage adds, in place of peers")
    arguments = parser.parse_args()
    for position, name in enumerate(arguments.sets):
        data = load(name, arguments.split)
        row = {"set": name, **(by_stage(data) if arguments.stages else against_peers(data, arguments.peers))}
        if position == 0:
            print("|", " | ".join(row), "|\n" + "| --- " * len(row) + "|")
        print("|", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()
