"""MovieLens 100K: the thesis's Table 4.2, and the correlations of its section 3.4.1 and appendix B."""

import os

import numpy as np
import pandas as pd

from fuserec.datasets import MovieLens, load_movielens
from fuserec.estimator import FusedRecommender
from fuserec.insight.correlations import item_correlations
from fuserec.metrics import rmse
from fuserec.model_selection import split_repaired
from fuserec.model_selection.per_user import PARTS
from fuserec.reproduce.figures import correlation_histogram, correlation_scatter
from fuserec.reproduce.methods import Split, baselines
from fuserec.reproduce.running import Result, Row, averages, gains, run_replicates

Source = str | os.PathLike[str] | None

FEWEST_RATINGS = 6  # Of an item that the thesis keeps.
TABLE_4_2 = pd.DataFrame(
    {
        "method": ["LM", "SOFT", "RSVD", "RLFM", "s-L1", "g-L1", "g-TLP"],
        "published_rmse": [1.0632, 0.9840, 0.9428, 0.9370, 0.9345, 0.9329, 0.9317],
    }
)
QUOTED_PAIRS = pd.DataFrame(
    [
        ("Star Wars (1977)", "Empire Strikes Back, The (1980)", 0.75),
        ("Empire Strikes Back, The (1980)", "Return of the Jedi (1983)", 0.72),
        ("Star Wars (1977)", "Return of the Jedi (1983)", 0.67),
        ("Godfather, The (1972)", "Godfather: Part II, The (1974)", 0.68),
        ("Die Hard 2 (1990)", "Die Hard: With a Vengeance (1995)", 0.75),
    ],
    columns=["title_a", "title_b", "published"],
)


def movielens(
    path: Source = None, replicates: int = 5, *, seed: int = 0, n_jobs: int | None = -1, verbose: bool = False
) -> Result:
    """Table 4.2 over several repaired splits. `path` is a MovieLens folder or zip; None downloads 100K."""
    data = load_movielens(path)
    ratings = data.ratings[data.ratings.groupby("item")["item"].transform("size") >= FEWEST_RATINGS]
    scores = run_replicates(_replicate, replicates, seed, n_jobs, verbose, data._replace(ratings=ratings))
    table = averages(scores, ["method"], ["rmse"]).merge(TABLE_4_2, how="left")
    pairs = [("g-TLP", other) for other in TABLE_4_2["method"][:-1]] + [("g-L1", "s-L1")]
    pairs += [("g-L1, conditional", "g-L1"), ("default model", "RLFM")]
    shares = scores[list(PARTS)].mean().to_frame().T
    return Result({"errors": table, "gains": gains(scores, pairs, "rmse"), "shares": shares}, scores)


def correlations(path: Source = None) -> Result:
    """The correlations that the thesis quotes, their distribution, and its two figures."""
    data = load_movielens(path)
    if data.items is None:
        raise ValueError("this MovieLens release has no file of titles")
    pairs = item_correlations(data.ratings)
    titles = data.items.set_index("item")["title"]
    titled = pairs.assign(title_a=pairs["item_a"].map(titles), title_b=pairs["item_b"].map(titles))
    either_way = pd.concat([titled, titled.rename(columns={"title_a": "title_b", "title_b": "title_a"})])
    quoted = QUOTED_PAIRS.merge(either_way, how="left").drop(columns=["item_a", "item_b"])
    spread = []
    for fewest in (5, 20, 100):
        kept = pairs["correlation"][pairs["n_users"] >= fewest]
        spread.append((fewest, len(kept), kept.median(), (kept > 0.7).mean()))
    distribution = pd.DataFrame(spread, columns=["min_users", "n_pairs", "median", "share_above_0.7"])
    figures = {
        "correlations": correlation_histogram(pairs),
        "correlations-by-users": correlation_scatter(pairs),
    }
    return Result({"quoted": quoted, "distribution": distribution}, figures=figures)


def _replicate(seed: int, data: MovieLens) -> list[Row]:
    parts = split_repaired(data.ratings, random_state=seed)
    shares = {name: len(part) / len(data.ratings) for name, part in zip(PARTS, parts, strict=True)}

    def score(prediction: np.ndarray) -> Row:
        return {"rmse": rmse(parts[-1]["rating"], prediction), **shares}

    split = Split(*parts, data.users, data.items, score)
    return [
        *split.baseline_rows(baselines(rlfm_factors=10, clip=True)),
        *split.self_tuned_rows(),
        split.fused_row("default model", split.fit(FusedRecommender(n_jobs=1)), conditional=True),
    ]
