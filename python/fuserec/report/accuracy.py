"""Held-out accuracy, from nothing but a fitted model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fuserec.estimator import FusedRecommender
from fuserec.evaluation.scoring import MODEL, Vector, accuracy, baseline_predictions
from fuserec.fitting.pipeline import FEWEST_HELD_OUT
from fuserec.insight.view import View
from fuserec.model_selection.per_user import split_cells

REFIT_SHARE = 0.1


@dataclass(frozen=True)
class Trial:
    """Ratings, and each method's mean and std for them from a fit that did not see them."""

    source: str  # "hold-out" or "validation" of the model's search, or "refit"
    truth: Vector
    predictions: dict[str, tuple[Vector, Vector]]

    def scores(self) -> pd.DataFrame:
        rows = [{"method": name, **accuracy(self.truth, *pair)} for name, pair in self.predictions.items()]
        return pd.DataFrame(rows)

    def gain(self) -> dict[str, Any]:
        """The share by which the RMSE is below the best baseline's, and whether that is beyond chance."""
        squares = {name: (self.truth - mean) ** 2 for name, (mean, _) in self.predictions.items()}
        own = squares.pop(MODEL)
        rival = min(squares, key=lambda name: squares[name].mean())
        saved = squares[rival] - own
        is_clear = len(own) >= 30 and abs(saved.mean()) > 2 * saved.std() / np.sqrt(len(own))
        share = 1 - np.sqrt(own.mean() / squares[rival].mean()) if squares[rival].any() else 0.0
        return {"rival": rival, "share": share, "is_clear": is_clear and share != 0}


def held_out_trial(model: FusedRecommender) -> Trial | None:
    """The search's own held-out ratings or, if it had none, a new split. None if ratings are too few."""
    codebook, held, ratings = model.fitted_.codebook, model.fitted_.held_out, model.training_ratings()
    columns = codebook.columns
    user, item, rating = model.fitted_.model.ratings()[:3]
    if held is not None:
        is_held = _among((user, item, rating), (held.user, held.item, held.rating))
        source = "hold-out" if is_held.sum() == len(held.rating) < len(rating) else "validation"
        train = ratings[~is_held] if source == "hold-out" else ratings
        ids = {
            columns.user: codebook.users.ids.take(held.user),
            columns.item: codebook.items.ids.take(held.item),
        }
        pairs, truth, own = pd.DataFrame(ids), held.rating, (held.prediction, held.std)
    else:
        is_held = split_cells(user, (1 - REFIT_SHARE, REFIT_SHARE), np.random.default_rng(0)) == 1
        if is_held.sum() < FEWEST_HELD_OUT:
            return None
        source, train, pairs, truth = "refit", ratings[~is_held], ratings[is_held], rating[is_held]
        refit = clone(model).set_params(label_col=None)
        own = refit.fit(train, **_encoded_features(model)).predict(pairs, return_std=True)
    return Trial(source, truth, {MODEL: own} | baseline_predictions(train, pairs, columns))


def _among(rows: tuple[Any, ...], wanted: tuple[Any, ...]) -> np.ndarray:
    """Marks one of the rows for each wanted one. To a baseline, rows that differ by context are the same."""
    tables = [pd.DataFrame(dict(enumerate(columns))) for columns in (rows, wanted)]
    pairs, wanted_pairs = ((t[0].astype(np.int64).to_numpy() << 32) + t[1].to_numpy() for t in tables)
    near = np.flatnonzero(np.isin(pairs, wanted_pairs))
    ours, theirs = (t.assign(k=t.groupby([0, 1, 2]).cumcount()) for t in (tables[0].take(near), tables[1]))
    marked = np.zeros(len(tables[0]), dtype=bool)
    marked[ours.reset_index().merge(theirs)["index"]] = True
    return marked


def _encoded_features(model: FusedRecommender) -> dict[str, pd.DataFrame]:
    """The features as the model holds them, under plain names that cannot be taken for an id or a title."""
    tables = {side: View(model.fitted_, side).features() for side in ("user", "item")}
    return {
        f"{side}_features": table.set_axis([f"x{k}" for k in range(table.shape[1])], axis=1)
        for side, table in tables.items()
        if table.shape[1]
    }
