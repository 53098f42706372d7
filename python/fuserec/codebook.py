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
    FeatureEncoder,
    FeatureTable,
    IdIndex,
    PairTable,
    RatingTable,
    as_frame,
    prepare_features,
    prepare_new_ratings,
)
from fuserec.tables.columns import find_column
from fuserec.tables.events import EventTable, prepare_events
from fuserec.tables.features import parts_of
from fuserec.tables.words import Entries, WordEncoder

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Side:
    """Users or items. Those with ratings come first, then those with only events, or only features."""

    name: str
    ids: IdIndex
    encoder: FeatureEncoder
    labels: NDArray[Any] | None = None

    @classmethod
    def fit(
        cls, name: str, rated: IdIndex | None, active: IdIndex, table: FeatureTable | None
    ) -> tuple[Self, Matrix]:
        """The side and its encoded features. `active` are the ids with ratings or events.

        The encoding is the rating model's, so it is learned from the `rated` ids, and is empty without any.
        """
        encoder = FeatureEncoder([])
        if table is None:
            return cls(name, active, encoder), np.empty((len(active), 0))
        rows = table.matched_rows(active if rated is None else rated)
        if rated is not None:
            encoder = FeatureEncoder.fit(table.frame.take(rows[rows >= 0]))
        return cls(name, IdIndex.encode([])[0], encoder).extended_to(active.extended(table.ids), table)

    def extended_to(self, ids: IdIndex, table: FeatureTable | None) -> tuple[Self, Matrix]:
        """This side with more ids, and the encoded features of the new ones: NaN where the table has none."""
        n_old = len(self.ids)
        features = np.full((len(ids) - n_old, len(self.encoder.names)), np.nan)
        labels = self.labels
        if table is not None and len(features):
            places = ids.lookup(table.ids) - n_old
            rows = np.flatnonzero(places >= 0)
            features[places[rows]] = self.encoder.transform(table.frame.take(rows))
            if table.labels is not None:
                labels = np.concatenate([self.labels_of(np.arange(n_old)), np.full(len(features), None)])
                labels[n_old + places[rows]] = table.labels[rows]
        return replace(self, ids=ids, labels=labels), features

    def labels_of(self, codes: NDArray[Any]) -> NDArray[Any]:
        """The label of each position, or None."""
        labels = np.full(len(codes), None)
        if self.labels is not None:
            labelled = (codes >= 0) & (codes < len(self.labels))
            labels[labelled] = self.labels[codes[labelled]]
        return labels

    def position(self, one_id: Any) -> int:
        """The position of an id that must be known."""
        position = int(self.ids.lookup([one_id], f"{self.name} id")[0])
        if position < 0:
            raise KeyError(f"the model does not know the {self.name} {one_id!r}")
        return position

    def index(self, codes: NDArray[Any]) -> pd.Index:
        return self.ids.take(codes).rename(self.name)


