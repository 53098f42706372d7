"""The user's own ids, and their positions.

An id is matched by its key: its text, or the integer of that text where all ids are plain integers.
So 196, 196.0 and "196" are one id, and "007" is not 7.
"""

import copy
import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import cell_text, refuse_cells, spread
from fuserec.tables.frames import as_series, first_row

_is_integer = re.compile(r"0|-?[1-9][0-9]{0,18}").fullmatch
_FEW = 16  # up to this many ids are looked up one by one, which spares building arrays


class IdIndex:
    """An immutable, ordered set of ids."""

    def __init__(self, written: pd.Index, keys: NDArray[Any]) -> None:
        self._written = written
        self._keys = pd.Index(keys, dtype=keys.dtype)
        self._keys.get_indexer(self._keys[:1])  # builds the hash table now: doing so is not thread-safe
        self._added: dict[str, int] = {}

    @classmethod
    def encode(cls, values: Any, what: str = "id") -> tuple[Self, NDArray[np.int32]]:
        """The distinct ids, sorted (as numbers if all are integers), and each value's position."""
        column = as_series(values)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" and len(column):
            numbers = column.to_numpy()
            if numbers.min() >= 0 and (top := int(numbers.max())) < 2 * len(numbers):
                # A table by id is several times quicker than hashing.
                is_used = np.zeros(top + 1, dtype=bool)
                is_used[numbers] = True
                used = np.flatnonzero(is_used).astype(np.int64)
                position_of_id = is_used.cumsum(dtype=np.int32) - 1
                return cls(pd.Index(used.astype(numbers.dtype)), used), position_of_id.take(numbers)
        codes, written = _distinct(column, what)
        keys, first, rank = np.unique(_keys_of(written), return_index=True, return_inverse=True)
        if len(keys) < len(written):  # an id came in two types, and neither has the better claim
            written, first = pd.Index([str(key) for key in keys.tolist()]), np.arange(len(keys))
        return cls(written[first], keys), rank.astype(np.int32)[codes]

    @classmethod
    def from_text(cls, texts: Sequence[str], kind: str) -> Self:
        """Restores an index from its `as_text()` and its `kind`."""
        written: pd.Index = pd.Index(list(texts))
        keys = _keys_of(written)
        if kind == "int":
            written = pd.Index(keys if keys.dtype.kind == "i" else [int(text) for text in texts])
        elif kind == "float":
            written = pd.Index([float(text) for text in texts])
        elif kind != "text":
            raise ValueError(f"unknown kind of id {kind!r}")
        index = cls(written, keys)
        if not index._keys.is_unique:
            raise ValueError("an id is listed twice")
        return index

    @property
    def kind(self) -> str:
        """`int`, `float` or `text`: the type in which ids come back from a file."""
        kind = {"i": "int", "u": "int", "f": "float"}.get(self._written.dtype.kind, "text")
        return kind if all(map(_is_integer, self._added)) else "text"

    def __len__(self) -> int:
        return len(self._keys) + len(self._added)

    def __repr__(self) -> str:
        return f"IdIndex({len(self)} ids, kind={self.kind!r})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        IdIndex.__init__(self, state["_written"], state["_keys"].to_numpy())
        self._added = state["_added"]

    def as_text(self) -> list[str]:
        return [*map(str, self._keys.tolist()), *self._added]

    def take(self, codes: Any) -> pd.Index:
        """The ids at these positions, as the user wrote them."""
        codes = np.atleast_1d(np.asarray(codes, dtype=np.intp))
        if not self._added or not (is_added := codes >= len(self._keys)).any():
            return self._written[codes]
        numeric = self._written.dtype.kind in "iuf"
        added = [int(text) if numeric and _is_integer(text) else text for text in self._added]
        ids = np.empty(len(codes), dtype=object)
        ids[~is_added] = self._written.take(codes[~is_added])
        ids[is_added] = np.array(added, dtype=object)[codes[is_added] - len(self._keys)]
        return pd.Index(ids).infer_objects()

    def lookup(self, values: Any, what: str = "id") -> NDArray[np.int32]:
        """Each value's position, or -1 if it is unknown."""
        few = values.tolist() if isinstance(values, np.ndarray) and values.size <= _FEW else values
        if isinstance(few, list | tuple) and len(few) <= _FEW and all(map(_is_plain, few)):
            return np.array([self._find(str(value)) for value in few], dtype=np.int32)
        codes, written = _distinct(as_series(values), what)
        keys = _keys_of(written)
        if self._keys.dtype == object:
            keys = np.array([str(key) for key in keys.tolist()], dtype=object)
        positions = np.full(len(keys), -1, dtype=np.int32)
        if keys.dtype == self._keys.dtype:
            positions[:] = self._keys.get_indexer(pd.Index(keys, dtype=keys.dtype))
        if self._added or keys.dtype == object:
            missed = np.flatnonzero(positions < 0)
            positions[missed] = [self._find(str(key)) for key in keys[missed].tolist()]
        return positions[codes]

    def extended(self, values: Any, what: str = "id") -> Self:
        """This index with the unknown values appended, sorted. The old ids are shared, not copied."""
        unknown = self.lookup(values, what) < 0
        if not unknown.any():
            return self
        texts = IdIndex.encode(as_series(values)[unknown])[0].as_text()
        longer = object.__new__(type(self))
        longer.__dict__ = copy.copy(self.__dict__)
        longer._added = self._added | {text: len(self) + k for k, text in enumerate(texts)}
        return longer

    def compacted(self) -> Self:
        """The same ids at the same positions, with those that `extended` added as quick to look up as any."""
        if not self._added:
            return self
        return type(self)(self.take(np.arange(len(self))), _keys_of(pd.Index(self.as_text())))

    def _find(self, text: str) -> int:
        # A float id that went through a file reads "196.0". It means 196, unless it is an id of its own.
        for spelling in (text, text[:-2] if text.endswith(".0") else text + ".0"):
            if spelling in self._added:
                return self._added[spelling]
            key = int(spelling) if self._keys.dtype != object and _is_integer(spelling) else spelling
            if key in self._keys:
                return int(self._keys.get_loc(key))
        return -1


