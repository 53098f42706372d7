"""Ratings, features and pairs from users' files.

Each reader takes delimited text, JSON, Parquet, Feather or xlsx: plain, packed, or as a folder of parts.
Ids in text files and sheets stay text. Errors name the file, and count rows as a spreadsheet does.
`encoding` and `separator` are detected unless they are given.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from fuserec.files.formats import open_table
from fuserec.files.ids import checked_ids, refuse_missing
from fuserec.files.layout import Layout
from fuserec.files.movielens import is_release, read_release
from fuserec.files.numbers import type_columns
from fuserec.tables import Columns
from fuserec.tables.cells import to_numbers
from fuserec.tables.columns import find_column, find_role, list_names
from fuserec.tables.grids import from_grid
from fuserec.tables.id_column import id_columns
from fuserec.tables.scale import with_numeric_ratings
from fuserec.tables.times import read_times

FilePath = str | os.PathLike[str]


def read_ratings(
    path: FilePath,
    columns: Columns | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    may_be_empty: bool = False,
) -> pd.DataFrame:
    """Reads ratings: a row each, a grid of users by items, or a MovieLens folder or zip.

    `columns` gives unusual names or positions from 1, and what the ratings' cells mean. Without a header
    the columns are user, item, rating and, perhaps, timestamp.
    """
    path, columns = Path(path).expanduser(), columns or Columns()
    if is_release(path):
        return read_release(path).ratings
    with _naming(path):
        frame = _read(path, Layout(columns, 2, encoding, separator, has_ratings=True))
        if len(frame) == 0 and not may_be_empty:
            raise ValueError("the file has a header, but no ratings")
        columns = columns.by_name()
        grid = from_grid(frame, columns)
        frame, columns = (frame, columns) if grid is None else grid
        rating = find_role(frame.columns, "rating", columns.rating)
        if rating is not None:
            frame = with_numeric_ratings(frame, rating, columns, with_warning=False)
            refuse_missing(frame, _pair_ids(frame.columns, columns), frame[rating].notna())
        _check_times(frame, columns)
    return frame.reset_index(drop=True)


def read_table(
    path: FilePath,
    columns: Columns | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
) -> pd.DataFrame:
    """Reads (user, item) pairs and whatever stands beside them. Without a header, the ids come first."""
    path, columns = Path(path).expanduser(), columns or Columns()
    with _naming(path):
        frame = _read(path, Layout(columns, 2, encoding, separator))
        if len(ids := _pair_ids(frame.columns, columns.by_name())) == 2:
            refuse_missing(frame, ids)
        _check_times(frame, columns.by_name())
    return frame.reset_index(drop=True)


def read_features(
    path: FilePath,
    columns: Columns | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
) -> pd.DataFrame:
    """Reads users' or items' features. The id stays a column. Without a header, it comes first."""
    path, columns = Path(path).expanduser(), (columns or Columns()).by_name()
    with _naming(path):
        frame = _read(path, Layout(columns, 1, encoding, separator))
        if len(ids := _feature_ids(frame.columns, columns)) == 1:
            refuse_missing(frame, ids)
        for name, column in frame.items():
            if column.dtype.kind == "f":  # Infinity is refused while the rows have their numbers.
                to_numbers(column, f"the column {name!r}")
    return frame.reset_index(drop=True)


def read_matrix(path: FilePath, *, encoding: str | None = None, separator: str | None = None) -> pd.DataFrame:
    """Reads a matrix of numbers that has ids in its header and in its first column."""
    path = Path(path).expanduser()
    with _naming(path):
        frame, separator = open_table(path, Layout(Columns(), 1, encoding, separator, has_header=True))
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


def _read(path: Path, layout: Layout) -> pd.DataFrame:
    """The typed table, indexed by row number."""
    frame, separator = open_table(path, layout)
    if frame.columns.has_duplicates:
        raise ValueError(f"the header repeats {list_names(frame.columns[frame.columns.duplicated()])}")
    if separator is None:
        return frame
    ids = (_pair_ids if layout.n_ids == 2 else _feature_ids)(frame.columns, layout.columns.by_name())
    verbatim = {name: checked_ids(frame[name]) for name in ids}
    unsure = [find_column(frame.columns, *layout.names_for("label"))]
    if len(ids) < layout.n_ids:  # The estimator may yet be told their names, and they usually come first.
        rating = find_role(frame.columns, "rating", layout.columns.by_name().rating)
        unsure += [name for name in frame.columns[: layout.n_ids] if name != rating]
    verbatim |= {name: frame[name] for name in unsure if name is not None and name not in ids}
    others = {name: frame[name] for name in frame.columns if name not in verbatim}
    typed = type_columns(others, separator, with_units=layout.n_ids == 1)
    texts = {name: column.mask(column == "") for name, column in verbatim.items()}
    return pd.DataFrame(texts | typed, columns=frame.columns, copy=False)


def _pair_ids(present: pd.Index, columns: Columns) -> list[Any]:
    found = (find_role(present, side, getattr(columns, side)) for side in ("user", "item"))
    return [name for name in dict.fromkeys(found) if name is not None]


def _feature_ids(present: pd.Index, columns: Columns) -> list[Any]:
    found = (name for side in ("user", "item") for name in id_columns(present, getattr(columns, side), side))
    return list(dict.fromkeys(found))


def _check_times(frame: pd.DataFrame, columns: Columns) -> None:
    """Reads the dates of a named time column here, where an error can name the file's row."""
    name = find_column(frame.columns, columns.time)
    if name is not None and name not in columns.context and frame[name].dtype.kind == "O":
        seconds, are_dates = read_times(frame[name], f"the time column {name!r}")
        if are_dates:
            frame[name] = pd.to_datetime((seconds * 1e6).round(), unit="us", utc=True)
