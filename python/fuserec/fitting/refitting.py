"""Fitting again on the rows that a model holds, which are plain numbers by then."""

from collections.abc import Mapping
from typing import Any

_ABOUT_READING = ("feature_kinds", "missing_rating", "rating_levels")


def without_reading(params: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters, less those that say how the user's own tables are read."""
    return {
        name: None if name.endswith("_col") or name in _ABOUT_READING else value
        for name, value in params.items()
    }
