"""xlsx workbooks."""

import datetime
import io
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, BinaryIO

import pandas as pd

from fuserec.files.text import PADDING, composed
from fuserec.tables.cells import cell_text

MAX_ROWS = 1_048_576
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits


def sheet_grids(data: bytes) -> Iterator[pd.DataFrame]:
    """Each visible sheet's cells as text."""
    from openpyxl import load_workbook

    with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs state a wrong size
                rows = [[_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
                width = max(map(len, rows), default=0)
                yield pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=str)


def write_sheet(frame: pd.DataFrame, file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(frame) >= MAX_ROWS:
        raise ValueError(f"a sheet holds {MAX_ROWS - 1:,} rows, not {len(frame):,}: write CSV or Parquet")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if pd.isna(value) is True:
            return None
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_BELOW):
            return value
        if isinstance(value, datetime.datetime) and value.tzinfo is None:
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"  # never a formula
        return text

    try:
        sheet.append([cell(str(name)) for name in frame.columns])
        for row in frame.astype(object).itertuples(index=False):
            sheet.append([cell(value) for value in row])
    except BaseException:
        with suppress(Exception):  # left open, its scratch file would fail again, with a traceback, at exit
            sheet.close()
        raise
    packed = io.BytesIO()  # and so would a half-written zip
    book.save(packed)
    file.write(packed.getbuffer())


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and abs(value) >= _EXACT_BELOW:
        return f"{value:.16e}"  # which shows that, as an id, it has lost digits
    return composed(cell_text(value)).strip(PADDING)
