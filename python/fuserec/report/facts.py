"""The data that the model was fitted on, the effects of contexts, and how the fit went."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fuserec import plot
from fuserec.estimator import FusedRecommender
from fuserec.evaluation.formatting import decimals_for
from fuserec.evaluation.list_baselines import Choices
from fuserec.plot.fitting import searched_weights
from fuserec.report.privacy import FEWEST_PEOPLE, common_range, n_people


def data(model: FusedRecommender, seen: Choices) -> dict[str, Any]:
    core, codebook, features = model.fitted_.model, model.fitted_.codebook, model.features_
    user, _, rating = core.ratings()[:3]
    counts = {
        "rating": len(rating),
        "event": len(seen.user) - len(rating),
        "user": np.count_nonzero(np.diff(seen.matrix.indptr)),
        "item": np.count_nonzero(seen.n_choosers),
    }
    scale = common_range(user, rating)
    columns: dict[str, Any] = {
        "User features": features.query("used and side == 'user'")["column"],
        "Item features": features.query("used and side == 'item'")["column"],
        "Unused columns": features.query("not used")["column"],
        "Time": [] if codebook.columns.time is None else [codebook.columns.time],
        "Context": codebook.columns.context,
    }
    rows = {name: ", ".join(map(str, names)) for name, names in columns.items() if len(names)}
    if scale is not None:
        rows["Ratings"] = f"{scale[0]:.4g} to {scale[1]:.4g}, mean {rating.clip(*scale).mean():.3g}"
    if model.summary_.n_skipped:
        rows["Skipped rows"] = f"{model.summary_.n_skipped:,} without a rating"
    if model.summary_.n_merged:
        rows["Merged rows"] = f"{model.summary_.n_merged:,} that repeated a user and item"
    return {
        "counts": {name: n for name, n in counts.items() if n},
        "rows": rows,
        "has_ratings": core.inputs.has_ratings,
        "has_labels": codebook.items.labels is not None,
        "top_rating": (scale[1] if scale else float(rating.max())) if len(rating) else None,
        "is_binary": scale == (0, 1) and bool(np.isin(rating, (0, 1)).all()),
    }


def mean_rating_format(model: FusedRecommender, is_binary: bool) -> Callable[[float], str]:
    return "{:.0%}".format if is_binary else f"{{:z.{max(_decimals(model) - 1, 0)}f}}".format


def context(model: FusedRecommender) -> pd.DataFrame | None:
    """The levels that enough people rated in, of the columns that have two such levels to compare."""
    encoder = model.fitted_.codebook.context
    if not encoder.columns:
        return None
    user, _, _, _, codes = model.fitted_.model.ratings()
    people = {
        (column, level): n
        for c, (column, levels) in enumerate(zip(encoder.columns, encoder.levels, strict=True))
        for level, n in zip(levels, n_people(user, codes[:, c], len(levels)), strict=True)
    }
    effects = model.context_effects()
    effects["people"] = [people.get(key, 0) for key in zip(effects["column"], effects["level"], strict=True)]
    effects = effects[effects["people"] >= FEWEST_PEOPLE]
    effects = effects[effects["column"].duplicated(keep=False)]
    if effects.empty:
        return None
    signed = f"{{:+z.{_decimals(model)}f}}".format
    table = {
        "column": effects["column"].mask(effects["column"].duplicated(), ""),
        "level": effects["level"],
        "effect": effects["effect"].map(signed),
        "90% interval": effects["low"].map(signed) + " to " + effects["high"].map(signed),
        "people": effects["people"].map("{:,}".format),
    }
    return pd.DataFrame(table)


def fit(model: FusedRecommender) -> dict[str, Any]:
    summary = model.summary_
    kinds = ("effort", "penalty", "precision") if summary.has_fused_model else ("effort",)
    values = {name: kind if isinstance(kind := getattr(model, name), str) else "given" for name in kinds}
    if summary.n_ratings:
        params = model.params_ if summary.has_fused_model else {"n_factors": model.params_["n_factors"]}
        values |= {
            name: f"{value:.3g}".replace("inf", "\u221e") for name, value in params.items() if value != "auto"
        }
    return {
        "summary": summary,
        "params": values,
        "allows_links": model.effort != "quick"
        and not (isinstance(model.precision, str) and model.precision != "full"),
        "n_candidates": len(model.search_),
        "tuning": plot.tuning_path(model) if searched_weights(model) else None,
        "convergence": plot.convergence(model) if summary.history else None,
    }


def _decimals(model: FusedRecommender) -> int:
    """For an amount of rating in prose: two, for stars."""
    rating = model.fitted_.model.ratings()[2]
    return max(decimals_for(rating.std()) - 2, 0) if len(rating) else 0
