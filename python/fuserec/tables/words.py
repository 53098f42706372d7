"""Every level, tag and word of a feature table, as sparse matrices with TF-IDF weights.

Lists compare items by all of them, and by ranges of numbers too. The rating model takes them as sparse
features, beside the dense ones.
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy  # It loads scipy.sparse on first use, which opening a model does not need.
from numpy.typing import NDArray

from fuserec.tables.cells import GAPS, distinct_texts
from fuserec.tables.encoding import FeatureEncoder
from fuserec.tables.kinds import NUMERIC_KINDS
from fuserec.tables.levels import level_key
from fuserec.tables.sources import MIN_COVERAGE, Source
from fuserec.tables.tags import flatten_lists
from fuserec.tables.text import word_counter

MOST_WORDS = 100_000  # per column
N_RANGES = 8  # of a numeric column, each with about as many rows
_COMMON = 0.9  # A word that this share of the rows have tells none apart.
_VECTOR_LENGTH = 20.0  # An embedding weighs about as much as a short description.


@dataclass(frozen=True)
class Vocabulary:
    """The words of one column. Those of numbers are ranges, and those of a vector its signed components."""

    source: Source
    words: list[str]
    edges: list[float]  # of the ranges, or the mean vector
    weights: list[float]  # for lists, from all rows
    rated_weights: list[float]  # for the rating model, from the rows with ratings, and 0 if it is not used

    @classmethod
    def fit(cls, source: Source, column: pd.Series, is_rated: NDArray[np.bool_]) -> Self:
        if source.kind == "vector":
            vectors = pd.DataFrame(source.transform(column))
            ones = [1.0] * 2 * vectors.shape[1]
            return cls(source, [], vectors.mean().fillna(0).tolist(), ones, [0.0] * len(ones))
        if source.kind in NUMERIC_KINDS:
            numbers = source.transform(column)[:, 0]
            edges = _edges(numbers)
            words = np.array(_range_names(edges))
            counts = _count_ranges(numbers, edges, words.tolist())
        else:
            edges, (counts, words) = [], _count(source, column, None)
        n_rows, n_rated = np.bincount(counts.indices, minlength=len(words)), is_rated.astype(int) @ counts
        weights = _idf(n_rows, len(column), 2)
        rated_weights: NDArray[Any] = np.zeros(len(words))
        n_rated_rows = int(is_rated.sum())
        # One book tells of its author's next, but a word in one text says little, as does a column of URLs.
        if source.kind == "text":
            rated_weights = _idf(n_rated, n_rated_rows, 2)
        elif source.has_levels and n_rated[n_rated > 1].sum() >= MIN_COVERAGE * n_rated.sum():
            has_own_flags = np.count_nonzero(n_rated) <= len(source.levels)
            rated_weights = (_idf(n_rated, n_rated_rows, 1) > 0) * float(not has_own_flags)
        useful = np.flatnonzero(weights + rated_weights > 0)
        useful = np.sort(useful[np.lexsort((-n_rows[useful], -n_rated[useful]))[:MOST_WORDS]])
        return cls(
            source, words[useful].tolist(), edges, weights[useful].tolist(), rated_weights[useful].tolist()
        )

    def count(self, column: pd.Series | None, n_rows: int) -> scipy.sparse.csr_array:
        """Which of the words each row has."""
        if column is None or not self.weights:
            return scipy.sparse.csr_array((n_rows, len(self.weights)))
        if self.source.kind in NUMERIC_KINDS:
            return _count_ranges(self.source.transform(column)[:, 0], self.edges, self.words)
        if self.source.kind != "vector":
            return _count(self.source, column, self._counter)[0]
        # Weights must be positive. Split by sign, vectors still overlap the more, the closer they point.
        centred = np.nan_to_num(self.source.transform(column) - self.edges)
        return _VECTOR_LENGTH * _unit_rows(
            scipy.sparse.csr_array(np.maximum(np.hstack([centred, -centred]), 0))
        )

    @cached_property
    def _counter(self) -> Any:
        return _counter(self.source, self.words)


@dataclass(frozen=True)
class WordEncoder:
    vocabularies: list[Vocabulary]

    @classmethod
    def fit(cls, frame: pd.DataFrame, sources: list[Source], is_rated: NDArray[np.bool_]) -> Self:
        columns = FeatureEncoder(sources).columns_in(frame)
        pairs = [
            (s, c) for s, c in zip(sources, columns, strict=True) if s.kind != "ignore" and c is not None
        ]
        return cls([Vocabulary.fit(source, column, is_rated) for source, column in pairs])

    @classmethod
    def from_state(cls, states: list[dict[str, Any]]) -> Self:
        vocabularies = []
        for state in states:
            source = Source(**state["source"])
            numbers = ([*map(float, state[name])] for name in ("edges", "weights", "rated_weights"))
            vocabularies.append(found := Vocabulary(source, [*map(str, state["words"])], *numbers))
            size = 2 * len(source.names) if source.kind == "vector" else len(set(found.words))
            if not size == len(found.weights) == len(found.rated_weights):
                raise ValueError("the words and their weights differ in number")
        return cls(vocabularies)

    def state(self) -> list[dict[str, Any]]:
        return [asdict(vocabulary) for vocabulary in self.vocabularies]

    @property
    def n_words(self) -> int:
        return sum(len(vocabulary.weights) for vocabulary in self.vocabularies)

    @cached_property
    def group_ends(self) -> list[int]:
        """Where the sparse features of each column end, for the columns that have any."""
        sizes = [np.count_nonzero(vocabulary.rated_weights) for vocabulary in self.vocabularies]
        return np.cumsum([size for size in sizes if size], dtype=int).tolist()

    def transform(self, frame: pd.DataFrame) -> tuple[scipy.sparse.csr_array, scipy.sparse.csr_array]:
        """The words for lists, and the rating model's sparse features, of unit length within each column."""
        sources = [vocabulary.source for vocabulary in self.vocabularies]
        columns, n_rows = FeatureEncoder(sources).columns_in(frame), len(frame)
        words, features = [scipy.sparse.csr_array((n_rows, 0))], [scipy.sparse.csr_array((n_rows, 0))]
        for vocabulary, column, (weights, rated) in zip(
            self.vocabularies, columns, self._weights, strict=True
        ):
            counts = vocabulary.count(column, n_rows)
            words.append(_scaled(counts, weights))
            if rated.any():
                features.append(_unit_rows(_scaled(counts, rated)[:, rated > 0]))
        return scipy.sparse.hstack(words, format="csr"), scipy.sparse.hstack(features, format="csr")

    @cached_property
    def _weights(self) -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        return [(np.array(found.weights), np.array(found.rated_weights)) for found in self.vocabularies]


