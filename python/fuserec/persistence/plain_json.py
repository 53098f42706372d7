"""Parameters, labels and small tables as strict JSON. Reading it runs no code.

What JSON lacks becomes an object with one key that names its kind: `{"tuple": [1, 5]}`, `{"float": "inf"}`.
"""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd


def to_plain(value: Any) -> Any:
    """Numbers, text, lists, tuples, dicts and tables are kept. A generator is lost; all else becomes text."""
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, np.ndarray | np.bool_):
        return to_plain(value.tolist())
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else {"float": str(float(value))}
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None
    if isinstance(value, pd.DataFrame):
        index = None if isinstance(value.index, pd.RangeIndex) and value.index.start == 0 else value.index
        columns = [column for _, column in value.items()]
        return {"table": to_plain([index, value.columns, columns])}
    if isinstance(value, Mapping):
        return {"dict": to_plain([[*pair] for pair in value.items()])}
    if pd.api.types.is_list_like(value):
        entries = [to_plain(entry) for entry in value]
        return {"tuple": entries} if isinstance(value, tuple) else entries
    return str(value)


def from_plain(plain: Any) -> Any:
    if isinstance(plain, list):
        return [from_plain(entry) for entry in plain]
    if isinstance(plain, dict):
        ((kind, content),) = plain.items()
        return _KINDS[kind](from_plain(content))
    return plain


def _table(content: list[Any]) -> pd.DataFrame:
    index, names, columns = content
    if not any(columns):
        return pd.DataFrame(index=index, columns=names)
    return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis=1)


_KINDS: dict[str, Callable[[Any], Any]] = {"float": float, "dict": dict, "tuple": tuple, "table": _table}
