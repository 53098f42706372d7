"""Splits of ratings, and cross-validation. Every split is seeded, and does not depend on row order."""

from fuserec.model_selection.folds import UserKFold
from fuserec.model_selection.splits import split_by_time, split_cold_start, split_per_user, split_repaired
from fuserec.model_selection.validation import cross_validate, grid_search

__all__ = [
    "UserKFold",
    "cross_validate",
    "grid_search",
    "split_by_time",
    "split_cold_start",
    "split_per_user",
    "split_repaired",
]
