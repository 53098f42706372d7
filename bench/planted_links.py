"""False discoveries and power of `item_graph` on planted links, and links in noise.

[FUSEREC_DATA=folder] python bench/planted_links.py
"""

import os

import numpy as np
import pandas as pd
from fuserec import FusedRecommender
from sets import load

N_ITEMS, N_LINKS, RATED_SHARE = 120, 10, 0.35


def planted_links(seed: int, correlation: float, n_users: int = 800, taste_sd: float = 0.0) -> pd.DataFrame:
    """Offsets, two factors, and noise that correlates between the items 2k and 2k + 1, for k below N_LINKS.

    Items that appeal to the same taste have a true partial correlation too, which here counts as false.
    """
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n_users, N_ITEMS))
    first, second = noise[:, : 2 * N_LINKS : 2], noise[:, 1 : 2 * N_LINKS : 2]
    second[:] = correlation * first + np.sqrt(1 - correlation**2) * second
    taste = rng.normal(size=(n_users, 2)) @ rng.normal(size=(2, N_ITEMS))
    ratings = (
        taste_sd * taste + 0.3 * (rng.normal(size=(n_users, 1)) + rng.normal(size=N_ITEMS)) + 0.8 * noise
    )
    user, item = np.nonzero(rng.random(ratings.shape) < RATED_SHARE)
    return pd.DataFrame({"user": user, "item": item, "rating": ratings[user, item]})


def true_links(graph: pd.DataFrame) -> pd.Series:
    return (
        (graph["item_a"] // 2 == graph["item_b"] // 2)
        & (graph["item_b"] < 2 * N_LINKS)
        & (graph["partial_correlation"] > 0)
    )


def shuffled_within_items(ratings: pd.DataFrame, seed: int) -> pd.DataFrame:
    return ratings.assign(
        rating=ratings.groupby("item")["rating"].transform(np.random.default_rng(seed).permutation)
    )


def on_real_sets() -> None:
    def rows_of(name: str) -> pd.DataFrame:
        return pd.concat([load(name).train, load(name, "tune").test, load(name).test], ignore_index=True)

    for name in ("ml-100k", "polis"):
        rows = rows_of(name)
        graph = FusedRecommender().fit(rows).item_graph()
        shuffled = [
            len(FusedRecommender().fit(shuffled_within_items(rows, k)).item_graph()) for k in range(10)
        ]
        print(
            f"{name}: {len(graph)} links, and {shuffled} after shuffles within items",
            graph.head(15),
            sep="\n",
        )
    rows = rows_of("ml-1m")
    found, other = (
        FusedRecommender().fit(rows[rows["user"] % 2 == half]).item_graph(fdr=fdr)
        for half, fdr in ((0, 0.05), (1, None))
    )
    both = found.merge(other, on=["item_a", "item_b"])
    same = (both["partial_correlation_x"] * both["partial_correlation_y"] > 0).sum()
    print(f"ml-1m: half of the users show {len(found)} links, and {same} have that sign in the other half")


def main() -> None:
    print("| Common raters | Correlation | Tastes | Links found | False share |\n" + "| --- " * 5 + "|")
    cases = [
        (400, 0.8, 0),
        (800, 0.5, 0),
        (800, 0.7, 0),
        (3200, 0.2, 0),
        (3200, 0.3, 0),
        (800, 0.5, 0.3),
        (3200, 0.3, 0.3),
    ]
    for n_users, correlation, taste_sd in cases:
        sets = (planted_links(seed, correlation, n_users, taste_sd) for seed in range(20))
        is_true = np.concatenate(
            [true_links(FusedRecommender().fit(rows).item_graph()) for rows in sets]
        ).astype(bool)
        found, false = is_true.sum() / (20 * N_LINKS), (~is_true).sum() / max(len(is_true), 1)
        tastes = "strong" if taste_sd else "none"
        print(
            f"| {n_users * RATED_SHARE**2:.0f} | {correlation} | {tastes} | {found:.0%} | {false:.1%} |",
            flush=True,
        )
    noise = (shuffled_within_items(planted_links(seed, 0.5), seed) for seed in range(100))
    n_with_links = sum(not FusedRecommender().fit(ratings).item_graph().empty for ratings in noise)
    print(f"{n_with_links} of 100 sets show a link once their ratings are shuffled within items")
    if os.environ.get("FUSEREC_DATA"):
        on_real_sets()


if __name__ == "__main__":
    main()
