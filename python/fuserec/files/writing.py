"""Tables to CSV, Parquet and xlsx."""

import gzip
import io
import os
import sys
from pathlib import Path
from typing import IO, Any

import pandas as pd

from fuserec.files.atomic import atomic_write
from fuserec.files.formulas import escape
from fuserec.files.sheets import write_sheet
from fuserec.tables.cells import spread


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str] | None = None) -> None:
    """Writes a table without its index: as CSV to standard output, or atomically to a file.

    The suffix chooses the format: .parquet, .xlsx, .tsv, or else CSV, each of the last two also with .gz.
    No text in it can run as a spreadsheet formula.
    """
    if path is None or os.fspath(path) == "-":
        sys.stdout.flush()
        _write_csv(frame, getattr(sys.stdout, "buffer", sys.stdout), ",")
        sys.stdout.flush()
        return
    name = Path(path).name.lower()
    separator = "\t" if name.endswith((".tsv", ".tsv.gz")) else ","
    with atomic_write(path) as file:
        if name.endswith(".parquet"):
            mixed = {label: "string" for label, column in frame.items() if _is_mixed(column)}
            frame.astype(mixed).to_parquet(file, index=False)
        elif name.endswith(".xlsx"):
            write_sheet(frame, file)
        elif name.endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                _write_csv(frame, packed, separator)
        else:
            _write_csv(frame, file, separator)


def _is_mixed(column: pd.Series) -> bool:
    return column.dtype == object and pd.api.types.infer_dtype(column) == "mixed-integer"


def _write_csv(frame: pd.DataFrame, file: IO[Any] | io.IOBase, separator: str) -> None:
    safe = pd.DataFrame({k: _escaped(column) for k, (_, column) in enumerate(frame.items())}, copy=False)
    safe.columns = pd.Index([escape(str(name)) for name in frame.columns])
    safe.to_csv(file, sep=separator, index=False, lineterminator="\n")


def _escaped(column: pd.Series) -> Any:
    if column.dtype.kind in "biufM":
        return column.array
    codes, texts = pd.factorize(column.astype("string"))
    # A bare carriage return is not quoted by every writer, and would start a row with the text after it.
    safe = [escape(text).replace("\r\n", "\n").replace("\r", "\n") for text in texts.tolist()]
    return spread(pd.Series(safe, dtype=object), codes, None)
