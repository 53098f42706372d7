"""Columns of text as numbers, however a locale or a spreadsheet wrote them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fuserec.tables.cells import GAPS, refuse_cells


def _grouped(thousands: str, decimal: str) -> str:
    return rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+)(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?"


_POINT_STYLE, _COMMA_STYLE = _grouped(",", "."), _grouped(".", ",")
_UNIT = r"^[$€£¥] ?| ?[$€£¥%]$| [A-Za-z]{1,8}$"


def type_columns(texts: Mapping[str, pd.Series], separator: str, with_units: bool) -> dict[str, pd.Series]:
    """Each column as numbers if all its cells are, else as text in which numbers are spelled plainly."""
    comma_file = any(_shows_decimal_comma(column) for column in texts.values())
    if separator == ";" and not comma_file:
        _refuse_unclear_points(texts)
    typed = {}
    for name, column in texts.items():
        numbers = None if comma_file else _cast(column)
        if numbers is None:
            column = _respelled(column, name, comma_file, separator, with_units)
            numbers = _cast(column)
        typed[name] = column.mask(column == "") if numbers is None else numbers
    return typed


def _refuse_unclear_points(texts: Mapping[str, pd.Series]) -> None:
    """Semicolons suggest a locale in which 1.234 is over a thousand, unless some number shows otherwise."""
    unclear = []
    for name, column in texts.items():
        dotted = column[column.str.contains(".", regex=False)]
        dotted = dotted[dotted.str.fullmatch(r"[-+]?\d*\.\d+")]
        if not dotted.head(1000).str.fullmatch(_COMMA_STYLE).all():
            return
        unclear += [(name, dotted)] if len(dotted) else []
    for name, dotted in unclear[:1]:
        problem = "has a point that could mark decimals or thousands: write 1,234 or 1234"
        refuse_cells(dotted, np.ones(len(dotted), dtype=bool), f"the column {name!r}", problem)


def _shows_decimal_comma(column: pd.Series) -> bool:
    if column.head(1000).str.isdigit().all() or not column.str.contains(",", regex=False).any():
        return False
    comma, point = column.str.fullmatch(_COMMA_STYLE), column.str.fullmatch(_POINT_STYLE)
    return bool(comma.sum() > max(point.sum(), (column != "").sum() / 2))


def _cast(column: pd.Series) -> pd.Series | None:
    """The column as numbers, unless that would lose something: a code's zeros or a long id's digits."""
    cells = pa.array(column, type=pa.large_string())
    if not pc.any(pc.match_substring_regex(cells[:1000], r"^[-+]?\.?\d|^$")).as_py():
        return None
    with suppress(pa.ArrowInvalid):
        pc.cast(cells[:1000], pa.int64())  # a cast that fails still goes through all its cells
        integers = pc.cast(cells, pa.int64())
        # The cast also takes 007 and 0x1F, so what starts with a zero must be just that.
        zeros = cells.filter(pc.or_(pc.starts_with(cells, "0"), pc.starts_with(cells, "-0")))
        if pc.all(pc.equal(zeros, "0"), min_count=0).as_py():
            return _series(integers, column)
    encoded = pc.dictionary_encode(
        pa.chunked_array(cells if hasattr(cells, "chunks") else [cells]).combine_chunks()
    )
    distinct = encoded.dictionary
    if pc.any(pc.match_substring_regex(distinct, r"^0[\dxX]|^\d{16,}$")).as_py():
        return None
    is_gap = pc.is_in(pc.utf8_lower(distinct), pa.array(GAPS, type=pa.large_string()))
    with suppress(pa.ArrowInvalid):
        return _series(
            pc.cast(pc.if_else(is_gap, None, distinct), pa.float64()).take(encoded.indices), column
        )
    return None


def _series(numbers: Any, like: pd.Series) -> pd.Series:
    return pd.Series(numbers.to_numpy(zero_copy_only=False), index=like.index)


def _respelled(column: pd.Series, name: str, comma_file: bool, separator: str, with_units: bool) -> pd.Series:
    """Respells the cells that are numbers, if most are: `1.234,5` and `(1,234.5)` become `1234.5`."""
    codes, distinct = pd.factorize(column)
    written = pd.Series(distinct)
    present = ~written.str.lower().isin(GAPS)
    if 2 * written[present].str.contains("[0-9\uff10-\uff19]").sum() <= present.sum() - 1:
        return column
    texts = written.str.normalize("NFKC").str.replace("\u2212", "-").str.replace("\u2019", "'")
    if with_units and texts[present].str.extract(f"({_UNIT})")[0].nunique(dropna=False) == 1:
        texts = texts.str.replace(_UNIT, "", regex=True)
    texts = texts.str.replace(r"^\(([\d.,' ]+)\)$", r"-\1", regex=True)
    texts = texts.str.replace(r"^([\d.,' ]+)-$", r"-\1", regex=True)
    comma, point = texts.str.fullmatch(_COMMA_STYLE), texts.str.fullmatch(_POINT_STYLE)
    if 2 * (comma | point).to_numpy()[codes].sum() <= present.to_numpy()[codes].sum():
        return column
    use_comma = comma.sum() > point.sum()
    if comma.sum() == point.sum():  # 1,234 reads both ways, and only the rest of the file can tell
        use_comma = comma_file or (separator == ";" and bool(texts[comma].str.contains(",").any()))
        if not use_comma:
            unclear = (comma & texts.str.contains(",")).to_numpy()[codes]
            problem = "has a comma that could mark decimals or thousands: write 1.234 or 1234"
            refuse_cells(column, unclear, f"the column {name!r}", problem)
    plain = texts.str.replace(r"[.' ]" if use_comma else r"[,' ]", "", regex=True).str.replace(",", ".")
    return written.mask(comma if use_comma else point, plain).take(codes).set_axis(column.index)
