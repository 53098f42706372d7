"""Tables to CSV, Parquet, xlsx and JSON."""

import gzip
import io
import os
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fuserec.files.atomic import atomic_write
from fuserec.files.formulas import escape
from fuserec.files.sheets import write_sheet

_BLOCK_ROWS = 1 << 18
_needs_quotes = re.compile(r'["\n;\t]').search


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str] | None = None) -> None:
    """Writes a table without its index: as CSV to standard output, or atomically to a file.

    The suffix chooses the format: .parquet, .xlsx, .json, .tsv, or else CSV, the last two also with .gz.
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
        elif name.endswith(".json"):
            file.write(frame.to_json(orient="records", double_precision=15, force_ascii=False).encode())
        elif name.endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                _write_csv(frame, packed, separator)
        else:
            _write_csv(frame, file, separator)


def _is_mixed(column: pd.Series) -> bool:
    return column.dtype == object and pd.api.types.infer_dtype(column) == "mixed-integer"


def _write_csv(frame: pd.DataFrame, file: Any, separator: str) -> None:
    """Arrow spells the numbers, several times faster than pandas. Its own writer would quote every id."""
    header = separator.join(_text_cell(str(name), separator) for name in frame.columns)
    write = (lambda data: file.write(str(data, "utf-8"))) if isinstance(file, io.TextIOBase) else file.write
    write(f"{header}\n".encode())
    between, end, nothing = (pa.scalar(text, pa.large_string()) for text in (separator, "\n", ""))
    for start in range(0, len(frame) if frame.shape[1] else 0, _BLOCK_ROWS):
        cells = [_cells(column, separator) for _, column in frame.iloc[start : start + _BLOCK_ROWS].items()]
        rows = pc.binary_join_element_wise(*cells, between, null_handling="replace")
        lines = pc.binary_join_element_wise(rows, nothing, end)
        write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


def _cells(column: pd.Series, separator: str) -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pa.array(column.to_numpy(), from_pandas=True).cast(pa.large_string())
    codes, texts = pd.factorize(column.astype("string"))
    spelled = pa.array([_text_cell(text, separator) for text in texts.tolist()], pa.large_string())
    return spelled.take(pa.array(codes, mask=codes < 0))


def _text_cell(text: str, separator: str) -> str:
    text = escape(text).replace("\r\n", "\n").replace("\r", "\n")
    # A spreadsheet may split at another separator than ours, and a formula could start there.
    return '"' + text.replace('"', '""') + '"' if separator in text or _needs_quotes(text) else text
