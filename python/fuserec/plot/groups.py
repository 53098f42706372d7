"""What marks each segment of users or items."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import FigureBase

from fuserec.estimator import FusedRecommender, Role
from fuserec.insight.view import View
from fuserec.plot.canvas import BLUE, ORANGE, canvas, label_rows, note

_COLOURS = LinearSegmentedColormap.from_list("effects", [ORANGE, "white", BLUE])
_WELL_KNOWN, _MEMBERS_ASKED = 60, 300
_MOST_WITH_NUMBERS = 10  # groups; beyond them, cells are too narrow


def group_profiles(
    model: FusedRecommender,
    n_groups: int = 5,
    *,
    side: Role = "user",
    n_rows: int = 12,
    figure: FigureBase | None = None,
) -> Any:
    """What each segment adds to a rating beyond what all do, for the features on which they differ most.

    Without item features, segments of users are shown by well-known items.
    """
    model._fitted.require_ratings("plot.group_profiles")
    view = View(model._fitted, side)
    labels = (model.user_groups if side == "user" else model.item_groups)(n_groups=n_groups)
    sizes = np.bincount(labels)
    if view.partners.owners.encoder.names:
        profiles = _by_feature(model.group_effects(side, n_groups), view.partners.features())
    elif side == "user":
        profiles = _by_item(model, labels, view.partners)
    else:
        return note(figure, "There are no user features by which to describe segments of items.")
    profiles = profiles[:n_rows]
    values = profiles.to_numpy()
    reach = np.abs(values).max(initial=0)
    if len(sizes) == 1 or reach == 0:
        return note(figure, "The segments do not differ.")

    drawn = canvas(figure, max(0.9 + 0.27 * len(profiles), 2.2))
    axes = drawn.subplots()
    cells = axes.pcolormesh(
        *(np.arange(n + 1) - 0.5 for n in values.shape[::-1]),
        values,
        cmap=_COLOURS,
        vmin=-reach,
        vmax=reach,
        edgecolors="white",
    )
    decimals = int(np.clip(1 - np.floor(np.log10(reach)), 0, 8))
    has_room = len(sizes) <= _MOST_WITH_NUMBERS
    for (row, column), value in np.ndenumerate(values) if has_room else ():
        colour = "white" if abs(value) > 0.65 * reach else "black"
        axes.text(column, row, f"{value:+z.{decimals}f}", ha="center", va="center", color=colour, fontsize=9)
    label_rows(axes, profiles.index, longest=40)
    names = [
        f"{k}\n{size:,} {side}{'s' * int(size != 1)}" if has_room else str(k) for k, size in enumerate(sizes)
    ]
    axes.set_xticks(range(len(sizes)), names, fontsize=9)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.invert_yaxis()
    bar = drawn.colorbar(cells, ax=axes, label="rating, against all", aspect=2.5 * max(len(profiles), 5))
    bar.outline.set_visible(False)
    bar.ax.tick_params(labelsize=9)
    return drawn


def _by_feature(effects: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """A row per feature, the most telling first. A flag counts whole, and a number by its std."""
    std_of_features = features.std(ddof=0).to_numpy()
    is_flag = np.isclose(features.min(), 0) & np.isclose(features.max(), 1)
    names = [
        name if flag else f"{name} up by {std:.2g}"
        for name, flag, std in zip(features, is_flag, std_of_features, strict=True)
    ]
    profiles = pd.DataFrame((effects.to_numpy() * np.where(is_flag, 1, std_of_features)).T, index=names)
    return profiles.take(np.argsort(-np.ptp(effects.to_numpy(), axis=0) * std_of_features, kind="stable"))


def _by_item(model: FusedRecommender, labels: pd.Series, items: View) -> pd.DataFrame:
    """A row per well-known item: each segment's predicted rating, less its own level and the item's."""
    known = np.argsort(-items.counts, kind="stable")[: min(_WELL_KNOWN, len(items.rated))]
    ids, titles = items.owners.ids.take(known), items.owners.labels_of(known)
    asked = labels.sample(frac=1, random_state=0).groupby(labels).head(_MEMBERS_ASKED)
    pairs = pd.MultiIndex.from_product([asked.index, ids], names=["user", "item"]).to_frame(index=False)
    means = (
        pd.DataFrame(model.predict(pairs).reshape(len(asked), -1)).groupby(asked.to_numpy()).mean().to_numpy()
    )
    means = means - means.mean(axis=1, keepdims=True)
    means -= np.average(means, axis=0, weights=np.bincount(labels))
    names = [f"item {item}" if title is None else title for item, title in zip(ids, titles, strict=True)]
    return pd.DataFrame(means.T, index=names).take(np.argsort(-np.ptp(means, axis=0), kind="stable"))
