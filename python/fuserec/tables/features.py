"""A table of users' or items' raw features, matched to ids."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.columns import USUAL_NAMES, find_column, list_names, require_column
from fuserec.tables.frames import as_frame, with_named_index
from fuserec.tables.ids import IdIndex

_FEWEST_TO_TELL = 10  # rows; in fewer, a feature may equal the ids by chance


@dataclass(frozen=True)
class FeatureTable:
    """One row per id, sorted by id."""

    ids: NDArray[Any]
    frame: pd.DataFrame
    labels: NDArray[Any] | None
    side: str = "item"
    by_position: bool = False  # the table named no ids, so row k is id k
    label_name: Any = None
    by_bare_index: bool = False  # the ids are an index without a name, which may be mere row numbers

    def __len__(self) -> int:
        return len(self.ids)

    def rows_for(self, index: IdIndex) -> NDArray[np.intp]:
        """The row of each of the index's ids, or -1 if it has none."""
        positions = index.lookup(self.ids)
        known = np.flatnonzero(positions >= 0)
        rows = np.full(len(index), -1, dtype=np.intp)
        rows[positions[known]] = known
        return rows

    def matched_rows(self, rated: IdIndex) -> NDArray[np.intp]:
        """`rows_for` the ids of the ratings, refusing a table that cannot be about them."""
        rows = self.rows_for(rated)
        absent = np.flatnonzero(rows < 0)
        examples = list_names(rated.take(absent[:3]))
        if self.by_bare_index and len(self) >= _FEWEST_TO_TELL:
            self._refuse_ids_among_features(rated, len(rated) - len(absent))
        if self.by_position and len(absent):
            raise ValueError(
                f"the {self.side} features have no id column among {list_names(self.frame.columns)}, and "
                f"their {len(self)} rows, counted from 0, leave out known {self.side}s such as {examples}: "
                f"put the ids in a column called {self.side!r}, or in the index"
            )
        if len(absent) == len(rows):
            raise ValueError(
                f"no id of the {self.side} features matches the ratings: the features have "
                f"{list_names(self.ids[:3]) if len(self) else 'no rows'}, the ratings have {examples}"
            )
        return rows

    def _refuse_ids_among_features(self, rated: IdIndex, n_matched: int) -> None:
        """Row numbers pass for ids, so a column that matches the ratings as well as they do is a doubt."""
        by_index = rated.lookup(self.ids)
        for name, column in self.frame.items():
            if pd.api.types.infer_dtype(column, skipna=False) not in ("integer", "string") or column.hasnans:
                continue
            if not column.is_unique or (column.astype(str).str.strip() == "").any():
                continue
            by_column = rated.lookup(column)
            if (by_column >= 0).sum() >= max(n_matched, len(rated) / 2) and (by_column != by_index).any():
                raise ValueError(
                    f"the ids of the {self.side} features could be their column {name!r} or their index: "
                    f"give the name {self.side!r} to the one that holds them"
                )


def prepare_features(table: Any, id_name: Any, side: str, label_col: Any = None) -> FeatureTable:
    """Separates ids, labels and features. `id_name` is the ratings' column for `side`, "user" or "item"."""
    if hasattr(table, "toarray"):
        table = table.toarray()
    frame = with_named_index(given := as_frame(table))
    id_column = find_id_column(frame.columns, id_name, side)
    if id_column is None and _is_default(given.index):
        _refuse_other_side(frame.columns, side)
    if id_column is None:
        frame, ids = given, given.index.to_series(index=pd.RangeIndex(len(given)))
    else:
        frame, ids = (frame if id_column not in given.columns else given), frame[id_column]
    if label_col is not None:
        label = require_column(frame.columns, "label", label_col)
    else:
        label = find_column(frame.columns.drop(id_column, errors="ignore"), *USUAL_NAMES["label"])
    features = frame.loc[:, ~frame.columns.isin([id_column, label])]

    index, codes = IdIndex.encode(ids, f"id of the {side} features")
    rows = np.unique(codes, return_index=True)[1]
    if len(rows) < len(codes):
        _refuse_conflicts(features, ids, rows[codes], side)
    return FeatureTable(
        ids=index.take(np.arange(len(index))).to_numpy(),
        frame=features.take(rows),  # with its old index, by which errors name rows
        labels=None if label is None else frame[label].to_numpy(dtype=object, na_value=None)[rows],
        side=side,
        by_position=id_column is None and _is_default(given.index),
        label_name=label,
        by_bare_index=id_column is None and given.index.name is None,
    )


def find_id_column(present: Any, id_name: Any, side: str) -> Any:
    """The column of a feature table that holds the ids, or None."""
    named = id_name if isinstance(id_name, str) else None  # a column's number means nothing in another table
    usual = USUAL_NAMES[side]
    explicit = [name for name in usual if name == side or name.endswith("id")]
    return find_column(present, named, *explicit, "id", *usual)


def _refuse_other_side(present: Any, side: str) -> None:
    """Rows of the wrong table would pass for ids counted from 0."""
    other = "item" if side == "user" else "user"
    name = find_column(present, other, *(name for name in USUAL_NAMES[other] if name.endswith("id")))
    if name is not None:
        raise ValueError(f"the {side} features have no {side} ids, but {name!r}: are they the {other}s'?")


def _is_default(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0


def _refuse_conflicts(features: pd.DataFrame, ids: pd.Series, first: NDArray[np.intp], side: str) -> None:
    repeats = np.flatnonzero(first != np.arange(len(first)))
    later, earlier = (features.take(rows).map(str).to_numpy() for rows in (repeats, first[repeats]))
    for row, column in np.argwhere(later != earlier)[:1].tolist():
        raise ValueError(
            f"the {side} features list the id {str(ids.iloc[repeats[row]])!r} more than once, with different "
            f"values of {features.columns[column]!r}"
        )
