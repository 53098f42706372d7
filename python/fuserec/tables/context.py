"""Context columns to level codes."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import distinct_texts, spread
from fuserec.tables.columns import find_column, list_names
from fuserec.tables.kinds import NUMERIC_KINDS, kind_of, most_frequent, numbers_of
from fuserec.tables.levels import count_levels, find_levels
from fuserec.tables.sources import MAX_LEVELS, MIN_COUNT

MAX_DISTINCT_NUMBERS = 24  # so hours, weekdays and months keep a level each
N_BINS = 5


class ContextEncoder:
    """Gives each value of each context column a level. Numbers with many values get quantile bins."""

    def __init__(self, specs: list[dict[str, Any]]) -> None:
        self._specs = specs
        self.columns: list[str] = [spec["name"] for spec in specs]
        self.levels: list[list[str]] = [spec["levels"] for spec in specs]

    @classmethod
    def fit(cls, frame: pd.DataFrame | None) -> Self:
        return cls(
            [] if frame is None else [_fit_column(str(name), column) for name, column in frame.items()]
        )

    def transform(self, frame: pd.DataFrame | None, n_rows: int) -> NDArray[np.int32]:
        """A level per row and column, or -1 where the value is missing, absent or was never seen."""
        levels = np.full((n_rows, len(self._specs)), -1, dtype=np.int32)
        if frame is None:
            return levels
        for k, spec in enumerate(self._specs):
            name = find_column(frame.columns, spec["name"])
            if name is not None:
                levels[:, k] = _levels_of(frame[name], spec)
        return levels

    def describe_unknown(self, frame: pd.DataFrame) -> list[str]:
        """A sentence for each column with values that are none of its levels."""
        sentences = []
        for name, levels in zip(self.columns, self.transform(frame, len(frame)).T, strict=True):
            column = find_column(frame.columns, name)
            if column is not None and len(unknown := frame[column][levels < 0].dropna().unique()):
                sentences.append(
                    f"Unknown values of {name!r}, taken as not given: {list_names(unknown[:4], 3)}."
                )
        return sentences

    def state(self) -> dict[str, Any]:
        return {"columns": self._specs}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(state["columns"])


def _fit_column(name: str, column: pd.Series) -> dict[str, Any]:
    codes, texts = distinct_texts(column)
    counts = count_levels(texts, np.bincount(codes[codes >= 0], minlength=len(texts)))
    counts = counts.drop("", errors="ignore")
    if len(counts) > MAX_DISTINCT_NUMBERS and (kind := kind_of(column)) in NUMERIC_KINDS:
        numbers = numbers_of(column, kind, f"the context {name!r}")
        quantiles = np.nanquantile(numbers, np.arange(1, N_BINS) / N_BINS, method="lower")
        edges = np.unique(np.minimum(quantiles, numbers[numbers < np.nanmax(numbers)].max())).tolist()
        return {"name": name, "kind": kind, "levels": _bin_names(edges), "edges": edges}
    if len(counts) > MAX_LEVELS:
        counts = counts[counts >= MIN_COUNT]
    levels = most_frequent(counts, MAX_LEVELS)
    if all(level.isdecimal() for level in levels):
        levels.sort(key=int)
    return {"name": name, "kind": "category", "levels": levels}


def _bin_names(edges: list[float]) -> list[str]:
    digits = next(d for d in range(6, 18) if len({f"{edge:.{d}g}" for edge in edges}) == len(edges))
    texts = [f"{edge:.{digits}g}" for edge in edges]
    return [f"up to {texts[0]}", *(f"{low} to {high}" for low, high in pairwise(texts)), f"above {texts[-1]}"]


def _levels_of(column: pd.Series, spec: dict[str, Any]) -> NDArray[Any]:
    if spec["kind"] in NUMERIC_KINDS:
        numbers = numbers_of(column, spec["kind"], f"the context {spec['name']!r}")
        return np.where(np.isnan(numbers), -1, np.searchsorted(spec["edges"], numbers))
    codes, texts = distinct_texts(column)
    return spread(find_levels(spec["levels"], texts), codes, -1)
