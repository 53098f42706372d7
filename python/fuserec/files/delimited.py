"""Delimited text as a grid of cells. Arrow does the parsing."""

import csv
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from fuserec.files.formulas import unescape
from fuserec.files.text import PADDING

MAX_COLUMNS = 10_000
_SAMPLE_CHARACTERS = 1 << 17
_SEPARATORS = ",;|\t"
_ONE_CHARACTER = "\x1f"  # This stands in for a longer separator, which Arrow does not take.
_QUOTED = r'"(?:[^"]|"")*"'
_QUOTED_WITH_BACKSLASHES = r'"(?:[^"\\]|\\.)*"'


def text_grid(
    text: str, separator: str | None, is_header: Callable[[list[str]], bool]
) -> tuple[pd.DataFrame, str]:
    """The cells as text by row number, and the separator. Cells past the end of a short row are NaN."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\n" * 1000 in text:  # Each blank line would otherwise take the memory of a row.
        text = re.sub("\n{1000,}", "\n", text)
    # Quoted text is blanked, since it says nothing about the separator.
    sample = re.sub(r'"([^"]*)"', lambda m: re.sub(r"[,;|:\s]", "_", m[1]), text[:_SAMPLE_CHARACTERS])
    lines = [line for line in sample.replace('"', "").split("\n") if line.strip()][:200]
    if not lines:
        raise ValueError("the file is empty")
    mark = separator = separator or _sniff(lines, is_header)
    width = 1 + Counter(line.count(separator) for line in lines).most_common(1)[0][0]
    if separator == " ":
        text, width = re.sub(r"(?m)^ +| +$|(?<= ) +", "", text), len(lines[len(lines) // 2].split())
    elif len(separator.encode()) > 1:
        text, mark = text.replace(separator, _ONE_CHARACTER), _ONE_CHARACTER
    if ' "' in text:  # Arrow takes a quote after a space for text.
        text = re.sub(rf"(?m)(^|{re.escape(mark)}) *({_QUOTED})", r"\1\2", text)
    data = text.encode()
    grid = _parse(data, width, {"delimiter": mark, **_quoting(data, mark)})
    # Looking through the text is many times quicker than through the cells.
    if "'" in text or "=" in text:
        grid = grid.apply(unescape)
    if any(padding in text for padding in set(PADDING + '"') - {"\n", mark}):
        grid = grid.apply(lambda column: column.str.strip(PADDING))
    return grid, separator


def _sniff(lines: list[str], is_header: Callable[[list[str]], bool]) -> str:
    if all("::" in line for line in lines[:-1] or lines):
        return "::"
    # A header says it best: data may hold more decimal commas or list bars than separators.
    headers = [line for line in lines if is_header(re.split(f"[{_SEPARATORS}]", line))]
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", ",", "|", " "]
    for sample in (headers[:1], lines[len(lines) // 2 :], lines[-1:]):
        try:
            return sniffer.sniff("\n".join(sample).replace("'", ""), _SEPARATORS).delimiter
        except csv.Error:
            continue
    return " " if min(len(line.split()) for line in lines[:-1] or lines) > 1 else ","


def _quoting(data: bytes, mark: str) -> dict[str, Any]:
    """The quoting that all of the text obeys. Arrow itself would let a stray quote swallow rows."""
    if b'"' not in data:
        return {}
    whole, end = pa.array([data], pa.large_binary()), rf"\x{ord(mark):02x}\n"

    def cell(quoted: str) -> str:
        return rf'(?:{quoted} *|[^"{end}][^{end}]*|)'

    for quoted, escape in ((_QUOTED, False), (_QUOTED_WITH_BACKSLASHES, "\\")):
        if pc.match_substring_regex(whole, rf"^(?:{cell(quoted)}[{end}])*{cell(quoted)}$")[0].as_py():
            return {"escape_char": escape, "newlines_in_values": True}
    if mark in ("\t", _ONE_CHARACTER):  # Such files are often written without any quoting.
        return {"quote_char": False}
    rest = pc.replace_substring_regex(whole, rf"^(?:{cell(_QUOTED)}[{end}])*", "", max_replacements=1)
    line = data.count(b"\n", 0, len(data) - len(rest[0].as_py())) + 1
    raise ValueError(
        f"a cell in line {line} starts with a quote, but does not end with one: "
        "put the whole cell in quotes, and double those inside it"
    )


def _parse(data: bytes, width: int, dialect: dict[str, Any]) -> pd.DataFrame:
    """Arrow reads rows of one width at a time, so the few of other widths are set aside and read after."""
    others: defaultdict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: Any) -> str:
        others[row.actual_columns][row.number] = row.text
        return "skip"

    def read(source: bytes, n_cells: int) -> pd.DataFrame:
        if n_cells > MAX_COLUMNS:
            raise ValueError(f"the file has over {MAX_COLUMNS:,} columns, which is the limit")
        names = [str(k) for k in range(n_cells)]
        table = arrow_csv.read_csv(
            pa.BufferReader(source),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            arrow_csv.ParseOptions(**dialect, ignore_empty_lines=False, invalid_row_handler=set_aside),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
        return table.to_pandas(use_threads=False).set_axis(range(n_cells), axis=1)

    grid = read(data, width)
    numbers = pd.RangeIndex(1, len(grid) + sum(map(len, others.values())) + 1)
    if others:
        widest = max(others)
        if widest > 10 * width and widest * len(numbers) > 10**7:
            raise ValueError(f"row {min(others[widest])} has {widest:,} cells, where most have {width}")
        parts = [read("\n".join(rows.values()).encode(), n).set_axis([*rows]) for n, rows in others.items()]
        usual = np.delete(numbers, np.concatenate([part.index for part in parts]) - 1)
        grid = pd.concat([grid.set_axis(usual), *parts]).sort_index(kind="stable")
    grid = grid.set_axis(numbers)
    if dialect.get("newlines_in_values"):
        return _without_swallowed_rows(grid, data, width, dialect)
    return grid


def _without_swallowed_rows(
    grid: pd.DataFrame, data: bytes, width: int, dialect: dict[str, Any]
) -> pd.DataFrame:
    """Two stray quotes may happen to form a pair, which shows as a cell that holds a whole row."""
    if data.count(b"\n") <= len(grid) - (not data.endswith(b"\n")):
        return grid
    mark = re.escape(dialect["delimiter"])
    row = rf"\n[^\s{mark}]+(?:{mark}(?:[^\s{mark}][^\n{mark}]*)?){{{min(max(width - 1, 1), 3)}}}"
    holds_rows = grid.apply(lambda column: column.str.contains(row, na=False)).any(axis=1)
    if holds_rows.any() and dialect["delimiter"] == "\t":
        return _parse(data, width, {"delimiter": "\t", "quote_char": False})
    if holds_rows.any():
        message = f"a quoted cell in row {holds_rows.idxmax()} seems to hold further rows: check its quotes"
        warnings.warn(message, stacklevel=2)
    return grid