def _is_plain(value: Any) -> bool:
    return type(value) is int or (type(value) is str and bool(value.strip()))


def _distinct(column: pd.Series, what: str) -> tuple[NDArray[np.intp], pd.Index]:
    """A code per row, and the distinct values. Refuses values that cannot be ids."""
    codes, written = pd.factorize(column)
    if isinstance(written, pd.CategoricalIndex):
        written = written.astype(written.categories.dtype)
    if written.dtype == object and written.inferred_type in ("integer", "floating", "string"):
        written = written.infer_objects()
    missing = codes < 0
    if written.dtype.kind not in "iuf":
        blank = [isinstance(value, str) and not value.strip() for value in written.tolist()]
        if any(blank):
            missing = spread(blank, codes, True)
    if missing.any():
        raise ValueError(f"the {what} is missing in {first_row(column, missing)}")
    if written.dtype.kind == "f":
        numbers = written.to_numpy()
        rounded = np.abs(numbers) >= 2.0 ** (np.finfo(numbers.dtype).nmant + 1)
        problem = "is too large for a float to hold every digit: pass ids as integers or text"
        refuse_cells(column, rounded[codes], f"the {what} column", problem)
    return codes, written


def _keys_of(written: pd.Index) -> NDArray[Any]:
    """64-bit integers if all ids are such, else the texts."""
    if written.dtype.kind == "i":
        return written.to_numpy(dtype=np.int64)
    texts = [cell_text(value) for value in written.tolist()]
    if all(map(_is_integer, texts)):
        numbers = [int(text) for text in texts]
        if max(map(abs, numbers), default=0) < 2**63:
            return np.array(numbers, dtype=np.int64)
    return np.array(texts, dtype=object)
