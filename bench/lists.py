"""Lists beside the most popular items, trending, EASE and implicit's ALS.

python bench/lists.py [CASE ...] [--only recall|speed|diversity|new-items|latency] [--split tune]
"""

import argparse
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import list_cases
import numpy as np
import pandas as pd
from fuserec import FusedRecommender, _core
from list_cases import CASES, Split
from list_peers import Chosen


def recall(data: Split) -> pd.Series:
    """Each peer gets the best of its settings on the rows that it is scored on."""
    chosen, users, n = Chosen(data.train), data.liked["user"].unique(), data.case.n
    lists = data.fit().recommend(users, n)
    scores = {
        "fuserec": data.recall(lists),
        "quick": data.recall(data.fit(effort="quick").recommend(users, n)),
    }
    scores["popular"] = data.recall(chosen.most_popular(users, n))
    if data.case.protocol != "random":
        scores["trending"] = data.recall(chosen.trending(users, n))
    scores["EASE"] = max(map(data.recall, chosen.ease(users, n)), default=np.nan)
    scores["ALS"] = max(data.recall(chosen.als(users, n, *settings)) for settings in data.case.als)
    return pd.Series(scores | {"rating of hits": data.rating_of_hits(lists)})


def speed(data: Split) -> pd.Series:
    """Seconds to fit on the train rows as events, and to make every user's list."""
    events, n = data.train[["user", "item"]], data.case.n
    chosen = Chosen(events)
    work: dict[str, Callable[[], pd.DataFrame]] = {
        "ALS": lambda: chosen.als(chosen.users, n, *data.case.als[0]),
        "default": lambda: FusedRecommender().fit(events=events).recommend(n=n),
        "quick": lambda: FusedRecommender(effort="quick").fit(events=events).recommend(n=n),
    }
    scores = {}
    for method, make in work.items():
        start, cpu_start = time.perf_counter(), time.process_time()
        lists = make()
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        scores |= {f"{method}, s": seconds, f"{method}, CPU s": cpu, f"{method}, recall": data.recall(lists)}
    return pd.Series(scores)


def diversity(data: Split) -> pd.Series:
    """Recall, and the share of a list's pairs of items in which one is among the other's 50 most similar."""
    model, scores = data.fit(), {}
    similar = model.similar_items(n=50)[["item", "similar_item"]].set_axis(["item_x", "item_y"], axis=1)
    for level in (0, 0.1, 0.3, 1):
        lists = model.recommend(data.liked["user"].unique(), data.case.n, diversity=level)[["user", "item"]]
        pairs = lists.merge(lists, on="user").query("item_x != item_y")
        scores |= {
            f"recall at {level}": data.recall(lists),
            f"alike at {level}": len(pairs.merge(similar)) / len(pairs),
        }
    return pd.Series(scores)


def new_items(data: Split) -> pd.Series:
    """A tenth of the items is hidden from the fit, and then ranked among themselves by their text."""
    assert data.items is not None
    items = data.items.drop(columns=data.items.select_dtypes("number").columns.difference(["item"]))
    new = items.sample(frac=0.1, random_state=0)
    rows = pd.concat([data.train, data.test])[["user", "item"]]
    is_new = rows["item"].isin(new["item"])
    train, test = rows[~is_new], rows[is_new & rows["user"].isin(rows["user"][~is_new])]
    hidden, users = Split(data.case, train, test, test, None, None, None), test["user"].unique()
    model = FusedRecommender().fit(events=train, item_features=items.drop(new.index))
    lists = {
        "fuserec": model.recommend(users, candidates=new["item"], item_features=new),
        "TF-IDF cosine": Chosen(train).by_text(users, 10, items, new["item"]),
    }
    return pd.Series({method: hidden.recall(table) for method, table in lists.items()})


def latency(n_items: int = 500_000) -> pd.Series:
    """Milliseconds in the C++ library for one user's list, on generated ratings with tags and a context."""
    rng, n_users = np.random.default_rng(0), n_items // 5
    user = np.repeat(np.arange(n_users), 30)
    item = 100 * (n_items // 100 * rng.random(len(user)) ** 2).astype(int) + user % 100
    ratings = pd.DataFrame(
        {"user": user, "item": item, "rating": rng.integers(1, 6, len(user)), "day": user % 2}
    )
    items = pd.DataFrame({"item": range(n_items + 1), "tag": [f"tag{k % 20}" for k in range(n_items + 1)]})
    fitted = (
        FusedRecommender(4, context_cols="day", max_pairs=0).fit(ratings, item_features=items[:-1]).fitted_
    )
    plain, nothing = _core.Occasion([], np.nan), _core.Additions()
    calls: dict[str, tuple[_core.Additions, _core.Occasion, dict[str, Any]]] = {
        "plain": (nothing, plain, {}),
        "exclude": (nothing, plain, {"exclude_items": np.arange(100)}),
        "context": (nothing, _core.Occasion([1], np.nan), {}),
        "new item": (fitted.codebook.extended(None, None, items[-1:])[1], plain, {}),
        "reasons": (nothing, plain, {"reasons": True}),
    }
    fitted.model.prepare_lists()
    scores = {}
    for name, (additions, occasion, more) in calls.items():
        ask = partial(fitted.model.recommend, additions=additions, occasion=occasion, n=10, **more)
        users = rng.integers(0, n_users, (200, 1))
        scores[name] = 1e3 * np.median([timeit.timeit(partial(ask, one), number=1) for one in users])
    return pd.Series(scores)


PARTS = {
    "recall": (recall, [*CASES]),
    "speed": (speed, ["anime", "online-retail", "gowalla"]),
    "diversity": (diversity, ["ml-100k", "online-retail"]),
    "new-items": (new_items, ["online-retail"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--split", choices=["tune", "test"], default="test", help="the rows to score on")
    parser.add_argument("--only", choices=[*PARTS, "latency"], default="recall")
    arguments = parser.parse_args()
    if arguments.only == "latency":
        print(latency().round(3).to_string())
        return
    measure, usual = PARTS[arguments.only]
    for name in arguments.cases or usual:
        scores = measure(list_cases.load(name, arguments.split)).dropna()
        print(f"{name}: " + "; ".join(f"{key} {value:.4f}" for key, value in scores.items()), flush=True)


if __name__ == "__main__":
    main()