def _counter(source: Source, words: list[str] | None) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    if source.kind == "text":
        return word_counter(binary=True, vocabulary=words)
    return CountVectorizer(analyzer=_tag_keys, binary=True, vocabulary=words)


def _tag_keys(tags: list[str]) -> list[str]:
    return [level_key(tag) for tag in tags if tag.lower() not in GAPS]


def _count(source: Source, column: pd.Series, counter: Any) -> tuple[scipy.sparse.csr_array, Any]:
    """Rows by words. Without a counter, the words are all that occur, and are returned too."""
    if source.kind == "text":
        codes, texts = distinct_texts(flatten_lists(column))
        cells = [*texts.mask(texts.str.lower().isin(GAPS), ""), ""]
    else:
        codes, tags = source.tags(column)
        cells = [*tags, []]
    if counter is not None:
        return scipy.sparse.csr_array(counter.transform(cells))[codes], None
    counter = _counter(source, None)
    if not any(map(counter.build_analyzer(), cells)):
        return scipy.sparse.csr_array((len(column), 0)), np.array([], dtype=object)
    return scipy.sparse.csr_array(counter.fit_transform(cells))[codes], counter.get_feature_names_out()


def _range_names(edges: list[float]) -> list[str]:
    return [str(edge) for edge in edges]


def _count_ranges(
    numbers: NDArray[np.float64], edges: list[float], words: list[str]
) -> scipy.sparse.csr_array:
    """Rows by `words`, which are some of the ranges' names."""
    places = [words.index(name) if name in words else -1 for name in _range_names(edges)]
    if edges == [0, 1]:  # A flag that is off says nothing.
        places[0] = -1
    place = np.array([*places, -1])[
        np.where(np.isnan(numbers), -1, np.searchsorted(edges[1:], numbers, side="right"))
    ]
    columns, starts = place[place >= 0], np.append(0, np.cumsum(place >= 0))
    return scipy.sparse.csr_array((np.ones(len(columns), int), columns, starts), (len(numbers), len(words)))


def _edges(numbers: NDArray[np.float64]) -> list[float]:
    numbers = np.sort(numbers[~np.isnan(numbers)])
    edges = np.unique(numbers)
    if len(edges) > N_RANGES:
        edges = np.unique(numbers[len(numbers) * np.arange(N_RANGES) // N_RANGES])
    return edges.tolist()


def _idf(n_with: NDArray[Any], n_rows: int, fewest: int) -> NDArray[np.float64]:
    is_useful = (n_with >= fewest) & (n_with < _COMMON * n_rows)
    return np.where(is_useful, np.round(1 + np.log(max(n_rows, 1) / np.maximum(n_with, 1)), 3), 0)


def _scaled(counts: scipy.sparse.csr_array, weights: NDArray[np.float64]) -> scipy.sparse.csr_array:
    scaled = scipy.sparse.csr_array(
        (counts.data * weights[counts.indices], counts.indices, counts.indptr), counts.shape, copy=True
    )
    scaled.eliminate_zeros()
    return scaled


def _unit_rows(matrix: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1)).repeat(np.diff(matrix.indptr))
    return scipy.sparse.csr_array((matrix.data / lengths, matrix.indices, matrix.indptr), matrix.shape)