@dataclass(frozen=True)
class Codebook:
    columns: Columns
    users: Side
    items: Side
    context: ContextEncoder
    words: WordEncoder | None = None  # Of the items, for lists.
    count_col: Any = None

    @classmethod
    def fit(cls, table: RatingTable, user_features: Any, item_features: Any) -> tuple[Self, Matrix, Matrix]:
        """The codebook, and the encoded features of its users and of its items."""
        return cls.fit_with_events(table, None, user_features, item_features)[:3]

    @classmethod
    def fit_with_events(
        cls, table: RatingTable | None, events: EventTable | None, user_features: Any, item_features: Any
    ) -> tuple[Self, Matrix, Matrix, FeatureTable | None]:
        """Likewise for ratings, events or both. It also gives the items' raw features."""
        tables = [rows for rows in (table, events) if rows is not None]
        user_ids, item_ids = (
            _united([rows.users for rows in tables]),
            _united([rows.items for rows in tables]),
        )
        columns = tables[0].columns
        if columns.time is None:
            columns = replace(columns, time=tables[-1].columns.time, time_unit=tables[-1].columns.time_unit)
        user_table, item_table = _feature_tables(columns, user_features, item_features, (user_ids, item_ids))
        users, user_matrix = Side.fit("user", table.users if table else None, user_ids, user_table)
        items, item_matrix = Side.fit("item", table.items if table else None, item_ids, item_table)
        columns = columns if item_table is None else replace(columns, label=item_table.label_name)
        id_names = [None if features is None else features.id_name for features in (user_table, item_table)]
        columns = replace(columns, feature_ids=(id_names[0], id_names[1]))
        context = ContextEncoder.fit(table.context if table else None)
        return cls(columns, users, items, context), user_matrix, item_matrix, item_table

    def with_words(self, table: FeatureTable | None) -> tuple[Self, _core.SparseMatrix]:
        """This codebook with the words of the items' table, and their matrix."""
        if table is None:
            return self, _core.SparseMatrix()
        encoder, entries = WordEncoder.fit(table)
        codebook = replace(self, words=encoder)
        return codebook, codebook.code_words(entries, table)

    def new_rows(self, history: Any, events: Any) -> tuple[RatingTable | None, EventTable | None]:
        """The ratings and the events of one call."""
        table = None if history is None else prepare_new_ratings(history, self.columns, merge=False)
        return table, prepare_events(events, self.columns, self.count_col)

    def extended(
        self, history: Any, user_features: Any, item_features: Any, events: Any = None
    ) -> tuple[Self, _core.Additions]:
        """The codebook with the new ids of one call, and what the core needs to know of them."""
        if history is None and user_features is None and item_features is None and events is None:
            return self, _core.Additions()
        table, event_table = self.new_rows(history, events)
        described = _feature_tables(self._columns_of(item_features), user_features, item_features)
        sides, matrices = [], []
        for side, features in zip((self.users, self.items), described, strict=True):
            if features is not None and features.by_position and len(features):
                features.matched_rows(side.ids)  # the new rows alone would pass for the first known ids
            ids = side.ids if features is None else side.ids.extended(features.ids)
            for given in (table, event_table):
                if given is not None:
                    ids = ids.extended(all_ids(given.users if side is self.users else given.items))
            extended, matrix = side.extended_to(ids, features)
            sides.append(extended)
            matrices.append(matrix)
        codebook = replace(self, users=sides[0], items=sides[1])
        rows = None if table is None else codebook.code_ratings(table).rows()
        words = _core.SparseMatrix()
        if self.words is not None and described[1] is not None and len(matrices[1]):
            words = codebook.code_words(self.words.transform(described[1]), described[1], len(self.items.ids))
        return codebook, _core.Additions(
            matrices[0], matrices[1], rows, codebook.code_events(event_table), words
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

    def code_ratings(self, table: RatingTable) -> "CodedRatings":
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

    def code_words(self, entries: Entries, table: FeatureTable, first: int = 0) -> _core.SparseMatrix:
        """The words of a table's rows, as a row for each item from the position `first` on."""
        row, column, value = entries
        item = self.items.ids.lookup(table.ids)[row] - first
        order = np.argsort(item, kind="stable")[np.count_nonzero(item < 0) :]
        start = np.searchsorted(item[order], np.arange(len(self.items.ids) - first + 1))
        return _core.SparseMatrix(
            len(self.words.words) if self.words else 0, start, column[order], value[order]
        )

    def ratings_table(self, coded: "CodedRatings") -> pd.DataFrame:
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
    def of(cls, source: _core.Data | _core.Model) -> "CodedRatings":
        """The ratings that the core holds, in its order."""
        user, item, rating, time, context = source.ratings()
        return cls(
            user, item, rating, time if len(time) else None, context.reshape(len(user), context.shape[1])
        )

    def __len__(self) -> int:
        return len(self.rating)

    def where(self, keep: NDArray[np.bool_]) -> "CodedRatings":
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


def _feature_tables(
    columns: Columns, users: Any, items: Any, known: tuple[IdIndex | None, IdIndex | None] = (None, None)
) -> tuple[FeatureTable | None, FeatureTable | None]:
    user_id, item_id = columns.feature_ids[0] or columns.user, columns.feature_ids[1] or columns.item
    return (
        None if users is None else prepare_features(users, user_id, "user", None, known[0]),
        None if items is None else prepare_features(items, item_id, "item", columns.label, known[1]),
    )
