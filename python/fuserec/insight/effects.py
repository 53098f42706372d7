"""What features and contexts do to ratings."""

from numbers import Real
from statistics import NormalDist

import numpy as np
import pandas as pd

from fuserec.fitting.pipeline import Fitted
from fuserec.insight.view import View


def feature_effects(view: View, threads: int) -> pd.DataFrame:
    effects = view.fitted.model.feature_effects(view.role, threads)
    return view.table(effects, view.partners.owners.encoder.names)


def context_effects(fitted: Fitted, level: float, threads: int) -> pd.DataFrame:
    if not isinstance(level, Real) or not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level!r}")
    context = fitted.codebook.context
    if not context.columns:
        raise ValueError("the model has no context: name its columns with context_cols")
    effect, std, n_ratings = fitted.model.context_effects(threads)
    reach = NormalDist().inv_cdf((1 + level) / 2) * std
    return pd.DataFrame(
        {
            "column": np.repeat(context.columns, [len(levels) for levels in context.levels]),
            "level": [name for levels in context.levels for name in levels],
            "effect": effect,
            "std": std,
            "low": effect - reach,
            "high": effect + reach,
            "n_ratings": n_ratings,
        }
    )
