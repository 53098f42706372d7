"""Raw feature columns to a matrix of numbers."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import distinct_texts
from fuserec.tables.columns import find_column, list_names
from fuserec.tables.kinds import NUMERIC_KINDS, SEPARATOR, flatten_lists, kind_of, most_frequent, numbers_of
from fuserec.tables.levels import count_levels, find_levels

MAX_FEATURES = 2000
MAX_LEVELS = 50  # per column
MIN_COUNT = 5  # rarer levels are pooled
MIN_COVERAGE = 0.05  # a column whose kept levels cover less of it is a name or free text
POOLED = "(other)"


@dataclass(frozen=True)
class _Source:
    """How one raw column is encoded."""

    name: str
    kind: str
    levels: list[str] = field(default_factory=list)
    pooled: bool = False  # whether one more feature stands for all other levels

    @property
    def names(self) -> list[str]:
        if self.kind in NUMERIC_KINDS:
            return [self.name]
        return [f"{self.name}={level}" for level in self.levels + [POOLED] * self.pooled]

    @classmethod
    def fit(cls, name: str, column: pd.Series) -> Self:
        column = flatten_lists(column)
        kind = kind_of(column)
        if kind in NUMERIC_KINDS:
            return cls(name, kind)
        codes, present, entries = _entries(column, kind)
        rows_per_code = np.bincount(codes[codes >= 0], minlength=len(present))
        counts = count_levels(entries, rows_per_code[entries.index])
        n_rows = rows_per_code[present].sum()
        rare = (counts < MIN_COUNT) | (counts.index == POOLED)
        varying = counts < n_rows  # a level that every row has says nothing
        levels = most_frequent(counts[~rare & varying], MAX_LEVELS)
        kept = counts.index.isin(levels)
        if not levels or counts[kept].sum() < MIN_COVERAGE * n_rows:
            return cls(name, kind)
        return cls(name, kind, levels, pooled=bool(counts[~kept & varying].sum() >= MIN_COUNT))

    def transform(self, column: pd.Series) -> NDArray[np.float64]:
        if self.kind in NUMERIC_KINDS:
            return numbers_of(column, self.kind, f"the feature {self.name!r}")[:, None]
        codes, present, entries = _entries(flatten_lists(column), self.kind)
        flags = np.zeros((len(present) + 1, len(self.levels) + 1))  # one more row for -1, and the pool
        flags[entries.index, find_levels(self.levels, entries)] = 1
        unknown = np.append(~present, True)
        if self.kind == "category" and not self.pooled:
            unknown |= flags[:, -1] == 1
        flags[unknown] = np.nan
        return flags[:, : len(self.names)][codes]


class FeatureEncoder:
    """Encodes numbers as they are, dates as years, and categories and lists as a flag per level."""

    def __init__(self, sources: list[_Source]) -> None:
        self._sources = sources
        self.names = [name for source in sources for name in source.names]
        self.sources = [source.name for source in sources for _ in source.names]
        self.dropped = [source.name for source in sources if not source.names]  # columns that carry nothing

    @classmethod
    def fit(cls, frame: pd.DataFrame) -> Self:
        _refuse_too_many(sum(dtype.kind in "biuf" for dtype in frame.dtypes))
        sources, width = [], 0
        for name, column in _by_name(frame).items():
            sources.append(_Source.fit(name, column))
            width += len(sources[-1].names)
            _refuse_too_many(width)
        return cls(sources)

    def transform(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        """A row per row and a column per name, neither centred nor scaled. What is not known is NaN."""
        columns = _by_name(frame)
        own = {source.name for source in self._sources}
        others = [name for name in columns if name not in own]
        found = [s.name if s.name in columns else find_column(others, s.name) for s in self._sources]
        if columns and self.names and all(name is None for name in found):
            raise ValueError(
                f"the features have {list_names(columns)}, but the model knows {list_names(sorted(own))}"
            )
        matrix = np.full((len(frame), len(self.names)), np.nan)
        end = 0
        for source, name in zip(self._sources, found, strict=True):
            start, end = end, end + len(source.names)
            if name is not None and end > start:
                matrix[:, start:end] = source.transform(columns[name])
        return matrix

    def state(self) -> dict[str, Any]:
        return {"sources": [asdict(source) for source in self._sources]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls([_Source(**source) for source in state["sources"]])


def _by_name(frame: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns by their names as text. A repeated name gets a number: `age`, `age.1`."""
    seen: Counter[str] = Counter()
    columns: dict[str, pd.Series] = {}
    for label, column in frame.items():
        name = str(label)
        while name in columns:
            seen[str(label)] += 1
            name = f"{label}.{seen[str(label)]}"
        columns[name] = column
    return columns


def _entries(column: pd.Series, kind: str) -> tuple[NDArray[np.intp], NDArray[np.bool_], pd.Series]:
    """A code per row, whether each code is a value, and the levels that it holds, indexed by code."""
    codes, texts = distinct_texts(column)
    present = texts.to_numpy() != ""
    if kind == "category":
        return codes, present, texts[present]
    entries = texts.map(lambda text: list({entry.strip() for entry in text.split(SEPARATOR)} - {""}))
    return codes, present, entries.explode().dropna()


def _refuse_too_many(width: int) -> None:
    if width > MAX_FEATURES:
        raise ValueError(
            f"the features encode to at least {width:,} columns, and the limit is {MAX_FEATURES:,}: "
            "leave some out, or reduce them to fewer components"
        )
