"""The kind of a feature column: as the user states it, or as its name and its cells suggest."""

import pandas as pd

from fuserec.tables.cells import GAPS, distinct_texts
from fuserec.tables.kinds import NUMERIC_KINDS, is_named_as_code, kind_of, numbers_of
from fuserec.tables.tags import BAR, find_separator, flatten_lists
from fuserec.tables.text import is_free_text
from fuserec.tables.vectors import holds_vectors


def feature_kind(name: str, column: pd.Series, stated: str | None) -> tuple[str, str]:
    """One of `FEATURE_KINDS` or `NUMERIC_KINDS` and, for tags, what joins them."""
    if stated == "number":
        return ("number" if kind_of(flatten_lists(column)) == "number" else "number or gap"), BAR
    if stated not in (None, "tags"):
        return stated, BAR
    if stated is None and column.dtype.kind == "O" and holds_vectors(column):
        return "vector", BAR
    column = flatten_lists(column)
    if stated is None and (kind := kind_of(column)) in NUMERIC_KINDS:
        is_code = kind != "date" and is_named_as_code(name) and _are_whole(column, kind)
        return ("category" if is_code else kind), BAR
    texts = [text for text in distinct_texts(column)[1].tolist() if text.lower() not in GAPS]
    if stated == "tags" or name.endswith(":token_seq"):  # RecBole marks tags that are joined by spaces.
        return "tags", next((mark for mark in (BAR, ";", ",") if any(mark in text for text in texts)), " ")
    if texts and (separator := find_separator(texts)) is not None:
        return "tags", separator
    is_category = isinstance(column.dtype, pd.CategoricalDtype) or not is_free_text(texts, column.count())
    return ("category" if is_category else "text"), BAR


def _are_whole(column: pd.Series, kind: str) -> bool:
    return bool((pd.Series(numbers_of(column, kind, f"the feature {column.name!r}")).dropna() % 1 == 0).all())
