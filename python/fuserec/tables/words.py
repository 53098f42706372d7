"""What items are about, as the TF-IDF weights of their words, tags, categories and ranges of numbers."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import GAPS, distinct_texts
from fuserec.tables.features import FeatureTable
from fuserec.tables.kinds import NUMERIC_KINDS, SEPARATOR, flatten_lists, kind_of, numbers_of

MOST_WORDS = 100_000
N_RANGES = 8  # of a numeric column, each with about as many items
_LABEL = ""  # the name under which the labels join the other columns
_words_in = re.compile(r"\w+").findall

# The rows, columns and values of a sparse matrix's entries.
Entries = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float32]]


@dataclass(frozen=True)
class WordEncoder:
    """Each source is a column with its kind, and a numeric one has the edges of its ranges."""

    sources: list[dict[str, Any]]
    words: list[str]
    weights: list[float]

    @classmethod
    def fit(cls, table: FeatureTable) -> tuple[Self, Entries]:
        """The encoder, and the table's entries. A word that one item has, or nearly all, links no items."""
        sources = [_describe(name, column) for name, column in _columns(table).items()]
        rows, codes, words = _occurrences(sources, table)
        n_items = np.bincount(codes, minlength=len(words))
        useful = np.flatnonzero((n_items > 1) & (n_items < 0.9 * len(table)))
        useful = np.sort(useful[np.argsort(-n_items[useful], kind="stable")[:MOST_WORDS]])
        weights = np.round(1 + np.log(len(table) / n_items[useful]), 3)
        encoder = cls(sources, [words[k] for k in useful], weights.tolist())
        return encoder, encoder._entries(rows, codes, words)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        encoder = cls(list(state["sources"]), [*map(str, state["words"])], [*map(float, state["weights"])])
        if len(encoder.words) != len(encoder.weights):
            raise ValueError("the words and their weights differ in number")
        return encoder

    def state(self) -> dict[str, Any]:
        return {"sources": self.sources, "words": self.words, "weights": self.weights}

    def transform(self, table: FeatureTable) -> Entries:
        """Words that the fit did not see are left out, and so are columns that the table lacks."""
        return self._entries(*_occurrences(self.sources, table))

    @cached_property
    def _lookup(self) -> tuple[dict[str, int], NDArray[np.float32]]:
        return {word: k for k, word in enumerate(self.words)}, np.array(self.weights, np.float32)

    def _entries(self, rows: NDArray[np.intp], codes: NDArray[np.intp], words: list[str]) -> Entries:
        positions, weights = self._lookup
        column = np.array([positions.get(word, -1) for word in words], np.intp)[codes]
        known = column >= 0
        return rows[known], column[known], weights[column[known]]


def _columns(table: FeatureTable) -> dict[str, pd.Series]:
    columns = {str(name): flatten_lists(column) for name, column in table.frame.items()}
    return columns if table.labels is None else columns | {_LABEL: pd.Series(table.labels, dtype=object)}


def _describe(name: str, column: pd.Series) -> dict[str, Any]:
    kind = "text" if name == _LABEL else kind_of(column)
    if kind in NUMERIC_KINDS:
        numbers = numbers_of(column, kind, f"the item feature {name!r}")
        numbers = np.sort(numbers[~np.isnan(numbers)])
        edges = np.unique(numbers)
        if len(edges) > N_RANGES:
            edges = np.unique(numbers[len(numbers) * np.arange(N_RANGES) // N_RANGES])
        return {"name": name, "kind": kind, "edges": edges.tolist()}
    if kind != "list":
        # Values of several words are text if most differ, and names such as "New York" if they recur.
        texts = distinct_texts(column)[1]
        is_text = kind == "text" or (len(texts) > len(column) / 5 and texts.str.contains(" ").mean() > 0.5)
        kind = "text" if is_text else "category"
    return {"name": name, "kind": kind}


def _split(source: dict[str, Any], column: pd.Series) -> tuple[NDArray[np.intp], list[list[str]]]:
    """A code for each row's value, or -1 if it is missing, and the words of each code."""
    name, kind = source["name"], source["kind"]
    if kind in NUMERIC_KINDS:
        numbers, edges = numbers_of(column, kind, f"the item feature {name!r}"), source["edges"]
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(edges[1:], numbers, side="right"))
        ranges = [[f"{name}>={edge}"] for edge in edges] or [[]]
        return codes, [[], ranges[1]] if edges == [0, 1] else ranges  # A flag that is off says nothing.
    codes, texts = distinct_texts(column)
    if kind == "text":
        return codes, [_words_in(text.casefold()) for text in texts.tolist()]
    tags = ([tag.strip().casefold() for tag in text.split(SEPARATOR)] for text in texts.tolist())
    return codes, [[f"{name}={tag}" for tag in some if tag and tag not in GAPS] for some in tags]


def _occurrences(
    sources: list[dict[str, Any]], table: FeatureTable
) -> tuple[NDArray[np.intp], NDArray[np.intp], list[str]]:
    """Each distinct pair of a row and a word's code, and the words by their codes."""
    columns = _columns(table)
    code_of: dict[str, int] = {}
    pairs = [np.empty(0, np.intp)]
    for source in sources:
        if source["name"] not in columns:
            continue
        values, words = _split(source, columns[source["name"]])
        flat = np.array([code_of.setdefault(word, len(code_of)) for some in words for word in some], np.intp)
        lengths = np.array([*map(len, words), 0])  # The last is that of a missing value.
        n_words = lengths[values]
        shift = np.cumsum(lengths)[values] - np.cumsum(n_words)
        codes = flat[np.arange(n_words.sum()) + shift.repeat(n_words)]
        pairs.append(codes * len(table) + np.arange(len(table)).repeat(n_words))
    codes, rows = np.divmod(pd.unique(np.concatenate(pairs)), max(len(table), 1))
    return rows, codes, list(code_of)
