"""JSON and JSON Lines as a table of text, which is then typed as a CSV file's cells are."""

import json
import re
from typing import Any

import pandas as pd

from fuserec.files.text import PADDING, composed

# Numbers stay as written, so that long ids keep their digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_next_value = re.compile(r"\S").search
_BATCH = 100_000  # Records take far more memory as dicts than as columns.


def json_table(text: str, first: int = 0) -> pd.DataFrame:
    """Reads an object per row, a list of such objects, or one object that holds that list or the columns."""
    frames, values, end = [], [], first
    try:
        while start := _next_value(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
            if len(values) == _BATCH:
                frames.append(_as_text(values))
                values = []
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply to be a table") from None
    frames.append(_as_text(_rows_of(values[0]) if len(values) == 1 and not frames else values))
    return pd.concat(frames).fillna("")


def _rows_of(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if {"columns", "data"} <= document.keys():
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    lists = [value for value in document.values() if isinstance(value, list) and value]
    if len(tables := [rows for rows in lists if isinstance(rows[0], dict)]) == 1:
        return tables[0]
    if all(isinstance(value, list | dict) for value in document.values()):
        return pd.DataFrame(document, dtype=object).to_dict("records")
    return [document]


def _as_text(rows: list[Any]) -> pd.DataFrame:
    if not all(isinstance(row, dict) for row in rows):
        raise ValueError("the JSON is no table: each row must be an object, with a value per column")
    names = dict.fromkeys(name for row in rows for name in row)
    return pd.DataFrame({name: [_cell(row.get(name)) for row in rows] for name in names}, dtype=str)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return composed(value).strip(PADDING)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
