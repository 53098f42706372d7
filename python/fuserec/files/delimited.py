"""Delimited text as a grid of cells."""

import io
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from fuserec.files.formulas import unescape
from fuserec.files.text import PADDING

_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 200
_SEPARATORS = r"[,;|\t]"
MAX_COLUMNS = 10_000


def text_grid(text: str, is_header: Callable[[list[str]], bool]) -> tuple[pd.DataFrame, str]:
    """Every cell as text, with a row for every row of the file, and the separator."""
    # Quoted text is blanked, since it says nothing about the separator.
    sample = re.sub(r'"([^"]*)"', lambda m: re.sub(r"[,;|:\s]", "_", m[1]), text[:_SAMPLE_CHARACTERS])
    lines = [line for line in re.split(r"[\r\n]", sample.replace('"', "")) if line.strip()][:_SAMPLE_LINES]
    if not lines:
        raise ValueError("the file is empty")
    separator = _separator(lines, is_header)
    first_line = re.split(r"[\r\n]", text[:_SAMPLE_CHARACTERS], maxsplit=1)[0]
    width = 1 + max(line.count(separator) for line in [first_line, *lines])
    if width > MAX_COLUMNS:
        raise ValueError(f"the file has over {MAX_COLUMNS:,} columns, which is the limit")
    if separator == "::":  # the quick parser takes one character
        text, separator = text.replace("::", "\x1f"), "\x1f"
    grid = _even_grid(text, separator, width)
    grid = _any_grid(text, separator, width) if grid is None else grid
    # Looking through the text is many times quicker than through the cells.
    if "'" in text:
        grid = grid.apply(unescape)
    if any(mark in text for mark in set(PADDING + '"') - set("\r\n" + separator)):
        grid = grid.apply(lambda column: column.str.strip(PADDING))
    return grid, separator


def _even_grid(text: str, separator: str, width: int) -> pd.DataFrame | None:
    """The grid if all rows are as wide and all quotes in order. Arrow reads that several times faster."""
    if separator == " " or ('"' in text and ' "' in text):
        return None
    names = [str(k) for k in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values='"' in text, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if re.search(r"[\r\n]", table[-1][-1].as_py()):  # an open quote has swallowed the rows after it
        return None
    return table.to_pandas(use_threads=False).set_axis(range(width), axis=1)


def _any_grid(text: str, separator: str, width: int) -> pd.DataFrame:
    try:
        return pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(f"a row has too many cells, or a quote is not closed ({cause})") from None


def _separator(lines: list[str], is_header: Callable[[list[str]], bool]) -> str:
    if all("::" in line for line in lines[:-1] or lines):
        return "::"
    # A header says it best: data may hold more decimal commas or list bars than separators.
    header = next((line for line in lines if is_header(re.split(_SEPARATORS, line))), "")
    marks = set(re.findall(_SEPARATORS, header))
    return marks.pop() if len(marks) == 1 else _sniffed([header] if header else lines)


def _sniffed(lines: list[str]) -> str:
    import duckdb

    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as connection:
        sample = Path(folder) / "sample.csv"
        sample.write_text("\n".join(lines) + "\n", encoding="utf-8")
        options = "all_varchar = true, null_padding = true, quote = '', comment = ''"
        query = f"SELECT Delimiter, len(Columns) FROM sniff_csv(?, {options})"
        try:
            [(separator, width)] = connection.execute(query, [str(sample)]).fetchall()
        except duckdb.Error:
            raise ValueError("found no table in the file: its rows share no separator") from None
    return " " if width == 1 and min(len(line.split()) for line in lines[:-1] or lines) > 1 else separator
