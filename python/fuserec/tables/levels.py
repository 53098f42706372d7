"""The levels of a category, however they were typed: `Family`, `family` and `family.` are one."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def level_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".") or text


def count_levels(texts: Any, n_rows: Any) -> pd.Series:
    """The rows per level, given those of each text. A level is named by its commonest spelling."""
    counts = pd.Series(n_rows).groupby(np.asarray(texts, dtype=object)).sum()
    by_level = counts.groupby([level_key(text) for text in counts.index.tolist()], sort=False)
    if by_level.ngroups == len(counts):
        return counts
    return by_level.sum().set_axis(by_level.idxmax().tolist())


def find_levels(levels: list[str], texts: Any) -> NDArray[np.intp]:
    """Each text's place among the levels, or -1."""
    places = {level_key(level): k for k, level in enumerate(levels)}
    exact = {level: k for k, level in enumerate(levels)}
    codes, distinct = pd.factorize(np.asarray(texts, dtype=object))
    found = [exact.get(text, places.get(level_key(text), -1)) for text in distinct.tolist()]
    return np.array(found, dtype=np.intp)[codes]
