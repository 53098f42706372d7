"""What a cell means as text and as a number, whatever its type."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.frames import first_row

# How programs write a gap among numbers or dates. Among ids and categories these are values.
GAPS = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n")


def cell_text(value: Any) -> str:
    """The text by which a value is matched: the same for 196, 196.0 and "196"."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float | np.floating | Decimal) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def distinct_texts(column: pd.Series) -> tuple[NDArray[np.intp], pd.Series]:
    """A code per row (-1 if missing), and each code's text, without surrounding spaces."""
    codes, distinct = pd.factorize(column)
    return codes, pd.Series([cell_text(value).strip() for value in distinct.tolist()], dtype=object)


def spread(values: Any, codes: NDArray[np.intp], missing: Any = np.nan) -> NDArray[Any]:
    """Each row's value from its code's, with `missing` for the code -1."""
    return np.append(values, missing)[codes]


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf"


def parse_numbers(column: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The column's numbers (NaN where there is none), and the rows that hold other text."""
    if is_numeric(column):
        gaps: dict[str, Any] = {} if isinstance(column.dtype, np.dtype) else {"na_value": np.nan}
        return column.to_numpy(dtype=np.float64, **gaps), np.zeros(len(column), dtype=bool)
    codes, texts = distinct_texts(column)
    texts = texts.str.lower().replace({"true": "1", "false": "0"})
    parsed = pd.to_numeric(texts, errors="coerce").notna().to_numpy()
    numbers = np.full(len(texts), np.nan)
    numbers[parsed] = texts[parsed].astype(np.float64)  # to_numeric can be off in the last digit
    return spread(numbers, codes), spread(~parsed & ~texts.isin(GAPS), codes, False)


def to_numbers(column: pd.Series, what: str) -> NDArray[np.float64]:
    """The column's numbers, NaN if missing. Text and infinities are errors that name the row."""
    numbers, is_text = parse_numbers(column)
    refuse_cells(column, is_text, what, "is not a number")
    refuse_cells(column, np.isinf(numbers), what, "is not finite")
    return numbers


def refuse_cells(column: pd.Series, bad: NDArray[np.bool_], what: str, problem: str) -> None:
    """Raises an error that names the first bad cell, if there is one."""
    if bad.any():
        value = str(column.iloc[int(np.argmax(bad))])[:60]
        raise ValueError(f"{what} has {value!r} in {first_row(column, bad)}, which {problem}")
