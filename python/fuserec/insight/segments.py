"""Segments of users or items with like tastes, and how much of them is chance.

A model fitted to half of the ratings differs from the full one about as much as that one differs from the
truth. So stability is measured by fitting each half afresh, and cutting its segments in the same way.
"""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from fuserec import _core
from fuserec.fitting.pipeline import Fitted, fit_tables
from fuserec.fitting.refitting import without_reading
from fuserec.fitting.settings import WEIGHTS, thread_count
from fuserec.insight.clustering import check_n_groups, warn_if_fewer
from fuserec.insight.coefficients import fused_groups
from fuserec.insight.stability import Half, Segments, Tastes
from fuserec.insight.view import View

# Labels, descriptions and effects are separate calls, which should not each pay for the refits.
_KEPT: WeakKeyDictionary[_core.Model, dict[str, Tastes]] = WeakKeyDictionary()


def tastes_of(view: View, params: Mapping[str, Any]) -> Tastes:
    """Of the owners with ratings."""
    kept = _KEPT.setdefault(view.fitted.model, {})
    if view.side not in kept:
        points = _points(view, params)
        fits = _half_fits(view.fitted, params) if np.ptp(points, axis=0).any() else ()
        halves = [
            Half(np.searchsorted(view.rated, half.owners.ids.take(half.rated)), _points(half, params))
            for half in (View(fitted, view.side) for fitted in fits)
        ]
        kept[view.side] = Tastes(points, halves)
    return kept[view.side]


def segments(view: View, n_groups: int, params: Mapping[str, Any]) -> Segments:
    check_n_groups(n_groups, len(view.rated), view.side)
    found = Segments.whole(len(view.rated)) if n_groups == 1 else tastes_of(view, params).segments(n_groups)
    warn_if_fewer(found.labels, n_groups, f"the model finds no more distinct tastes among its {view.side}s")
    return found


def groups(view: View, feature: str | None, n_groups: int | None, params: Mapping[str, Any]) -> pd.Series:
    if n_groups is None:
        return fused_groups(view, feature)
    if feature is not None:
        raise ValueError("give `feature` or `n_groups`, not both")
    found = segments(view, n_groups, params)
    labels = pd.Series(found.labels, index=view.owners.index(view.rated), name="group", copy=True)
    labels.attrs["stability"] = found.overall_stability
    return labels


def _points(view: View, params: Mapping[str, Any]) -> NDArray[np.float64]:
    return view.fitted.model.tastes(view.role, thread_count(params["n_jobs"]))[0][view.rated]


def _half_fits(fitted: Fitted, params: Mapping[str, Any]) -> Iterator[Fitted]:
    """Their ids are the positions of the full model. Tastes need neither correlation nor time."""
    user, item, rating, _, context = fitted.model.ratings()
    contexts = {f"context {c}": pd.Categorical(levels) for c, levels in enumerate(context.T)}
    ratings = pd.DataFrame({"user": user, "item": item, "rating": rating, **contexts})
    features = [
        pd.DataFrame(values).add_prefix("x").rename_axis(role.name) if values.size else None
        for role in (_core.Role.user, _core.Role.item)
        for values in [fitted.model.features(role)]
    ]
    simple = without_reading(params)
    simple |= {name: "auto" for name in WEIGHTS if pd.api.types.is_list_like(params[name])}
    simple |= {"context_cols": list(contexts), "solver": "auto", "precision_prior": "auto", "random_state": 0}
    if not isinstance(params["precision"], str) or params["precision"] == "full":
        simple["precision"] = "diagonal"
    first = np.random.default_rng(0).permutation(len(ratings)) % 2 == 0
    for rows in (first, ~first):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            half = fit_tables(simple, ratings[rows], None, features[0], features[1], None)
        yield half
