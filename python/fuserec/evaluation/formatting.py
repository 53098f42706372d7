"""Scores as text, for the command line and the report."""

import math

import pandas as pd


def decimals_for(unit: float) -> int:
    """How many decimals tell apart errors of about this size: four, for stars."""
    return min(max(4 - math.floor(math.log10(2 * unit)), 0), 15) if unit > 0 else 4


def readable_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per method, with headings. A column that no method has is left out."""
    error = f"{{:.{decimals_for(scores['rmse'].max())}f}}"
    layouts = {
        "method": ("method", "{}"),
        "rmse": ("RMSE", error),
        "mae": ("MAE", error),
        "log_likelihood": ("log-likelihood", "{:.4f}"),
        "coverage": ("coverage", "{:.1%}"),
        "recall_at_10": ("recall@10", "{:.4f}"),
    }
    return pd.DataFrame(
        {
            heading: ["" if pd.isna(value) else layout.format(value) for value in scores[name]]
            for name, (heading, layout) in layouts.items()
            if name in scores and scores[name].notna().any()
        }
    )
