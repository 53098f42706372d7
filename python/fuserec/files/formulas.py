"""Keeps text in a CSV file from running as a spreadsheet formula.

Such text gets an apostrophe in front. So does text that already looks escaped, which makes it reversible.
"""

import re

import pandas as pd

_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@])"
_is_formula = re.compile(_FORMULA).match
_is_negative_number = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?").fullmatch


def escape(text: str) -> str:
    return "'" + text if _is_formula(text) and not _is_negative_number(text) else text


def unescape(texts: pd.Series) -> pd.Series:
    if not texts.str.startswith("'").any():
        return texts
    return texts.mask(texts.str.match("'" + _FORMULA), texts.str[1:])
