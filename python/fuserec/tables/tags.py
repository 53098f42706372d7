"""Cells that hold several values: Python lists, their text, or values joined by a separator."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec.tables.cells import cell_text, distinct_texts, is_numeric

BAR = "|"
_is_list_text = re.compile(r"(?s)\[.*\]|\{.*\}").fullmatch
_entries_in = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,\s][^,]*)""").findall
_names_in = re.compile(r"""["']name["']: *(?:'([^']*)'|"([^"]*)")""").findall
_MOST_WORDS_PER_TAG = 4  # on average


def flatten_lists(column: pd.Series) -> pd.Series:
    """The column with each list written `|a|b`, and so an empty list as a bare bar."""
    mixed = ("mixed", "mixed-integer", "unknown-array")
    if is_numeric(column) or pd.api.types.infer_dtype(column) not in mixed:
        return column

    def flatten(cell: Any) -> Any:
        if not pd.api.types.is_list_like(cell):
            return cell
        return BAR + BAR.join(cell_text(entry) for entry in cell if pd.isna(entry) is not True)

    return pd.Series([flatten(cell) for cell in column.tolist()], index=column.index, dtype=object)


def split_tags(text: str, separator: str | None) -> list[str]:
    """The distinct tags in a cell. Without a separator, as in a category, the cell is its one tag."""
    if separator is None:
        parts = [text]
    elif _is_list_text(text) and BAR not in text:
        parts = ["".join(groups) for groups in _names_in(text) or _entries_in(text[1:-1])]
    else:  # A list is understood even where the fit saw another separator.
        parts = text.split(BAR if BAR in text else separator)
    return [tag for tag in dict.fromkeys(part.strip() for part in parts) if tag]


def tags_of(column: pd.Series, separator: str | None) -> tuple[NDArray[np.intp], pd.Series]:
    """A code per row, -1 if its cell is missing or blank, and the list of tags of each code."""
    codes, texts = distinct_texts(flatten_lists(column))
    is_blank = np.append(texts.to_numpy() == "", True)
    return np.where(is_blank[codes], -1, codes), texts.map(lambda text: split_tags(text, separator))


def find_separator(texts: list[str]) -> str | None:
    """What joins the tags in these distinct cells, or None if they hold none."""
    if any(text.startswith(BAR) for text in texts) or all(map(_is_list_text, texts)):
        return BAR
    return next((mark for mark in (BAR, ";", ",") if _joins_tags(texts, mark)), None)


def _joins_tags(texts: list[str], mark: str) -> bool:
    if not any(mark in text for text in texts):
        return False
    cells = [split_tags(text, mark) for text in texts]
    counts = Counter(tag for tags in cells for tag in tags)
    if sum(len(tag.split()) for tag in counts) > _MOST_WORDS_PER_TAG * len(counts):
        return False
    if mark == BAR:
        return True
    # In "Austin, TX" and "Woolf, Virginia" the parts keep their places, whereas tags turn up anywhere.
    first, later = {tags[0] for tags in cells if tags}, {tag for tags in cells for tag in tags[1:]}
    return len(first & later) > 0.1 * min(len(first), len(later))
