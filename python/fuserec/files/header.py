"""Finds the table in a grid of cells: its header, if it has one, and its rows."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from fuserec.files.layout import Layout
from fuserec.files.positions import counts_ratings, name_features, name_pairs, rename_picked
from fuserec.tables.columns import ROLE_NAMES, USUAL_NAMES, plain_name

_TOP_ROWS = 100  # The header is among these.
_is_number = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?").fullmatch


def find_table(grid: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The named columns and the rows that are not empty. The grid's index numbers the file's rows."""
    written, grid = grid, grid.fillna("")
    filled = (grid != "").to_numpy()
    if not filled.any():
        raise ValueError("the file is empty")
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    if layout.n_ids == 2 and layout.columns.positions():  # A position counts empty columns too.
        columns = np.arange(columns[-1] + 1)
    if (len(rows), len(columns)) != grid.shape:
        grid = grid.take(rows).take(columns, axis=1)
    if len(grid) > 1 and "".join(grid.iloc[-1]) == "```":  # It was pasted with its code fence.
        grid = grid.iloc[:-1]
    top = grid.head(_TOP_ROWS).to_numpy(dtype=object)
    start = _first_row(top, layout)
    if layout.has_header or layout.is_header(list(top[start])) or not _is_data(top[start:], layout):
        return _below_header(grid.iloc[start:], layout)
    body = grid.iloc[start:]
    if layout.n_ids == 1:
        return _features_by_position(body, written.loc[body.index, body.columns].notna().all().sum())
    if layout.has_ratings and counts_ratings(body.head(_TOP_ROWS)):
        grid = body.iloc[:, 1:].set_axis([str(k) for k in range(1, body.shape[1])], axis=1)
        return grid.assign(user=np.arange(1, len(grid) + 1).astype(str))
    width = Counter(int(np.flatnonzero(row != "")[-1]) + 1 for row in top[start:]).most_common(1)[0][0]
    width = max([width, *(k + 1 for k in layout.columns.positions(body.shape[1]).values())])
    return _with_names(body, name_pairs(body.head(_TOP_ROWS), width, layout))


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
    if layout.n_ids == 1 and rows.shape[1] == 1:  # This is a list of ids.
        return plain_name(rows[0, 0]) not in {*layout.id_names, *USUAL_NAMES["user"], *USUAL_NAMES["item"]}
    if layout.n_ids == 1:
        return bool(_is_number(rows[0, 0]))
    if plain_name(rows[0, 0]) in (*layout.id_names, "id", "name"):  # A grid's items may be numbers.
        return False
    return any(map(_is_number, rows[0, :3])) or bool((rows[1:, :2] == rows[0, :2]).any())


def _below_header(grid: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    names, body = grid.iloc[0].tolist(), grid.iloc[1:]
    if len(body) > 1 and body.iloc[1].str.startswith('{"ImportId"').any():
        # Qualtrics adds a row of questions and a row of codes. Only a question's code starts with QID.
        asked = body.iloc[1].str.contains('"QID').to_numpy()
        keep = asked | np.array([plain_name(name) in layout.id_names for name in names])
        names, body = np.where(asked, body.iloc[0], names)[keep].tolist(), body.iloc[2:, keep]
    elif len(body) > 1 and layout.n_ids == 1 and re.fullmatch(r"\W*", str(body.iloc[0, 0])):
        body = body if body.iloc[0].str.contains(r"\d").any() else body.iloc[1:]  # That row held units.
    names = [name.lower() if name.lower() in ROLE_NAMES.values() else name for name in names]
    names = rename_picked(names, layout) if layout.n_ids == 2 else names
    # A first column without a name is the index that pandas and R write: the id, unless another column is.
    is_index = names[0] == "" and not layout.id_names.isdisjoint(map(plain_name, names))
    width = max(k for k, name in enumerate(names) if name) + 1
    names = [name or (f"column{k + 1}" if k else "id") for k, name in enumerate(names[:width])]
    return _with_names(body, names).iloc[:, int(is_index) :]


def _features_by_position(body: pd.DataFrame, n_in_every_row: int) -> pd.DataFrame:
    names = name_features(body.head(_TOP_ROWS))
    if n_in_every_row < len(names) and names[n_in_every_row - 1] == "title":
        # Unquoted commas have cut the titles in the last column into pieces.
        title, *pieces = (column for _, column in body.iloc[:, n_in_every_row - 1 :].items())
        for piece in pieces:
            title = title + piece.mask(piece != "", ", " + piece).str.replace(r"^, (000)", r",\1", regex=True)
        body = pd.concat([body.iloc[:, : n_in_every_row - 1], title], axis=1)
    return body.set_axis(names[: body.shape[1]], axis=1)


def _with_names(body: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    beyond = (body.iloc[:, len(names) :] != "").any(axis=1)
    if beyond.any():
        raise ValueError(
            f"row {beyond.idxmax()} has more than the table's {len(names)} cells: "
            "quote text and numbers that hold the separator, and give every column a name"
        )
    return body.iloc[:, : len(names)].set_axis(names, axis=1)
