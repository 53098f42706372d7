"""False discoveries and power of `item_graph` on planted links, and links in noise.

python bench/planted_links.py
"""

import numpy as np
import pandas as pd
from fuserec import FusedRecommender

N_ITEMS, N_LINKS, RATED_SHARE = 120, 10, 0.35


def planted_links(seed: int, correlation: float, n_users: int = 800) -> pd.DataFrame:
    """Offsets and two factors. The noise of the items 2k and 2k + 1 correlates, for k below N_LINKS."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n_users, N_ITEMS))
    first, second = noise[:, : 2 * N_LINKS : 2], noise[:, 1 : 2 * N_LINKS : 2]
    second[:] = correlation * first + np.sqrt(1 - correlation**2) * second
    taste = rng.normal(size=(n_users, 2)) @ rng.normal(size=(2, N_ITEMS))
    ratings = 0.3 * (taste + rng.normal(size=(n_users, 1)) + rng.normal(size=N_ITEMS)) + 0.8 * noise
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


def main() -> None:
    print("| Common raters | Correlation | Links found | False share |\n" + "| --- " * 4 + "|")
    for n_users, correlation in ((250, 0.8), (800, 0.3), (800, 0.5), (3200, 0.2), (3200, 0.3)):
        graphs = [
            FusedRecommender().fit(planted_links(seed, correlation, n_users)).item_graph()
            for seed in range(20)
        ]
        is_true = np.concatenate([true_links(graph) for graph in graphs]).astype(bool)
        found, false = is_true.sum() / (20 * N_LINKS), (~is_true).sum() / max(len(is_true), 1)
        print(f"| {n_users * RATED_SHARE**2:.0f} | {correlation} | {found:.0%} | {false:.1%} |", flush=True)
    noise = (shuffled_within_items(planted_links(seed, 0.5), seed) for seed in range(100))
    n_with_links = sum(not FusedRecommender().fit(ratings).item_graph().empty for ratings in noise)
    print(f"{n_with_links} of 100 sets show a link once their ratings are shuffled within items")


if __name__ == "__main__":
    main()
