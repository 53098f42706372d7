"""Keeps text in a CSV file from running as a spreadsheet formula.

Such text gets an apostrophe in front. So does text that already looks escaped, which makes it reversible.
"""

import re

import pandas as pd

# OWASP's list, with the full-width signs that spreadsheets in East Asian locales also run.
_FORMULA = "'*(?:[\t\r\n]|[\\s\u00a0\u3000]*[=+\\-@\uff1d\uff0b\uff0d\uff20])"
_is_formula = re.compile(_FORMULA).match
_is_negative_number = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?").fullmatch


def escape(text: str) -> str:
    return "'" + text if _is_formula(text) and not _is_negative_number(text) else text


def unescape(texts: pd.Series) -> pd.Series:
    """Undoes `escape`, and the `="007"` by which other programs keep a spreadsheet from dropping zeros."""
    if texts.str.startswith('="', na=False).any():
        texts = texts.str.replace(r'^="([^"]*)"$', r"\1", regex=True)
    if texts.str.startswith("'", na=False).any():
        texts = texts.mask(texts.str.match("'" + _FORMULA, na=False), texts.str[1:])
    return texts
