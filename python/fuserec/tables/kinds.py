"""What kind of values a raw column holds, and how each kind reads as numbers."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import (
    GAPS,
    distinct_texts,
    is_numeric,
    parse_numbers,
    refuse_cells,
    to_numbers,
)
from fuserec.tables.times import DATE_PATTERN, to_seconds

NUMERIC_KINDS = ("number", "number or gap", "date")
_SECONDS_PER_YEAR = 365.2425 * 86400


def is_named_as_code(name: Any) -> bool:
    """Whether whole numbers under this name stand for things, as under `brand_id` or `zipCode`."""
    return bool(
        re.search(
            r"(?:^|[\W_])(?i:ids?|codes?)$|[a-z](?:Id|ID|Code)s?$|^(?i:zip|postcode|zipcode)$", str(name)
        )
    )


def kind_of(column: pd.Series) -> str:
    """One of `NUMERIC_KINDS`, or "category"."""
    if is_numeric(column):
        return "number"
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype):
        return "date"
    texts = distinct_texts(column)[1].tolist()
    values = pd.Series([text for text in texts if text.lower() not in GAPS], dtype=object)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    if len(values) and values.str.match(DATE_PATTERN).all() and _are_dates(values):
        return "date"
    if not any(text[-1].isdigit() or text.lower() in ("true", "false") for text in values) and len(values):
        return "category"
    if values.str.match(r"0\d").any():  # a code, such as the postcode 02139
        return "category"
    numbers, is_text = parse_numbers(column)
    if not is_text.any():
        return "number"
    if column[is_text].astype(str).str.fullmatch(r"#[A-Z/0]+[!?]").all():  # a spreadsheet's #DIV/0!
        return "number or gap"
    # Ages with an occasional "unknown" are numbers; sizes 1, 2, 3 and XL are not.
    present = numbers[~np.isnan(numbers)]
    return (
        "number or gap" if 9 * is_text.sum() <= len(present) and len(np.unique(present)) > 10 else "category"
    )


def numbers_of(column: pd.Series, kind: str, what: str) -> NDArray[np.float64]:
    """A column of a numeric kind as numbers, NaN if missing. A date is its year, with a fraction."""
    if kind == "date":
        return 1970 + to_seconds(column, what) / _SECONDS_PER_YEAR
    if kind == "number":
        return to_numbers(column, what)
    numbers = parse_numbers(column)[0]
    refuse_cells(column, np.isinf(numbers), what, "is not finite")
    return numbers


def most_frequent(counts: pd.Series, limit: int) -> list[str]:
    """The labels of the largest counts, sorted. Ties go by label, so that row order does not matter."""
    return sorted(counts.sort_index().nlargest(limit).index.tolist())


def _are_dates(texts: pd.Series) -> bool:
    """Tells dates from version numbers and the like, by a sample that does not depend on row order."""
    sample = texts.sort_values().iloc[:: len(texts) // 20 + 1]
    return bool(pd.to_datetime(sample, format="mixed", utc=True, errors="coerce").notna().all())
