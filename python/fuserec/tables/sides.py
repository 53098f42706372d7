"""The users or the items of a model: their ids, their labels, and how their features are encoded."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import _core
from fuserec.tables.columns import find_column
from fuserec.tables.encoding import FeatureEncoder
from fuserec.tables.features import FeatureTable
from fuserec.tables.ids import IdIndex
from fuserec.tables.sources import Source
from fuserec.tables.words import WordEncoder

Matrix = NDArray[np.float64]
Kinds = tuple[tuple[Any, str], ...]


class Encoded(NamedTuple):
    """Features as the core takes them, with a row per id."""

    dense: Matrix  # NaN where the table has nothing
    words: _core.SparseMatrix  # for lists
    sparse: _core.SparseMatrix  # for the rating model


@dataclass(frozen=True)
class Side:
    """Those with ratings come first, then those with only events, or only features."""

    name: str
    ids: IdIndex
    encoder: FeatureEncoder
    words: WordEncoder
    labels: NDArray[Any] | None = None

    @classmethod
    def fit(
        cls, name: str, rated: IdIndex | None, active: IdIndex, table: FeatureTable | None, kinds: Kinds = ()
    ) -> tuple[Self, Encoded]:
        """The side and its encoded features. `active` are the ids with ratings or events.

        The rating model's encoding is learned from the `rated` ids alone, and is empty without any.
        """
        side = cls(name, IdIndex.encode([])[0], FeatureEncoder([]), WordEncoder([]))
        if table is None:
            return side.extended_to(active, None)
        rows = table.matched_rows(active if rated is None else rated)
        encoder = FeatureEncoder.fit(table.frame.take(rows[rows >= 0]), kinds)
        is_rated = np.isin(np.arange(len(table)), rows) & (rated is not None)
        sources = [*encoder.columns, *_label_source(table, kinds)]
        if name == "user":  # Lists compare items only, so users need no ranges of numbers.
            sources = [source for source in sources if source.has_levels or source.kind == "text"]
        words = WordEncoder.fit(table.with_labels, sources, is_rated)
        side = replace(side, words=words, encoder=side.encoder if rated is None else encoder)
        return side.extended_to(active.extended(table.ids), table)

    def extended_to(self, ids: IdIndex, table: FeatureTable | None) -> tuple[Self, Encoded]:
        """This side with more ids, and the encoded features of the new ones."""
        n_old, n_new = len(self.ids), len(ids) - len(self.ids)
        dense = np.full((n_new, len(self.encoder.names)), np.nan)
        labels, words, sparse = self.labels, _core.SparseMatrix(), _core.SparseMatrix()
        if table is not None and n_new:
            places = ids.lookup(table.ids) - n_old
            rows = np.flatnonzero(places >= 0)
            dense[places[rows]] = self.encoder.transform(table.frame.take(rows))
            if self.words.n_words:
                matrices = self.words.transform(table.with_labels.take(rows))
                words, sparse = (_placed(matrix, places[rows], n_new) for matrix in matrices)
            if table.labels is not None:
                labels = np.concatenate([self.labels_of(np.arange(n_old)), np.full(n_new, None)])
                labels[n_old + places[rows]] = table.labels[rows]
        return replace(self, ids=ids, labels=labels), Encoded(dense, words, sparse)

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


def _label_source(table: FeatureTable, kinds: Kinds) -> list[Source]:
    """Titles are text, unless they are to be ignored. The names of users are not used."""
    if table.labels is None or table.side == "user":
        return []
    stated = [kind for name, kind in kinds if find_column([table.label_name], name) is not None]
    return [Source(str(table.label_name), "ignore" if "ignore" in stated else "text")]


def _placed(matrix: Any, places: NDArray[Any], n_rows: int) -> _core.SparseMatrix:
    """The matrix with each row at its place among `n_rows`."""
    ordered, lengths = matrix[np.argsort(places)], np.zeros(n_rows + 1, dtype=np.int64)
    lengths[places + 1] = np.diff(matrix.indptr)
    return _core.SparseMatrix(matrix.shape[1], lengths.cumsum(), ordered.indices, ordered.data)
