"""What marks each segment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.fitting.settings import thread_count
from fuserec.insight.effects import feature_effects
from fuserec.insight.explaining import item_names
from fuserec.insight.segments import segments
from fuserec.insight.stability import Segments
from fuserec.insight.view import View

MOST_NAMED = 3
LEAST_Z = 3.0  # A group's own feature is typical if chance would hardly set it this far from everybody's.
LEAST_EFFECT = 0.25  # of the largest in any group
WELL_KNOWN = 0.2  # Favourites come from this share of the items: the most rated.
FEWEST_WELL_KNOWN, MOST_WELL_KNOWN = 30, 300


def group_effects(view: View, n_groups: int, params: Mapping[str, Any]) -> pd.DataFrame:
    return _relative_effects(view, segments(view, n_groups, params), thread_count(params["n_jobs"]))


def _relative_effects(view: View, found: Segments, threads: int) -> pd.DataFrame:
    effects = feature_effects(view, threads)
    return (effects - effects.mean()).groupby(found.labels).mean().rename_axis("group")


def describe_groups(view: View, n_groups: int, params: Mapping[str, Any]) -> pd.DataFrame:
    found, threads = segments(view, n_groups, params), thread_count(params["n_jobs"])
    sizes = np.bincount(found.labels)
    user, item, rating, _, _ = view.fitted.model.ratings()
    group_of_rating = found.labels[np.searchsorted(view.rated, user if view.side == "user" else item)]
    table = pd.DataFrame(
        {
            "size": sizes,
            "share": sizes / sizes.sum(),
            "stability": found.stability,
            "mean_rating": np.bincount(group_of_rating, rating) / np.bincount(group_of_rating),
            "typical": typical(view.features(), found),
            **preferences(view, found, threads),
            "favourites": _favourites(view, found, threads),
        }
    ).rename_axis("group")
    table.attrs["stability"] = found.overall_stability
    return table


def preferences(view: View, found: Segments, threads: int) -> dict[str, list[str]]:
    """Per group, the features of the other side that it "prefers" and "avoids"."""
    features = view.partners.features()
    effects = _relative_effects(view, found, threads) * features.std(ddof=0)
    effects.columns = pd.Index(
        [name if flag else f"higher {name}" for name, flag in _is_flag(features).items()]
    )
    least = LEAST_EFFECT * np.abs(effects.to_numpy()).max(initial=0)
    return {
        name: [", ".join(_largest(sign * row, least)) for _, row in effects.iterrows()]
        for name, sign in (("prefers", 1), ("avoids", -1))
    }


def _largest(values: pd.Series, least: float) -> list[str]:
    return list(values[values > max(least, 1e-12)].nlargest(MOST_NAMED).index)


def _is_flag(features: pd.DataFrame) -> pd.Series:
    """Missing values lie between 0 and 1, but are all equal."""
    rounded = features.round(9)
    return (rounded.min() >= 0) & (rounded.max() == 1) & (rounded.mask(rounded.isin([0, 1])).nunique() <= 1)


def typical(features: pd.DataFrame, found: Segments, fewest: int = 1) -> list[str]:
    """Flags that a group has more often than all do, and numbers that are higher or lower in it.

    Nothing that is named rests on fewer than `fewest` members: extreme values are drawn in to the mean of
    that many, and that many members must lie on the named side of everybody's mean.
    """
    if fewest > 1 and features.size:
        ordered = np.sort(features.to_numpy(), axis=0)
        features = features.clip(ordered[:fewest].mean(axis=0), ordered[-fewest:].mean(axis=0), axis=1)
    groups, usual = features.groupby(found.labels), features.mean()
    means = groups.mean()
    z = (means - usual) * np.sqrt(groups.count()) / features.std(ddof=0).where(features.nunique() > 1)
    n_above, n_below = (side.groupby(found.labels).sum() for side in (features > usual, features < usual))
    z = z.where(n_above.where(z > 0, n_below) >= fewest)
    is_flag = _is_flag(features)
    z.loc[:, ~is_flag] = z.loc[:, ~is_flag].abs()

    def compared(name: str, value: float) -> str:
        style = ".0%" if is_flag[name] else ",.0f" if abs(value) >= 9999.5 else ".4g"
        return f"{name} {value:{style}} (all: {usual[name]:{style}})"

    return [
        ", ".join(compared(name, means[name][group]) for name in _largest(row, LEAST_Z))
        for group, (_, row) in enumerate(z.iterrows())
    ]


def _favourites(view: View, found: Segments, threads: int) -> list[str]:
    """For users, the well-known items that they like most beyond what all do. For items, the most rated."""
    items = view.partners if view.side == "user" else view
    by_count = np.argsort(-items.counts, kind="stable")[: len(items.rated)]
    chosen: list[NDArray[np.intp]]
    if view.side == "user":
        known = by_count[: np.clip(int(WELL_KNOWN * len(by_count)), FEWEST_WELL_KNOWN, MOST_WELL_KNOWN)]
        tastes, appeal = view.fitted.model.tastes(view.role, threads)
        centres = pd.DataFrame(tastes[view.rated]).groupby(found.labels).mean().to_numpy()
        lifts = (appeal[known] @ centre for centre in centres)
        chosen = [known[np.argsort(-lift, kind="stable")[: (lift > 1e-12).sum()]] for lift in lifts]
    else:
        labels = found.labels[np.searchsorted(view.rated, by_count)]
        chosen = [by_count[labels == group] for group in range(len(found.stability))]
    return [", ".join(item_names(items.owners, codes[:MOST_NAMED])) for codes in chosen]
