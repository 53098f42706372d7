"""The two-way translation between a user's ids, features and contexts and the core's indices and numbers."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import _core
from fuserec.tables import (
    Columns,
    ContextEncoder,
    FeatureTable,
    IdIndex,
    PairTable,
    RatingTable,
    as_frame,
    prepare_features,
    prepare_new_ratings,
)
from fuserec.tables.columns import find_column, list_names
from fuserec.tables.events import EventTable, prepare_events
from fuserec.tables.features import parts_of
from fuserec.tables.sides import Encoded, Matrix, Side


@dataclass(frozen=True)
class Codebook:
    columns: Columns
    users: Side
    items: Side
    context: ContextEncoder
    count_col: Any = None

    @classmethod
    def fit(cls, table: RatingTable, user_features: Any, item_features: Any) -> tuple[Self, Matrix, Matrix]:
        """The codebook, and the dense features of its users and of its items."""
        codebook, users, items = cls.fit_with_events(table, None, user_features, item_features)
        return codebook, users.dense, items.dense

    @classmethod
    def fit_with_events(
        cls, table: RatingTable | None, events: EventTable | None, user_features: Any, item_features: Any
    ) -> tuple[Self, Encoded, Encoded]:
        """Likewise for ratings, events or both. The features come in all their forms."""
        tables = [rows for rows in (table, events) if rows is not None]
        user_ids, item_ids = (
            _united([rows.users for rows in tables]),
            _united([rows.items for rows in tables]),
        )
        columns = tables[0].columns
        if columns.time is None:
            columns = replace(columns, time=tables[-1].columns.time, time_unit=tables[-1].columns.time_unit)
        user_table, item_table = _feature_tables(columns, user_features, item_features, (user_ids, item_ids))
        kinds = columns.feature_kinds
        _require_features([name for name, _ in kinds], user_table, item_table)
        users, user_rows = Side.fit("user", table.users if table else None, user_ids, user_table, kinds)
        items, item_rows = Side.fit("item", table.items if table else None, item_ids, item_table, kinds)
        columns = columns if item_table is None else replace(columns, label=item_table.label_name)
        id_names = [None if features is None else features.id_name for features in (user_table, item_table)]
        columns = replace(columns, feature_ids=(id_names[0], id_names[1]))
        context = ContextEncoder.fit(table.context if table else None)
        return cls(columns, users, items, context), user_rows, item_rows

    def new_rows(self, history: Any, events: Any) -> tuple[RatingTable | None, EventTable | None]:
        """The ratings and the events of one call."""
        table = None if history is None else prepare_new_ratings(history, self.columns, merge=False)
        return table, prepare_events(events, self.columns, self.count_col)

    def new_features(self, users: Any, items: Any) -> tuple[FeatureTable | None, FeatureTable | None]:
        """The feature tables of one call."""
        return _feature_tables(self._columns_of(items), users, items)

    def ids_with(
        self, tables: tuple[RatingTable | None, EventTable | None], described: tuple[FeatureTable | None, ...]
    ) -> list[IdIndex]:
        """The ids of the users and of the items, followed by those that only these tables have."""
        indexes = []
        for side, features in zip((self.users, self.items), described, strict=True):
            if features is not None and features.by_position and len(features):
                features.matched_rows(side.ids)  # the new rows alone would pass for the first known ids
            ids = side.ids if features is None else side.ids.extended(features.ids)
            for given in tables:
                if given is not None:
                    ids = ids.extended(all_ids(given.users if side is self.users else given.items))
            indexes.append(ids)
        return indexes

    def extended(
        self, history: Any, user_features: Any, item_features: Any, events: Any = None
    ) -> tuple[Self, _core.Additions]:
        """The codebook with the new ids of one call, and what the core needs to know of them."""
        if history is None and user_features is None and item_features is None and events is None:
            return self, _core.Additions()
        table, event_table = self.new_rows(history, events)
        described = self.new_features(user_features, item_features)
        user_ids, item_ids = self.ids_with((table, event_table), described)
        user_side, users = self.users.extended_to(user_ids, described[0])
        item_side, items = self.items.extended_to(item_ids, described[1])
        codebook = replace(self, users=user_side, items=item_side)
        rows = None if table is None else codebook.code_ratings(table).rows()
        return codebook, _core.Additions(
            users.dense,
            items.dense,
            rows,
            codebook.code_events(event_table),
            items.words,
            users.sparse,
            items.sparse,
        )

    def _columns_of(self, item_features: Any) -> Columns:
        """New items need not have labels."""
        if item_features is None or hasattr(item_features, "toarray"):
            return replace(self.columns, label=None)
        names = (name for part in parts_of(item_features) for name in as_frame(part).columns)
        return replace(self.columns, label=find_column(dict.fromkeys(names), self.columns.label))

    def code_pairs(self, pairs: PairTable) -> _core.Rows:
        return _core.Rows(
            self.users.ids.lookup(pairs.user, "user id"),
            self.items.ids.lookup(pairs.item, "item id"),
            time=pairs.time,
            context=self.context.transform(pairs.context, len(pairs)),
        )

    def code_ratings(self, table: RatingTable) -> CodedRatings:
        return CodedRatings(
            self.users.ids.lookup(all_ids(table.users))[table.user],
            self.items.ids.lookup(all_ids(table.items))[table.item],
            table.rating,
            table.time,
            self.context.transform(table.context, len(table.rating)),
        )

    def code_events(self, table: EventTable | None) -> _core.Events:
        if table is None:
            return _core.Events()
        user = self.users.ids.lookup(all_ids(table.users))[table.user]
        item = self.items.ids.lookup(all_ids(table.items))[table.item]
        return _core.Events(user, item, table.time, table.count)

    def ratings_table(self, coded: CodedRatings) -> pd.DataFrame:
        columns = self.columns
        table: dict[Any, Any] = {
            columns.user: self.users.ids.take(coded.user),
            columns.item: self.items.ids.take(coded.item),
            columns.rating: coded.rating,
        }
        if columns.time is not None:
            table[columns.time] = coded.time
        for c, (name, levels) in enumerate(zip(columns.context, self.context.levels, strict=True)):
            table[name] = np.array([*levels, None])[coded.context[:, c]]
        return pd.DataFrame(table)


@dataclass(frozen=True)
class CodedRatings:
    """Ratings by the positions of a codebook, in which an unknown id is -1."""

    user: NDArray[np.int32]
    item: NDArray[np.int32]
    rating: NDArray[np.float64]
    time: NDArray[np.float64] | None
    context: NDArray[np.int32]

    @classmethod
    def of(cls, source: _core.Data | _core.Model) -> CodedRatings:
        """The ratings that the core holds, in its order."""
        user, item, rating, time, context = source.ratings()
        return cls(
            user, item, rating, time if len(time) else None, context.reshape(len(user), context.shape[1])
        )

    def __len__(self) -> int:
        return len(self.rating)

    def where(self, keep: NDArray[np.bool_]) -> CodedRatings:
        time = None if self.time is None else self.time[keep]
        return CodedRatings(self.user[keep], self.item[keep], self.rating[keep], time, self.context[keep])

    def rows(self) -> _core.Rows:
        return _core.Rows(self.user, self.item, self.rating, self.time, self.context)


def all_ids(index: IdIndex) -> NDArray[Any]:
    return index.take(np.arange(len(index))).to_numpy()


def _united(indexes: list[IdIndex]) -> IdIndex:
    """The ids of the first index, followed by those that only the last has."""
    ids = indexes[0] if len(indexes) == 1 else indexes[0].extended(all_ids(indexes[-1]))
    return ids if ids is indexes[0] else IdIndex.from_text(ids.as_text(), ids.kind)  # It looks up faster.


def _require_features(names: list[Any], *tables: FeatureTable | None) -> None:
    present = {column: None for table in tables if table is not None for column in table.with_labels.columns}
    for name in names:
        if not any(find_column([column], name) is not None for column in present):
            raise ValueError(f"feature_kinds names {name!r}, but the features have {list_names(present)}")


def _feature_tables(
    columns: Columns, users: Any, items: Any, known: tuple[IdIndex | None, IdIndex | None] = (None, None)
) -> tuple[FeatureTable | None, FeatureTable | None]:
    user_id, item_id = columns.feature_ids[0] or columns.user, columns.feature_ids[1] or columns.item
    return (
        None if users is None else prepare_features(users, user_id, "user", None, known[0]),
        None if items is None else prepare_features(items, item_id, "item", columns.label, known[1]),
    )
