"""A test of the model on held-out rows, from nothing but the rows that it holds."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fuserec import _core
from fuserec.estimator import FusedRecommender
from fuserec.evaluation.scoring import liked_threshold, score_split, score_table
from fuserec.evaluation.splits import Split, split_events, split_ratings
from fuserec.fitting.inputs import rating_columns
from fuserec.fitting.pipeline import Fitted
from fuserec.fitting.refitting import without_reading
from fuserec.model_selection.splits import rated_rows
from fuserec.report.privacy import FEWEST_PEOPLE

TEST_SIZE = 0.2
FEWEST_HELD_OUT = 30


@dataclass(frozen=True)
class Trial:
    split: Split
    model: FusedRecommender  # fitted without the held-out rows
    scores: pd.DataFrame


def held_out_trial(model: FusedRecommender) -> Trial | None:
    """What `evaluate` gives on its headline split. None if there are too few rows or people."""
    fitted = model.fitted_
    ratings, events = _rows(fitted)
    present = [str(name) for table in (ratings, events) if table is not None for name in table]
    features = {
        f"{side.name}_features": _features(fitted, side) for side in (_core.Role.user, _core.Role.item)
    }
    params = without_reading(model.get_params(deep=False))
    params |= {f"{name}_col": name for name in ("time", "count") if name in present}
    params["context_cols"] = [name for name in present if name.startswith("context")]
    refit = clone(model).set_params(**params)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The first fit gave them.
        splits = [split for split in _splits(refit, ratings, events) if _is_large_enough(split)]
        if not splits:
            return None
        split, liked = splits[-1], None if ratings is None else liked_threshold(ratings["rating"].to_numpy())
        refit.fit(split.ratings, events=split.events, **features)
    scores = score_table(score_split(refit, split, liked), liked)
    of_lists = [name for name in scores if str(name).startswith(("recall", "ndcg", "catalogue"))]
    scores.loc[scores["n_list_users"] < FEWEST_PEOPLE, of_lists] = np.nan
    return Trial(split, refit, scores[scores["n_users"] >= FEWEST_PEOPLE])


def _splits(
    model: FusedRecommender, ratings: pd.DataFrame | None, events: pd.DataFrame | None
) -> list[Split]:
    try:
        if ratings is None:
            return split_events(model, events, None, TEST_SIZE)
        frame, columns = rated_rows(ratings, rating_columns(model.get_params(deep=False), ratings, events))
        return split_ratings(model, frame, columns, events, None, TEST_SIZE)
    except ValueError:  # Nothing can be held out.
        return []


def _is_large_enough(split: Split) -> bool:
    return len(split.held) >= FEWEST_HELD_OUT and split.held["user"].nunique() >= FEWEST_PEOPLE


def _rows(fitted: Fitted) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """The ratings and the events. Items keep their ids, by which a known precision matrix is labelled."""

    def table(user: Any, item: Any, **more: Any) -> pd.DataFrame | None:
        given = {name: values for name, values in more.items() if len(values)}
        return (
            pd.DataFrame({"user": user, "item": fitted.codebook.items.ids.take(item), **given})
            if len(user)
            else None
        )

    user, item, rating, time, context = fitted.model.ratings()
    contexts = {
        f"context {c}": pd.Series(levels).where(levels >= 0).astype("category")
        for c, levels in enumerate(context.T)
    }
    ratings = table(user, item, rating=rating, time=time, **contexts)
    user, item, time, count = fitted.model.events()
    return ratings, table(user, item, time=time, count=count)


def _features(fitted: Fitted, role: _core.Role) -> pd.DataFrame | None:
    """The features that the model holds as numbers, and the titles. It does not keep other text."""
    items = fitted.codebook.items
    table = pd.DataFrame(fitted.model.features(role) if fitted.model.inputs.has_ratings else None).add_prefix(
        "x"
    )
    if role == _core.Role.item:
        codes = np.arange(len(items.ids))
        table = table.reindex(codes).set_axis(items.ids.take(codes))
        if items.labels is not None and items.words.n_words:
            table["title"] = items.labels_of(codes)
    return table.rename_axis(role.name) if table.size else None
