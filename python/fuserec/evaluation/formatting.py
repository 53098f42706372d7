"""Scores as text, for the command line and the report."""

import math
from collections.abc import Mapping

import pandas as pd


def decimals_for(unit: float) -> int:
    """How many decimals tell apart errors of about this size: four, for stars."""
    return min(max(4 - math.floor(math.log10(2 * unit)), 0), 15) if unit > 0 else 4


def rating_table(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per method that predicts ratings, with headings."""
    scores = scores.dropna(subset="rmse")
    error = f"{{:.{decimals_for(scores['rmse'].max())}f}}"
    return _readable(
        scores,
        {
            "RMSE": (error, "rmse"),
            "MAE": (error, "mae"),
            "log-likelihood": ("{:.4f}", "log_likelihood"),
            "coverage": ("{:.1%}", "coverage"),
            "log loss": ("{:.4f}", "log_loss"),
            "AUC": ("{:.3f}", "auc"),
        },
    )


def list_table(scores: pd.DataFrame, within: str = "+/-") -> pd.DataFrame:
    """A row per method that makes lists. `within` stands between a score and its standard error."""
    layouts = {
        "recall@10": ("{:.4f}", "recall_at_10", "recall_se"),
        "NDCG@10": ("{:.4f}", "ndcg_at_10", "ndcg_se"),
        "catalogue": ("{:.1%}", "catalogue_coverage", "catalogue_se"),
    }
    return _readable(scores.dropna(subset="recall_at_10"), layouts, within)


def _readable(scores: pd.DataFrame, layouts: Mapping[str, tuple[str, ...]], within: str = "") -> pd.DataFrame:
    """A layout is a format, and the columns that it applies to. One that no method has is left out."""
    cells = {"method": scores["method"].tolist()}
    for heading, (layout, *names) in layouts.items():
        if scores[names[0]].notna().any():
            rows = (row.dropna() for _, row in scores[names].iterrows())
            cells[heading] = [f" {within} ".join(map(layout.format, row)) for row in rows]
    return pd.DataFrame(cells)
