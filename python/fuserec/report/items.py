"""Example lists, similar items and links. Only items that enough people chose are named."""

from typing import Any

import numpy as np
import pandas as pd

from fuserec.estimator import FusedRecommender
from fuserec.evaluation.list_baselines import Choices
from fuserec.report.privacy import FEWEST_PEOPLE

N_EXAMPLES, EXAMPLE_LENGTH = 4, 5
N_SIMILAR_ROWS, N_SIMILAR = 6, 3
N_SEEDS_TRIED, N_NEIGHBOURS = 200, 30
N_LINKS = 12


def names_of(model: FusedRecommender, ids: Any) -> list[str]:
    """Each item's label, whole, or else its id."""
    items = model.fitted_.codebook.items
    labels = items.labels_of(items.ids.lookup(ids))
    return [f"item {one}" if label is None else str(label) for one, label in zip(ids, labels, strict=True)]


def examples(model: FusedRecommender, seen: Choices, top_rating: float | None) -> dict[str, Any]:
    """Lists for made-up histories, and similar items. Both start from popular items that are unlike."""
    by_count = np.argsort(-seen.n_choosers, kind="stable")[: (seen.n_choosers >= FEWEST_PEOPLE).sum()]
    common = model.fitted_.codebook.items.ids.take(by_count)
    similar = _unlike_seeds(model, common) if len(common) else {}
    histories = [[seed, *others[:1]] for seed, others in similar.items()][:N_EXAMPLES]
    return {
        "lists": [
            one for history in histories if (one := _example(model, history, common, top_rating))["rows"]
        ],
        "similar": [
            (names_of(model, [seed])[0], names_of(model, others[:N_SIMILAR]))
            for seed, others in similar.items()
            if others
        ],
    }


def _unlike_seeds(model: FusedRecommender, common: pd.Index) -> dict[Any, list[Any]]:
    """The most popular items that are no neighbours of each other, each with its neighbours."""
    table = model.similar_items(common[:N_SEEDS_TRIED], N_NEIGHBOURS)
    neighbours = table[table["similar_item"].isin(common)].groupby("item")["similar_item"].agg(list)
    reach = max(min(N_NEIGHBOURS, len(common) // (2 * N_SIMILAR_ROWS)), 1)
    seeds: dict[Any, list[Any]] = {}
    covered: set[Any] = set()
    for seed in common[:N_SEEDS_TRIED]:
        others = neighbours.get(seed, [])
        if len(seeds) < N_SIMILAR_ROWS and covered.isdisjoint([seed, *others[:N_SIMILAR]]):
            seeds[seed] = others
            covered.update([seed, *others[:reach]])
    return seeds


def _example(
    model: FusedRecommender, history: list[Any], common: pd.Index, top_rating: float | None
) -> dict[str, Any]:
    user = "made up"
    while model.fitted_.codebook.users.ids.lookup([user])[0] >= 0:
        user += "!"
    rows = pd.DataFrame({"user": user, "item": history})
    given: Any = {"events": rows} if top_rating is None else {"history": rows.assign(rating=top_rating)}
    top = model.recommend([user], EXAMPLE_LENGTH, candidates=common, reasons=True, **given)
    places = pd.Index(history).get_indexer(top["because"])
    return {
        "history": names_of(model, history),
        "rows": list(zip(names_of(model, top["item"]), places, strict=True)),
    }


def links(model: FusedRecommender) -> dict[str, Any] | None:
    graph = model.item_graph()
    graph = graph[graph["n_users"] >= FEWEST_PEOPLE]
    if graph.empty:
        return None
    best = graph.head(N_LINKS)
    named = best.assign(first=names_of(model, best["item_a"]), second=names_of(model, best["item_b"]))
    return {"n": len(graph), "rows": named.to_dict("records")}
