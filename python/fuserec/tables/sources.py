"""How one raw feature column becomes dense features."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.feature_kinds import feature_kind
from fuserec.tables.kinds import NUMERIC_KINDS, most_frequent, numbers_of
from fuserec.tables.levels import count_levels, find_levels
from fuserec.tables.tags import BAR, tags_of
from fuserec.tables.vectors import principal_axes, to_vectors

Matrix = NDArray[np.float64]

MAX_LEVELS = 50  # with a dense flag, per column
MIN_COUNT = 5  # Rarer levels share a flag.
MIN_COVERAGE = 0.05  # Flags that cover less of a column are not worth their cost.
POOLED = "(other)"
_WILD = 5  # A wild value lies beyond the bulk of a column by this many times the bulk's width.
_FEWEST_TO_JUDGE = 20


@dataclass(frozen=True)
class Source:
    name: str
    kind: str
    levels: list[str] = field(default_factory=list)
    pooled: bool = False  # whether one more feature stands for all other levels
    separator: str = BAR  # of tags
    length: int = 0  # of vectors
    axes: list[list[float]] = field(default_factory=list)  # onto which long vectors are projected
    # Per number, the bounds beyond which a value is wild, and the ordinary extremes that then replace it.
    bounds: list[list[float]] = field(default_factory=list)
    n_wild: int = 0

    @property
    def names(self) -> list[str]:
        if self.kind in NUMERIC_KINDS:
            return [self.name]
        if self.kind == "vector":
            return [f"{self.name}[{k}]" for k in range(len(self.axes) or self.length)]
        return [f"{self.name}={level}" for level in self.levels + [POOLED] * self.pooled]

    @property
    def has_levels(self) -> bool:
        return self.kind in ("category", "tags")

    @classmethod
    def fit(cls, name: str, column: pd.Series, stated: str | None) -> Self:
        kind, separator = feature_kind(name, column, stated)
        source = cls(name, kind, separator=separator)
        if source.has_levels:
            return cls(name, kind, *source._frequent_levels(column), separator)
        if kind in ("text", "ignore"):
            return source
        numbers = source._numbers(column)
        bounds = [_bounds(values) for values in numbers.T]
        tamed = _tamed(numbers, bounds)
        n_wild = int((np.abs(tamed - numbers) > 0).sum())
        length, axes = (numbers.shape[1], principal_axes(tamed)) if kind == "vector" else (0, [])
        return cls(name, kind, length=length, axes=axes, bounds=bounds if n_wild else [], n_wild=n_wild)

    def transform(self, column: pd.Series) -> Matrix:
        if self.has_levels:
            return self._flags(column)
        numbers = _tamed(self._numbers(column), self.bounds)
        # Unlike a matrix product, einsum gives a row the same bits whatever rows come with it.
        return np.einsum("rc,kc->rk", numbers, np.array(self.axes)) if self.axes else numbers

    def tags(self, column: pd.Series) -> tuple[NDArray[np.intp], pd.Series]:
        return tags_of(column, self.separator if self.kind == "tags" else None)

    def _numbers(self, column: pd.Series) -> Matrix:
        what = f"the feature {self.name!r}"
        if self.kind == "vector":
            return to_vectors(column, what, self.length or None)
        return numbers_of(column, self.kind, what)[:, None]

    def _frequent_levels(self, column: pd.Series) -> tuple[list[str], bool]:
        codes, tags = self.tags(column)
        entries = tags.explode().dropna()
        rows_per_code = np.bincount(codes[codes >= 0], minlength=len(tags))
        counts, n_rows = count_levels(entries, rows_per_code[entries.index]), rows_per_code.sum()
        rare = (counts < MIN_COUNT) | (counts.index == POOLED)
        varying = counts < n_rows  # A level that every row has says nothing.
        levels = most_frequent(counts[~rare & varying], MAX_LEVELS)
        kept = counts.index.isin(levels)
        if not levels or counts[kept].sum() < MIN_COVERAGE * n_rows:
            return [], False
        return levels, bool(counts[~kept & varying].sum() >= MIN_COUNT)

    def _flags(self, column: pd.Series) -> Matrix:
        codes, tags = self.tags(column)
        entries = tags.explode().dropna()
        flags = np.zeros((len(tags) + 1, len(self.levels) + 1))  # One more row is for -1, and a column pools.
        flags[entries.index, find_levels(self.levels, entries)] = 1
        if self.kind == "category" and not self.pooled:
            flags[flags[:, -1] == 1] = np.nan
        flags[-1] = np.nan
        return flags[:, : len(self.names)][codes]


def _bounds(values: Matrix) -> list[float]:
    """The bulk is all but a two-hundredth at each end. A column that is constant in it has no bounds."""
    values, far = np.sort(values[~np.isnan(values)]), np.finfo(float).max
    cut = len(values) // 200 + 1
    if len(values) < _FEWEST_TO_JUDGE or (width := float(values[-1 - cut]) - float(values[cut])) == 0:
        return [-far, far, -far, far]
    low, high = (
        max(float(values[cut]) - _WILD * width, -far),
        min(float(values[-1 - cut]) + _WILD * width, far),
    )
    return [low, high, float(values[values >= low][0]), float(values[values <= high][-1])]


def _tamed(numbers: Matrix, bounds: list[list[float]]) -> Matrix:
    if not bounds:
        return numbers
    low, high, lowest, highest = np.array(bounds).T
    return np.where(numbers < low, lowest, np.where(numbers > high, highest, numbers))
