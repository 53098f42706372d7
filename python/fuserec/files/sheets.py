"""xlsx workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import pandas as pd

from fuserec.files.text import PADDING, composed
from fuserec.tables.cells import cell_text

MAX_ROWS = 1_048_576
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits


def sheet_grids(data: bytes) -> Iterator[tuple[pd.DataFrame, str | None]]:
    """Each visible sheet's filled cells as text, by row number, and any reason not to trust them."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        sheets = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
        has_formulas = any(re.search(rb"<(\w+:)?f[ >]", sheet) for sheet in sheets)
        # A program that cannot calculate stores 0 for each formula, and asks for this on opening.
        is_uncalculated = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        values = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        formulas = load_workbook(io.BytesIO(data), read_only=True) if has_formulas else None
        for sheet in (sheet for sheet in values.worksheets if sheet.sheet_state == "visible"):
            rows: defaultdict[int, dict[int, str]] = defaultdict(dict)
            for cell in _cells(sheet):
                rows[cell.row][cell.column] = _text(cell.value)
            blanks, fault = (None, "0") if is_uncalculated else (None,), None
            for cell in () if formulas is None else _cells(formulas[sheet.title]):
                if cell.data_type == "f" and rows[cell.row].get(cell.column) in blanks:
                    fault = f"the formula in {cell.coordinate} has no stored value: open the workbook in a "
                    fault += "spreadsheet program, and save it again"
                    break
            grid = pd.DataFrame(list(rows.values()), index=list(rows), dtype=str)
            yield grid.sort_index().sort_index(axis=1).fillna(""), fault
    except (KeyError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"the workbook is cut short or damaged ({error})") from None


def _cells(sheet: Any) -> Iterator[Any]:
    """The cells that hold something, which for a formula may be empty text."""
    sheet.reset_dimensions()  # Some programs state a wrong size.
    for row in sheet.iter_rows():
        yield from (cell for cell in row if cell.value is not None or cell.data_type == "str")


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
        literal = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", str(value))  # Or it would read as an escape.
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", literal))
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
    from openpyxl.utils.escape import unescape

    if value is None:
        return ""
    if isinstance(value, float) and abs(value) >= _EXACT_BELOW:
        return f"{value:.16e}"  # which shows that, as an id, it has lost digits
    return composed(unescape(cell_text(value))).replace("\r\n", "\n").strip(PADDING)
