"""Times of any kind, as numbers."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from fuserec.tables.cells import GAPS, distinct_texts, is_numeric, parse_numbers, refuse_cells, spread
from fuserec.tables.frames import as_series

# Three numbers, a year and a month, or a month's name beside a number.
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE_PATTERN = (
    rf"(?i)\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d{{4}}-\d\d$|\d{{8}}T\d|\d\d? \d\d?, \d{{4}}$"
    rf"|(?:[a-z]+,? )?(?:\d\d?[-. ]+{_MONTH}[-., ]+\d\d|{_MONTH}\.? +\d\d?,? +\d\d)"
)


def to_seconds(values: Any, what: str = "the time column") -> NDArray[np.float64]:
    """Dates as seconds since 1970 (UTC, unless they name a zone), numbers as given, NaN if missing."""
    return read_times(values, what)[0]


def read_times(values: Any, what: str) -> tuple[NDArray[np.float64], bool]:
    """`to_seconds`, and whether the values were dates."""
    column = as_series(values)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(dtype=np.float64, na_value=np.nan), False
    if column.dtype.kind == "M":
        return _since_1970(pd.to_datetime(column, utc=True)), True
    if not is_numeric(column):
        codes, texts = distinct_texts(column)
        texts = texts.mask(texts.str.lower().isin(GAPS))
        if texts.dropna().head(1).str.match(DATE_PATTERN).any():
            return _parse_dates(column, codes, texts, what), True
    numbers, is_text = parse_numbers(column)
    refuse_cells(column, is_text, what, "is neither a number nor a date in a column of dates")
    refuse_cells(column, np.isinf(numbers), what, "is not finite")
    return numbers, False


def _since_1970(stamps: pd.Series) -> NDArray[np.float64]:
    # One unit for all, so that a time gives the same bits whatever type it came in.
    micro = stamps.dt.tz_localize(None).to_numpy(dtype="datetime64[us]")
    return np.where(np.isnat(micro), np.nan, micro.view(np.int64) / 1e6)


def _parse_dates(
    column: pd.Series, codes: NDArray[np.intp], texts: pd.Series, what: str
) -> NDArray[np.float64]:
    """Tries the quick layouts first, and reads only what they leave one by one."""
    # The parser would take UTC+3 in the POSIX sense, as three hours behind.
    texts = texts.str.replace(r" *(?:UTC|GMT) ?([-+])(\d\d?):?(\d\d)?(?: \(.*\))?$", _as_offset, regex=True)
    texts = texts.str.replace(r"^(\d\d?) (\d\d?), (\d{4})$", r"\3/\1/\2", regex=True)  # Amazon's 08 4, 2021
    left = texts.notna().to_numpy(copy=True)
    seconds = np.full(len(texts), np.nan)

    def read(layout: str | None, day_first: bool = False) -> None:
        stamps = pd.to_datetime(texts[left], format=layout, dayfirst=day_first, utc=True, errors="coerce")
        seconds[left] = _since_1970(stamps)
        left[~np.isnan(seconds)] = False

    read("ISO8601")
    if left.any():
        day_first = _is_day_first(column, codes, texts, what)
        sample = texts[left].iloc[0]
        read(
            guess_datetime_format(sample, dayfirst=day_first and not sample[:4].isdigit()) or "mixed",
            day_first,
        )
        read("mixed", day_first)
    refuse_cells(column, spread(left, codes, False), what, "is not a date")
    return spread(seconds, codes)


def _as_offset(zone: re.Match[str]) -> str:
    return f" {zone[1]}{int(zone[2]):02}:{zone[3] or '00'}"


def _is_day_first(column: pd.Series, codes: NDArray[np.intp], texts: pd.Series, what: str) -> bool:
    """Whether 01/02/2024 is in February, which must follow from the column itself."""
    parts = texts.str.extract(r"^(\d\d?)([-/.])(\d\d?)[-/.]\d")
    first, second = (parts[k].astype(float).to_numpy() for k in (0, 2))
    day_first = bool((first > 12).any() or (parts[1] == ".").any())  # 01.02.2024 is never month first
    if day_first == (second > 12).any():
        unclear = spread(np.abs(first - second) > 0, codes, False)
        refuse_cells(column, unclear, what, "could be day or month first: write dates as 2024-12-31")
    return day_first
