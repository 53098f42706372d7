"""Keeps times that come later, as dates or as numbers, in the unit of the fit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuserec.tables.cells import refuse_cells
from fuserec.tables.frames import as_series
from fuserec.tables.times import read_times

Vector = NDArray[np.float64]

_PER_SECOND = {"seconds": 1.0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
_SECONDS = (3e8, 4e9)  # From 1979 to 2096, so that the size of a timestamp tells its unit.
_SERIALS = (2e4, 8e4)  # A spreadsheet counts days from 1900.
_OWN = "numbers"  # These have no known relation to the calendar.


def to_times(values: Any, what: str, unit: str | None) -> tuple[Vector, str]:
    """The times in the fit's `unit`, and that unit. Without one, the values themselves decide it."""
    times, are_dates = read_times(values, what)
    present = ~np.isnan(times)
    per_second = np.ones(1) if are_dates else _per_second(times)
    is_stamp = per_second > 0
    if unit is None:
        is_calendar = present.any() and np.broadcast_to(is_stamp, times.shape)[present].mean() > 0.9
        usual = np.quantile(per_second[is_stamp], 0.5, method="lower") if is_calendar else None
        unit = next((name for name, factor in _PER_SECOND.items() if factor == usual), _OWN)
    if unit == _OWN:
        problem = "is a date, but the fit's times are numbers of its own: give such a number, or fit on dates"
        refuse_cells(as_series(values), present & are_dates, what, problem)
        return times, unit
    is_serial = ~is_stamp & (times > _SERIALS[0]) & (times < _SERIALS[1])
    problem = f"looks like a spreadsheet's serial day, among dates or {unit} since 1970: write it as a date"
    refuse_cells(as_series(values), is_serial, what, problem)
    is_other = is_stamp & (per_second != _PER_SECOND[unit])
    if is_other.any():
        times = np.where(is_other, times / np.maximum(per_second, 1) * _PER_SECOND[unit], times)
    return times, unit


def _per_second(times: Vector) -> Vector:
    """How many of each timestamp's unit make a second, or 0 if it is none. One value may stand for all."""
    per_second = np.zeros(1)
    for factor in _PER_SECOND.values():
        fits = (times > _SECONDS[0] * factor) & (times < _SECONDS[1] * factor)
        if fits.all():
            return np.array([factor])
        if fits.any():
            per_second = np.where(fits, factor, per_second)
    return per_second
