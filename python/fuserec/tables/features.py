"""A table of users' or items' raw features, matched to ids."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import cell_text
from fuserec.tables.columns import USUAL_NAMES, find_column, list_names, require_column
from fuserec.tables.encoding import refuse_too_many
from fuserec.tables.frames import as_frame, with_named_index
from fuserec.tables.id_column import (
    FEW_MATCHES,
    FEWEST_TO_TELL,
    choose_id_column,
    id_columns,
    other_sides_ids,
)
from fuserec.tables.ids import IdIndex
from fuserec.tables.kinds import NUMERIC_KINDS, is_named_as_code, kind_of
from fuserec.tables.tags import flatten_lists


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
    id_name: Any = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def with_labels(self) -> pd.DataFrame:
        """The features and, under the column's own name, the labels, whose words say something too."""
        if self.labels is None:
            return self.frame
        return self.frame.assign(**{str(self.label_name): self.labels})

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
        if self.by_bare_index and len(self) >= FEWEST_TO_TELL:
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
        most, n_matched = min(len(rated), len(self)), len(rows) - len(absent)
        if most >= FEWEST_TO_TELL and n_matched < FEW_MATCHES * most:
            raise ValueError(
                f"only {n_matched:,} of the {len(self):,} ids in the {self.side} features' "
                f"{'index' if self.id_name is None else f'column {self.id_name!r}'} match the {len(rated):,} "
                f"rated {self.side}s, so they are probably other ids: the ratings also have {examples}"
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


def prepare_features(
    table: Any, id_name: Any, side: str, label_col: Any = None, rated: IdIndex | None = None
) -> FeatureTable:
    """Separates ids, labels and features. `id_name` is the ratings' column for `side`, "user" or "item".

    The `rated` ids tell which of several columns holds the ids. A list of pandas tables is joined.
    """
    if parts_of(table) is table:
        labels = [find_column(part.columns, label_col) for part in table]
        parts = [
            prepare_features(t, id_name, side, name, rated) for t, name in zip(table, labels, strict=True)
        ]
        return _joined(parts, rated)
    if hasattr(table, "toarray"):
        refuse_too_many(table.shape[-1])  # Made dense, it might not fit in memory.
        table = table.toarray()
    frame = with_named_index(given := as_frame(table))
    has_own_index = not _is_default(given.index) and not id_columns(frame.columns, id_name, side)
    id_column = None if has_own_index else choose_id_column(frame, id_name, side, rated)
    if id_column is None and _is_default(given.index):  # Rows of the wrong table would pass for ids from 0.
        for name in other_sides_ids(frame.columns, side)[:1]:
            other = "item" if side == "user" else "user"
            raise ValueError(f"the {side} features have no {side} ids, but {name!r}: are they the {other}s'?")
    if id_column is None:
        frame, ids = given, given.index.to_series(index=pd.RangeIndex(len(given)))
    else:
        frame, ids = (frame if id_column not in given.columns else given), frame[id_column]
    if label_col is not None:
        label = require_column(frame.columns, "label", label_col)
    else:
        label = find_column(frame.columns.drop([id_column], errors="ignore"), *USUAL_NAMES["label"])
    features = frame.loc[:, ~frame.columns.isin([id_column, label])]

    index, codes = IdIndex.encode(ids, f"id of the {side} features")
    rows = np.unique(codes, return_index=True)[1]
    one_each = features.take(rows)  # It keeps its old index, by which errors name rows.
    if len(rows) < len(codes):
        for k in _varying_columns(features, ids, rows[codes], side):
            one_each.isetitem(k, features.iloc[:, k].groupby(codes).agg(list).array)
    return FeatureTable(
        ids=index.take(np.arange(len(index))).to_numpy(),
        frame=one_each,
        labels=None if label is None else frame[label].to_numpy(dtype=object, na_value=None)[rows],
        side=side,
        by_position=id_column is None and _is_default(given.index),
        label_name=label,
        by_bare_index=id_column is None and given.index.name is None,
        id_name=id_column,
    )


def parts_of(table: Any) -> list[Any]:
    """The tables in a list of pandas tables, or else the one table."""
    is_list = isinstance(table, list) and table and all(isinstance(part, pd.DataFrame) for part in table)
    return table if is_list else [table]


def find_id_column(present: Any, id_name: Any, side: str) -> Any:
    """The column that holds the ids by its name, or None."""
    return next(iter(id_columns(present, id_name, side)), None)


def _joined(tables: list[FeatureTable], rated: IdIndex | None) -> FeatureTable:
    """Tables with the same columns are stacked, and tables with other columns are joined by id."""
    side, frames = tables[0].side, []
    label = next((table.label_name for table in tables if table.labels is not None), None)
    for table in tables:
        if rated is not None:
            table.matched_rows(rated)
        frames.append(replace(table, label_name=label).with_labels.set_axis([*map(cell_text, table.ids)]))
    if all(set(frame.columns) == set(frames[0].columns) for frame in frames):
        whole = pd.concat(frames)
    elif (whole := pd.concat(frames, axis=1)).columns.has_duplicates:
        shared = list_names(whole.columns[whole.columns.duplicated()])
        raise ValueError(
            f"the tables of {side} features share only some columns, such as {shared}: rename those"
        )
    return replace(prepare_features(whole.rename_axis(side), side, side, label), id_name=None)


def _is_default(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0


def _varying_columns(features: pd.DataFrame, ids: pd.Series, first: NDArray[np.intp], side: str) -> list[int]:
    """The columns that differ between the rows of one id. They must hold tags, as in a long table."""
    repeats = np.flatnonzero(first != np.arange(len(first)))
    later, earlier = (features.take(rows).map(str).to_numpy() for rows in (repeats, first[repeats]))
    differs = later != earlier
    varying = np.flatnonzero(differs.any(axis=0)).tolist()
    for k in varying:
        if kind_of(flatten_lists(features.iloc[:, k])) in NUMERIC_KINDS and not is_named_as_code(
            features.columns[k]
        ):
            raise ValueError(
                f"the {side} features list the id {str(ids.iloc[repeats[differs[:, k].argmax()]])!r} more "
                f"than once, with different values of {features.columns[k]!r}"
            )
    return varying
