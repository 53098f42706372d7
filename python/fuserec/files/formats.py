"""Opens a table by its contents, whatever its name."""

import io
import re
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from fuserec.files.archives import ZIP, tables_in
from fuserec.files.delimited import text_grid
from fuserec.files.header import find_table
from fuserec.files.json_records import json_table
from fuserec.files.layout import Layout
from fuserec.files.movielens import parse_features
from fuserec.files.sheets import sheet_grids
from fuserec.files.text import decode
from fuserec.tables import as_frame
from fuserec.tables.columns import list_names
from fuserec.tables.frames import with_named_index

# A comment or a code fence may come first.
_starts_json = re.compile(r'\s*+(?:(?://|#|```).*+\s*+){0,20}(?=(?:\[\s*)?\{\s*")').match
_NOT_READ = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password: save it as .xlsx or CSV",
    rb"SQLite format": "an SQLite database: export the table as CSV or Parquet",
    rb"MATLAB \d": "a MATLAB file: export the table as CSV or Parquet",
    rb"RD[AX]\d\n|X\n\0\0": "an R data file: export the table as CSV or Parquet",
    rb"\d+:\r?\n\d+,": "in the Netflix Prize's blocks, one per item: write the item on each row",
}


def open_table(path: Path, layout: Layout) -> tuple[pd.DataFrame, str | None]:
    """The table by row number, and its separator ("" if it has none) if its cells are text, else None."""
    frames, first, separator = [], None, None
    for part, file in tables_in(path):
        try:
            frame, separator = _open(file, layout)
        except ValueError as error:
            raise ValueError(f"{part}: {error}" if part.name else str(error)) from None
        # A partitioned table keeps a column in the names of its folders, as in `year=2024`.
        keys = dict(unquote(name).split("=", 1) for name in part.parts[:-1] if "=" in name)
        frames.append(frame.assign(**keys) if keys else frame)
        first = first or part
        if set(frames[-1].columns) != set(frames[0].columns):
            raise ValueError(
                f"the folder's files are not parts of one table: {first} has "
                f"{list_names(frames[0].columns, 5)}, and {part} has {list_names(frame.columns, 5)}"
            )
    if len(frames) == 1:
        return frames[0], separator
    whole = pd.concat(frames)
    return _numbered(whole if separator is None else whole.astype(str)), separator


def _open(file: io.BytesIO, layout: Layout) -> tuple[pd.DataFrame, str | None]:
    with file:
        data = file.getvalue()
    for magic, cause in _NOT_READ.items():
        if re.match(magic, data):
            raise ValueError(f"this is {cause}")
    if data.startswith(ZIP):
        return _best_sheet(data, layout), ""
    if data.startswith((b"PAR1", b"ARROW1")):
        import pyarrow.parquet as pq

        file = io.BytesIO(data)
        table = pq.ParquetFile(file).read() if data.startswith(b"PAR1") else pa.ipc.open_file(file).read_all()
        return _numbered(with_named_index(as_frame(table))), None
    text = decode(data, layout.encoding)
    del data
    if start := _starts_json(text):
        return _numbered(json_table(text.rstrip().removesuffix("```"), start.end())), ""
    if layout.n_ids == 1 and (features := parse_features(text)) is not None:
        return _numbered(features), None
    grid, separator = text_grid(text, layout.separator, layout.is_header)
    del text
    return find_table(grid, layout), separator


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _best_sheet(data: bytes, layout: Layout) -> pd.DataFrame:
    """The first sheet whose header names the ids, or else the first that is not empty."""
    first, first_fault = pd.DataFrame(), None
    for grid, fault in sheet_grids(data):
        is_named = any(layout.is_header(row) for row in grid.head(100).to_numpy().tolist())
        if is_named or first.empty:
            first, first_fault = grid, fault
        if is_named:
            break
    if first_fault:
        raise ValueError(first_fault)
    return find_table(first, layout)
