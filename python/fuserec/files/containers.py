"""Opens a file by its contents, whatever its name."""

import gzip
import io
import re
import sys
import zipfile
import zlib
from pathlib import Path
from typing import Any

import pandas as pd

from fuserec.files.delimited import text_grid
from fuserec.files.header import Layout, find_table
from fuserec.files.movielens import parse_features
from fuserec.files.sheets import sheet_grids
from fuserec.files.text import decode
from fuserec.tables import as_frame
from fuserec.tables.frames import with_named_index

MAX_BYTES = 4 << 30  # after unpacking
_ZIP = b"PK\x03\x04"


def is_release(path: Path) -> bool:
    """Whether the path is a folder, or a zip of several files, as MovieLens comes."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return path.is_dir()
    with zipfile.ZipFile(path) as archive:
        return not _is_workbook(archive) and len(_members(archive)) > 1


def open_table(path: Path, layout: Layout) -> tuple[pd.DataFrame, str | None]:
    """The file's table, and its separator ("" for a sheet) if its cells are still text, else None."""
    data = _contents(path)
    try:
        if data.startswith(b"\x1f\x8b"):
            data = _drained(gzip.GzipFile(fileobj=io.BytesIO(data)))
        if data.startswith(_ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            _refuse_too_large(sum(member.file_size for member in archive.infolist()))
            if _is_workbook(archive):
                return _best_sheet(data, layout), ""
            if len(members := _members(archive)) != 1:
                raise ValueError(f"the zip holds {len(members)} files: unpack it, and name one")
            data = archive.read(members[0])
    except (
        EOFError,
        KeyError,
        SyntaxError,
        RuntimeError,
        gzip.BadGzipFile,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ValueError(f"the file is cut short, damaged or locked ({error})") from None
    if data.startswith(b"PAR1"):
        import pyarrow.parquet as pq

        return with_named_index(as_frame(pq.ParquetFile(io.BytesIO(data)).read())), None
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("this is an old .xls workbook, or one with a password: save it as .xlsx or CSV")
    text = decode(data)
    del data
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise ValueError("this is JSON, which is not read: save it as CSV or Parquet")
    if layout.n_ids == 1 and (features := parse_features(text)) is not None:
        return features.astype({features.columns[0]: str}), None
    grid, separator = text_grid(text, layout.is_header)
    del text
    return find_table(grid, layout), separator


def _best_sheet(data: bytes, layout: Layout) -> pd.DataFrame:
    """The first sheet whose header names the ids, or else the first that is not empty."""
    first = pd.DataFrame()
    for grid in sheet_grids(data):
        if any(layout.is_header(row) for row in grid.head(100).to_numpy().tolist()):
            return find_table(grid, layout)
        first = grid if first.empty else first
    return find_table(first, layout)


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def _members(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if not (name.endswith("/") or name.startswith("__MACOSX/"))]


def _contents(path: Path) -> bytes:
    """The bytes of a file, of a pipe or, for `-`, of standard input."""
    if path == Path("-"):
        return _drained(sys.stdin.buffer)
    _refuse_too_large(path.stat().st_size)
    with path.open("rb") as file:
        return file.read() if path.is_file() else _drained(file)


def _drained(stream: Any) -> bytes:
    contents = io.BytesIO()
    while block := stream.read(1 << 24):
        _refuse_too_large(contents.tell() + len(block))
        contents.write(block)
    return contents.getvalue()


def _refuse_too_large(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"the file holds over {MAX_BYTES:,} bytes, which is the limit: load it yourself")
