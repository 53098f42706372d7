"""Raw feature columns to a matrix of numbers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.columns import find_column, list_names
from fuserec.tables.sources import Source

MAX_FEATURES = 2000


class FeatureEncoder:
    """The dense features: numbers, dates as years, vectors, and a flag for each frequent level or tag."""

    def __init__(self, columns: list[Source]) -> None:
        self.columns = columns
        self.names = [name for source in columns for name in source.names]
        self.sources = [source.name for source in columns for _ in source.names]

    @classmethod
    def fit(cls, frame: pd.DataFrame, kinds: Iterable[tuple[Any, str]] = ()) -> Self:
        columns = _by_name(frame)
        stated = {find_column(columns, name): kind for name, kind in kinds}
        refuse_too_many(sum(c.dtype.kind in "biuf" for name, c in columns.items() if name not in stated))
        sources, width = [], 0
        for name, column in columns.items():
            sources.append(Source.fit(name, column, stated.get(name)))
            width += len(sources[-1].names)
            refuse_too_many(width)
        return cls(sources)

    def columns_in(self, frame: pd.DataFrame) -> list[pd.Series | None]:
        """The table's column for each source, or None if it has none."""
        columns = _by_name(frame)
        own = {source.name for source in self.columns}
        others = [name for name in columns if name not in own]
        found = [s.name if s.name in columns else find_column(others, s.name) for s in self.columns]
        return [None if name is None else columns[name] for name in found]

    def transform(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        """A row per row and a column per name, neither centred nor scaled. What is not known is NaN."""
        columns = self.columns_in(frame)
        if frame.shape[1] and self.names and all(column is None for column in columns):
            known = list_names(sorted(source.name for source in self.columns))
            raise ValueError(f"the features have {list_names(frame.columns)}, but the model knows {known}")
        matrix = np.full((len(frame), len(self.names)), np.nan)
        end = 0
        for source, column in zip(self.columns, columns, strict=True):
            start, end = end, end + len(source.names)
            if column is not None and end > start:
                matrix[:, start:end] = source.transform(column)
        return matrix

    def state(self) -> dict[str, Any]:
        return {"sources": [asdict(source) for source in self.columns]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        # Files of version 1 call tags a list.
        kinds = [{"kind": "tags"} if source["kind"] == "list" else {} for source in state["sources"]]
        return cls([Source(**source | kind) for source, kind in zip(state["sources"], kinds, strict=True)])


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


def refuse_too_many(width: int) -> None:
    if width > MAX_FEATURES:
        raise ValueError(
            f"the features encode to at least {width:,} columns, and the limit is {MAX_FEATURES:,}: "
            "leave some out, or reduce them to fewer components"
        )
