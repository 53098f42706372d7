"""Delimited text as a grid of cells."""

import io
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from fuserec.files.formulas import unescape

_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 200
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
    try:
        grid = pd.read_csv(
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
    return grid.apply(unescape), separator


def _separator(lines: list[str], is_header: Callable[[list[str]], bool]) -> str:
    import duckdb

    if all("::" in line for line in lines[:-1] or lines):
        return "::"
    # A header says it best: data may hold more decimal commas or list bars than separators.
    headers = [line for line in lines if is_header(re.split(r"[,;|\t]", line))]
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as connection:
        sample = Path(folder) / "sample.csv"
        sample.write_text("\n".join(headers[:1] or lines) + "\n", encoding="utf-8")
        options = "all_varchar = true, null_padding = true, quote = '', comment = ''"
        query = f"SELECT Delimiter, len(Columns) FROM sniff_csv(?, {options})"
        try:
            [(separator, width)] = connection.execute(query, [str(sample)]).fetchall()
        except duckdb.Error:
            raise ValueError("found no table in the file: its rows share no separator") from None
    return " " if width == 1 and min(len(line.split()) for line in lines[:-1] or lines) > 1 else separator
