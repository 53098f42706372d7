"""Any kind of table or column, as pandas."""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas, Polars or Arrow table, a dict of columns, a list of rows or one row, as a pandas table.

    The result may share memory with the input, and must not be written to.
    """
    if isinstance(table, pd.DataFrame):
        return table
    if is_dask(table):
        return table.compute()
    if isinstance(table, pd.Series):
        return table.to_frame()
    if isinstance(table, pd.MultiIndex):
        return table.to_frame(index=False)
    if isinstance(table, str | os.PathLike):
        raise TypeError(
            f"expected a table, not the path {str(table)!r}: read it with read_ratings or read_features"
        )
    if hasattr(table, "__arrow_c_stream__"):
        import pyarrow as pa

        arrow = table.to_arrow() if hasattr(table, "to_arrow") else pa.table(table)
        # Integers with gaps would otherwise become floats, and long ids would lose digits.
        return arrow.to_pandas(integer_object_nulls=True, date_as_object=False)
    if isinstance(table, Mapping) and table and not any(map(_is_column, table.values())):
        return as_frame([table])
    if isinstance(table, Mapping):
        return pd.DataFrame({name: _exact(column) for name, column in table.items()})
    if isinstance(table, np.ndarray):
        return pd.DataFrame(table)
    if isinstance(table, list | tuple | Iterator):
        cells = pd.DataFrame(list(table), dtype=object)
        return as_frame({name: column.tolist() for name, column in cells.items()})
    raise TypeError(f"expected a pandas, Polars or Arrow table, not {type(table).__name__}")


def is_dask(table: Any) -> bool:
    frames = sys.modules.get("dask.dataframe")  # Whoever holds such a table has imported this.
    return frames is not None and isinstance(table, frames.DataFrame)


def as_series(values: Any) -> pd.Series:
    """One column of any kind, or one value, as a pandas column."""
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(values, copy=False)
    if not pd.api.types.is_list_like(values) and not hasattr(values, "__array__"):
        values = [values]
    if not hasattr(values, "__array__"):
        return pd.Series(_exact(list(values)))
    array = np.atleast_1d(np.asarray(values))
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(f"expected one column of values, not an array of shape {array.shape}")
    return pd.Series(array.ravel(), dtype=object if array.dtype.kind in "OS" else None, copy=False)


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with each named level of its index as a column too."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(level=levels) if levels else frame


def first_row(column: pd.Series, where: Any) -> str:
    """Names the first row at which `where` holds, by its label in the table."""
    return f"row {column.index[int(np.argmax(where))]}"


def _is_column(value: Any) -> bool:
    return pd.api.types.is_list_like(value) or np.ndim(value) > 0


def _exact(column: Any) -> Any:
    """Types a list without passing its integers through floats."""
    if not isinstance(column, list | tuple):
        return column
    cells = pd.Series(column, dtype=object)
    mixed = pd.api.types.infer_dtype(cells, skipna=False) in (
        "integer-na",
        "mixed-integer",
        "mixed-integer-float",
    )
    return (cells if mixed else cells.infer_objects()).array
