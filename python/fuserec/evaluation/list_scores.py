"""Recall, NDCG and catalogue coverage of the model's lists and the baselines', with errors over users."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import _core, metrics
from fuserec.estimator import FusedRecommender
from fuserec.evaluation.list_baselines import (
    LIST_LENGTH,
    Choices,
    Codes,
    as_table,
    popular_lists,
    trending_lists,
)
from fuserec.evaluation.neighbours import nearest_items, neighbour_lists
from fuserec.evaluation.rating_scores import MODEL, Scores, standard_error
from fuserec.tables import prepare_pairs

POPULAR, TRENDING, NEIGHBOURS = "most popular", "trending", "item neighbours"
# The settings from which the baselines choose. Ties go to the first.
TRENDING_SHARES = (0.1, 0.03, 0.01, 0.3)
EXPONENTS, NEIGHBOUR_COUNTS = (0.5, 0.25, 0.75), (50, 15, 200)
TUNING_SHARE, MOST_TUNING_USERS = 0.15, 1000


def choices_of(model: _core.Model, shape: tuple[int, int] | None = None) -> Choices:
    """The ratings and the events that a model was fitted on."""
    ratings, events = model.ratings(), model.events()
    parts = [(ratings[0], ratings[1], ratings[3]), events[:3]]
    timed = [(user, item, time if len(time) else np.full(len(user), np.nan)) for user, item, time in parts]
    user, item, time = map(np.concatenate, zip(*timed, strict=True))
    return Choices(
        user, item, time, shape or (len(model.user_event_counts()), len(model.item_event_counts()))
    )


def score_lists(
    model: FusedRecommender, held: pd.DataFrame, subsets: Mapping[str, NDArray[np.bool_]]
) -> Iterator[tuple[str, str, Scores]]:
    """The scores per subset and method. A subset marks the held-out pairs that lists should hold.

    No list can hold a pair that the model was fitted on, so those do not count.
    """
    codebook = model.fitted_.codebook
    pairs = prepare_pairs(held, codebook.columns)
    user_ids, item_ids = codebook.users.ids.extended(pairs.user), codebook.items.ids.extended(pairs.item)
    seen = choices_of(model.fitted_.model, (len(user_ids), len(item_ids)))
    time = np.full(len(pairs), np.nan) if pairs.time is None else pairs.time
    test = Choices(user_ids.lookup(pairs.user), item_ids.lookup(pairs.item), time, seen.shape)
    fresh = subsets["all"] & ~np.isin(test.cells, seen.cells)
    if not fresh.any():
        return
    users, first = np.unique(test.user[fresh], return_index=True)
    own = model.recommend(pairs.user[fresh][first], n=LIST_LENGTH)[["user", "rank", "item"]]
    lists = {MODEL: own.assign(user=user_ids.lookup(own["user"]), item=item_ids.lookup(own["item"]))}
    is_forward = seen.has_time and (time >= np.nanquantile(seen.time, 0.9)).mean() > 0.5
    lists |= {name: as_table(users, top) for name, top in baseline_lists(seen, users, bool(is_forward))}
    for subset, chosen in subsets.items():
        if not (fresh & chosen).any():
            continue
        by_user = {name: _by_user(table, test.where(fresh & chosen)) for name, table in lists.items()}
        for name, scores in by_user.items():
            listed = lists[name][lists[name]["user"].isin(scores.index)]
            gap = by_user[MODEL]["recall"] - scores["recall"]
            yield subset, name, {
                "n_list_users": len(scores),
                "recall_at_10": scores["recall"].mean(),
                "recall_se": standard_error(scores["recall"]),
                "recall_gap_se": np.nan if name == MODEL else standard_error(gap),
                "ndcg_at_10": scores["ndcg"].mean(),
                "ndcg_se": standard_error(scores["ndcg"]),
                **_catalogue_coverage(listed, scores.index, seen.n_choosers > 0),
            }  # fmt: skip


def baseline_lists(seen: Choices, users: Codes, is_forward: bool) -> Iterator[tuple[str, Codes]]:
    """Each baseline's lists, at the settings that do best on a hold-out of `seen` that is like the test."""
    rest, held = _tuning_split(seen, is_forward)
    tuned = np.unique(held.user)

    def recall(lists: Codes) -> float:
        return float(_by_user(as_table(tuned, lists), held)["recall"].mean())

    share, exponent, k = TRENDING_SHARES[0], EXPONENTS[0], NEIGHBOUR_COUNTS[0]
    if len(tuned) and rest.has_time:
        share = max(
            TRENDING_SHARES, key=lambda share: recall(trending_lists(rest, tuned, LIST_LENGTH, share))
        )
    if len(tuned):
        found = dict(zip(EXPONENTS, nearest_items(rest, max(NEIGHBOUR_COUNTS), EXPONENTS), strict=True))
        exponent, k = max(
            ((exponent, k) for exponent in EXPONENTS for k in NEIGHBOUR_COUNTS),
            key=lambda both: recall(neighbour_lists(rest, tuned, LIST_LENGTH, found[both[0]], both[1])),
        )
    yield POPULAR, popular_lists(seen, users, LIST_LENGTH)
    if seen.has_time:
        yield TRENDING, trending_lists(seen, users, LIST_LENGTH, share)
    yield NEIGHBOURS, neighbour_lists(seen, users, LIST_LENGTH, nearest_items(seen, k, [exponent])[0], k)


def _tuning_split(seen: Choices, is_forward: bool) -> tuple[Choices, Choices]:
    rng = np.random.default_rng(0)
    is_held = seen.latest(TUNING_SHARE) if is_forward else rng.random(len(seen.user)) < TUNING_SHARE
    rest, held = seen.where(~is_held), seen.where(is_held)
    held = held.where(~np.isin(held.cells, rest.cells))
    return rest, held.where(np.isin(held.user, rng.permutation(np.unique(held.user))[:MOST_TUNING_USERS]))


def _by_user(lists: pd.DataFrame, wanted: Choices) -> pd.DataFrame:
    test = pd.DataFrame({"user": wanted.user, "item": wanted.item, "rating": 1.0})
    return metrics.list_scores_by_user(lists, test, LIST_LENGTH, threshold=1)


def _catalogue_coverage(
    lists: pd.DataFrame, users: pd.Index, in_catalogue: NDArray[np.bool_]
) -> dict[str, Any]:
    """The share of the items with training rows that some list holds, and its jackknife error.

    Leaving a user out loses the items that only their list holds.
    """
    lists, n_items = lists[in_catalogue[lists["item"]]], in_catalogue.sum()
    lost = lists.drop_duplicates("item", keep=False)["user"].value_counts().reindex(users, fill_value=0)
    return {
        "catalogue_coverage": lists["item"].nunique() / n_items,
        "catalogue_se": (len(users) - 1) * standard_error(lost) / n_items,
    }
