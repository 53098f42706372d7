"""Ratings, features and pairs from users' files.

Each reader takes CSV or other delimited text, Parquet or xlsx, plain or packed, and MovieLens's own files.
Ids in text files and sheets stay text. Errors name the file, and count rows as a spreadsheet does.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from fuserec.files.containers import is_release, open_table
from fuserec.files.header import Layout
from fuserec.files.movielens import read_release
from fuserec.files.numbers import type_columns
from fuserec.tables import Columns
from fuserec.tables.cells import refuse_cells, to_numbers
from fuserec.tables.columns import find_column, list_names
from fuserec.tables.features import find_id_column
from fuserec.tables.frames import first_row


def read_ratings(
    path: str | os.PathLike[str], columns: Columns | None = None, *, may_be_empty: bool = False
) -> pd.DataFrame:
    """Reads ratings from a file, or from a MovieLens folder or zip. `columns` gives unusual names.

    A file without a header has the columns user, item, rating and, perhaps, timestamp.
    """
    path, layout = Path(path).expanduser(), Layout(columns or Columns(), n_ids=2)
    if is_release(path):
        return read_release(path).ratings
    with _naming(path):
        frame, ids = _read(path, layout)
        if len(frame) == 0 and not may_be_empty:
            raise ValueError("the file has a header, but no ratings")
        rating = find_column(frame.columns, *layout.names_for("rating"))
        if rating is not None:
            frame[rating] = to_numbers(frame[rating], f"the rating column {rating!r}")
            _refuse_missing(frame, ids, frame[rating].notna())
    return frame.reset_index(drop=True)


def read_table(path: str | os.PathLike[str], columns: Columns | None = None) -> pd.DataFrame:
    """Reads (user, item) pairs and whatever stands beside them. Without a header, the ids come first."""
    return _read_checked(Path(path).expanduser(), Layout(columns or Columns(), n_ids=2))


def read_features(path: str | os.PathLike[str], columns: Columns | None = None) -> pd.DataFrame:
    """Reads users' or items' features. The id stays a column. Without a header, it comes first."""
    return _read_checked(Path(path).expanduser(), Layout(columns or Columns(), n_ids=1))


def read_matrix(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Reads a matrix of numbers that has ids in its header and in its first column."""
    path = Path(path).expanduser()
    with _naming(path):
        frame, separator = open_table(path, Layout(Columns(), n_ids=1, has_header=True))
        cells = {name: frame[name] for name in frame.columns[1:]}
        cells = cells if separator is None else type_columns(cells, separator, with_units=False)
        numbers = {name: to_numbers(column, f"the column {name!r}") for name, column in cells.items()}
    return pd.DataFrame(numbers, index=pd.Index(frame.iloc[:, 0]))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read_checked(path: Path, layout: Layout) -> pd.DataFrame:
    with _naming(path):
        frame, ids = _read(path, layout)
        if len(ids) == layout.n_ids:
            _refuse_missing(frame, ids, True)
        for name, column in frame.items() if layout.n_ids == 1 else ():
            if column.dtype.kind == "f":
                to_numbers(column, f"the column {name!r}")  # refuses infinity while rows have their numbers
    return frame.reset_index(drop=True)


def _read(path: Path, layout: Layout) -> tuple[pd.DataFrame, list[Any]]:
    """The typed table, indexed by row number, and the id columns that were found."""
    frame, separator = open_table(path, layout)
    if frame.columns.has_duplicates:
        raise ValueError(f"the header repeats {list_names(frame.columns[frame.columns.duplicated()])}")
    ids = _id_columns(frame.columns, layout)
    if separator is None:
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), ids
    for name in ids:
        _refuse_spreadsheet_marks(frame[name])
    verbatim = {*ids, find_column(frame.columns, *layout.names_for("label"))}
    if len(ids) < layout.n_ids:  # the estimator may yet be told their names, and they usually come first
        verbatim |= set(frame.columns[: layout.n_ids])
    others = {name: frame[name] for name in frame.columns if name not in verbatim}
    typed = type_columns(others, separator, with_units=layout.n_ids == 1)
    texts = {name: frame[name].mask(frame[name] == "") for name in frame.columns if name in verbatim}
    return pd.DataFrame(texts | typed, columns=frame.columns, copy=False), ids


def _id_columns(present: pd.Index, layout: Layout) -> list[Any]:
    sides = ("user", "item")
    if layout.n_ids == 1:
        found = [find_id_column(present, getattr(layout.columns, side), side) for side in sides]
    else:
        found = [find_column(present, *layout.names_for(side)) for side in sides]
    return [name for name in dict.fromkeys(found) if name is not None]


def _refuse_spreadsheet_marks(ids: pd.Series) -> None:
    what = f"the id column {ids.name!r}"
    signed = ids[ids.str.contains("+", regex=False)]
    rounded = signed.str.fullmatch(r"\d[.,]\d+[eE]\+\d\d").to_numpy()
    refuse_cells(signed, rounded, what, "a spreadsheet has rounded: export the ids as text")
    last = ids.tail(1)
    is_total = last.str.fullmatch(r"(?i)(grand )?totals?:?").to_numpy()
    if is_total.any() and ids.isin(last).sum() == 1:
        refuse_cells(
            last, is_total, what, "looks like a row of totals: remove it, or move it up if it is data"
        )


def _refuse_missing(frame: pd.DataFrame, ids: list[Any], needed: Any) -> None:
    for name in ids:
        missing = frame[name].isna() & needed
        if missing.any():
            raise ValueError(f"the id column {name!r} is empty in {first_row(frame[name], missing)}")
