"""Finds the table in a grid of cells: its header, if it has one, and its rows."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fuserec.tables import Columns
from fuserec.tables.columns import USUAL_NAMES, plain_name

_TOP_ROWS = 100  # the header is among these
_ORDER = ("user", "item", "rating", "timestamp")  # of a file without a header
_is_number = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?").fullmatch


@dataclass(frozen=True)
class Layout:
    """What a file should hold: pairs of ids, with or without ratings, or one id and its features."""

    columns: Columns
    n_ids: int
    has_header: bool = False  # for certain, although its names may be numbers

    def names_for(self, role: str) -> list[str]:
        given = getattr(self.columns, role)
        return [*([] if given is None else [given]), *USUAL_NAMES[role]]

    @cached_property
    def id_names(self) -> set[str]:
        names = [*self.names_for("user"), *self.names_for("item")]
        if self.n_ids == 1:  # one cell that reads "book" does not make a header
            sure = ("user", "item", self.columns.user, self.columns.item)
            names = ["id", *(name for name in names if name in sure or name.endswith("id"))]
        return set(map(plain_name, names))

    def is_header(self, cells: list[str]) -> bool:
        return len(cells) > 1 and len(self.id_names.intersection(map(plain_name, cells))) >= self.n_ids


def find_table(grid: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The named columns and the rows that are not empty, indexed by their row numbers in the file."""
    grid = grid.set_axis(pd.RangeIndex(1, len(grid) + 1))
    filled = (grid != "").to_numpy()
    if not filled.any():
        raise ValueError("the file is empty")
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    if (len(rows), len(columns)) != grid.shape:
        grid = grid.take(rows).take(columns, axis=1)
    if len(grid) > 1 and "".join(grid.iloc[-1]) == "```":  # pasted with its code fence
        grid = grid.iloc[:-1]
    top = grid.head(_TOP_ROWS).to_numpy(dtype=object)
    start = _first_row(top, layout)
    if layout.has_header or layout.is_header(list(top[start])) or not _is_data(top[start:], layout):
        return _with_names(grid.iloc[start + 1 :], list(top[start]), layout)
    return _with_names(grid.iloc[start:], _names_by_position(top[start:], layout), layout)


def _first_row(top: np.ndarray, layout: Layout) -> int:
    """Skips titles and notes: the first row that names the ids and is not narrow, else the first wide one."""
    widths = (top != "").sum(axis=1)
    usual = max(Counter(widths.tolist()).items(), key=lambda entry: entry[::-1])[0]
    named = [k for k, row in enumerate(top) if layout.is_header(list(row)) and widths[k] >= usual - 1]
    fullest = max(named, key=lambda k: widths[k], default=None)
    wide = (widths >= min(usual, 3)) | ((top[:, 0] == "") & (widths == usual - 1))
    first_wide = int(np.argmax(wide))
    # Far below the first wide row, a cell that reads "user" is data.
    return fullest if fullest is not None and (layout.n_ids == 2 or fullest <= first_wide + 3) else first_wide


def _is_data(rows: np.ndarray, layout: Layout) -> bool:
    """Whether the first row has a number where a header would have a name, or an id that comes again."""
    if rows[0, 0] == "":
        return False
    if layout.n_ids == 1 and rows.shape[1] == 1:  # a list of ids
        return plain_name(rows[0, 0]) not in {*layout.id_names, *USUAL_NAMES["user"], *USUAL_NAMES["item"]}
    if layout.n_ids == 1:
        return bool(_is_number(rows[0, 0]))
    return any(map(_is_number, rows[0, :3])) or bool((rows[1:, :2] == rows[0, :2]).any())


def _names_by_position(rows: np.ndarray, layout: Layout) -> list[str]:
    width = Counter(np.flatnonzero(row != "")[-1] + 1 for row in rows).most_common(1)[0][0]
    names = ["id"]
    if layout.n_ids == 2:
        given = (layout.columns.user, layout.columns.item, layout.columns.rating, layout.columns.time)
        names = [name or usual for name, usual in zip(given, _ORDER, strict=True)]
        if width > len(_ORDER) or plain_name(rows[0, 0]) in (*layout.id_names, "id", "name"):
            raise ValueError(
                "no header names the user and the item column: add one. A grid of users by items must first "
                "be reshaped to a row per rating"
            )
        if width > 3 and re.fullmatch(r"\d{9,}|\d{4}-\d\d-\d\d.*", rows[0, 2]):
            raise ValueError(
                "there is no header, and the third column holds times, not ratings: add a header"
            )
    else:
        width = rows.shape[1]
    names = [*names, *(f"column{k + 1}" for k in range(len(names), width))][:width]
    return names + [""] * (rows.shape[1] - width)


def _with_names(body: pd.DataFrame, names: list[str], layout: Layout) -> pd.DataFrame:
    width = max(k for k, name in enumerate(names) if name) + 1
    beyond = (body.iloc[:, width:] != "").any(axis=1)
    if beyond.any():
        raise ValueError(
            f"row {beyond.idxmax()} has more than the table's {width} cells: "
            "quote text and numbers that hold the separator, and give every column a name"
        )
    # A first column without a name is the index that pandas and R write: the id, unless another column is.
    start = int(names[0] == "" and (layout.n_ids == 2 or layout.is_header(names)))
    names = [name or (f"column{k + 1}" if k else "id") for k, name in enumerate(names[:width])]
    names = [name.lower() if name.lower() in _ORDER else name for name in names]
    return body.iloc[:, start:width].set_axis(names[start:], axis=1)
