"""What the cells of a rating column mean: numbers on a scale, words, or codes for "not rated"."""

import re
import warnings
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import GAPS, distinct_texts, is_numeric, refuse_cells, spread, to_numbers
from fuserec.tables.columns import Columns
from fuserec.tables.likert import answer_key, usual_levels

Vector = NDArray[np.float64]
LEVELS = "rating_levels"  # The key in a table's `attrs` for the words that its ratings were.

_MOST_LEVELS = 25  # of a discrete scale
_FEWEST_TO_JUDGE = 10  # ratings
_MOST_STRAYS = 5  # distinct values at either end
_USUAL_CODES = (99, 999, 9999, -99, -999, -9999)
_ADVICE = 'correct it, or give it as missing_rating if it means "not rated"'


def with_numeric_ratings(
    frame: pd.DataFrame, name: Any, columns: Columns, with_warning: bool = True
) -> pd.DataFrame:
    """The table with its ratings as checked numbers, and NaN where there is none."""
    what, column = f"the rating column {name!r}", frame[name]
    numbers, levels = rating_numbers(column, columns, what)
    if columns.rating_range == "auto":
        _check_evident_scale(column, numbers, what, with_warning)
    elif columns.rating_range is not None:
        low, high = columns.rating_range
        outside = (numbers < low) | (numbers > high)
        refuse_cells(column, outside, what, f"is outside rating_range ({low:g} to {high:g}): {_ADVICE}")
    frame = frame.copy(deep=False)
    frame[name] = pd.Series(numbers, index=frame.index, copy=False)
    if levels:
        frame.attrs[LEVELS] = levels
    return frame


def rating_numbers(column: pd.Series, columns: Columns, what: str) -> tuple[Vector, tuple[str, ...]]:
    """The ratings, and the words that stood for 1, 2, ..., if they were words."""
    missing = pd.Series([str(code) for code in columns.missing_rating], dtype=object)
    levels: tuple[str, ...] = ()
    if not is_numeric(column):
        codes, texts = distinct_texts(column)
        keys = texts.map(answer_key)
        blank = texts.str.lower().isin(GAPS) | keys.isin(missing.map(answer_key))
        words = keys[~blank & pd.to_numeric(texts, errors="coerce").isna()]
        if len(words):
            levels = columns.rating_levels or _ordered_levels(column) or usual_levels(words)
        scores = {answer_key(word): str(k) for k, word in enumerate(levels, 1)}
        # Forms also write the number beside the word, as in "5 - Strongly agree".
        plain = texts.str.replace(re.compile(r"^(\d+) *(?:[-=:(] *[^\W\d]|stars?$).*"), r"\1", regex=True)
        plain = keys.map(scores).astype(object).fillna(plain).mask(blank, "")
        column = pd.Series(spread(plain.to_numpy(dtype=object), codes, ""), index=column.index)
    try:
        numbers = to_numbers(column, what)
    except ValueError as error:
        hint = ': give the order of words as rating_levels, and any for "not rated" as missing_rating'
        raise ValueError(f"{error}{'' if 'finite' in str(error) else hint}") from None
    if len(missing):
        numbers = np.where(np.isin(numbers, pd.to_numeric(missing, errors="coerce")), np.nan, numbers)
    return numbers, levels


def _ordered_levels(column: pd.Series) -> tuple[str, ...]:
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    return tuple(map(str, column.cat.categories)) if is_ordered else ()


def _check_evident_scale(column: pd.Series, numbers: Vector, what: str, with_warning: bool) -> None:
    values, counts = np.unique(numbers, return_counts=True)
    values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]
    for start, n_cut in sorted(product(range(_MOST_STRAYS + 1), repeat=2), key=sum, reverse=True)[:-1]:
        stop = len(values) - n_cut
        if stop - start >= 2 and _are_far_off(values, counts, start, stop):
            low, high = values[start], values[stop - 1]
            problem = f"is far off the scale of the others, {low:g} to {high:g}: {_ADVICE}"
            problem += ". If it is a rating, widen rating_range"
            refuse_cells(column, (numbers < low) | (numbers > high), what, problem)
    if with_warning and len(values) > 3 and values[0] in (0, -1) and _is_spike(values, counts):
        warnings.warn(
            f'{what} has many of {values[0]:g}, apart from the rest: if that means "not rated", give it as '
            "missing_rating, and if it is a rating, state rating_range",
            stacklevel=2,
        )


def _are_far_off(values: Vector, counts: NDArray[np.intp], start: int, stop: int) -> bool:
    """Whether `values[start:stop]` are evidently a scale, and all others lie more than its length away."""
    strays = np.concatenate([values[:start], values[stop:]])
    low, high = min(values[start], 0), max(values[stop - 1], 0)
    is_far = (np.abs(strays) > 10) & ((strays < 2 * low - high) | (strays > 2 * high - low))
    if not is_far.all() or (n_rest := counts[start:stop].sum()) < _FEWEST_TO_JUDGE:
        return False
    if np.isin(strays, _USUAL_CODES).all():
        return True
    # A scale is used up to its top, whereas counts and prices thin out in a long tail.
    is_discrete = stop - start <= min(_MOST_LEVELS, n_rest / 2) and counts[stop - 1] >= max(2, n_rest / 200)
    return bool(is_discrete and n_rest >= 0.8 * counts.sum())


def _is_spike(values: Vector, counts: NDArray[np.intp]) -> bool:
    """Whether the lowest value stands apart from the scale, or is far commoner than the scale's low end."""
    rest, weights = values[1:], counts[1:]
    if counts[0] < 3 or counts.sum() < 2 * _FEWEST_TO_JUDGE:
        return False
    if len(rest) <= _MOST_LEVELS and rest[0] - values[0] > 1.5 * np.diff(rest).max():
        return True
    falls_off = np.average(rest, weights=weights) < rest[0] + 0.4 * (rest[-1] - rest[0])
    return bool(counts[0] >= max(0.2 * counts.sum(), 2 * weights[0]) and not falls_off)
