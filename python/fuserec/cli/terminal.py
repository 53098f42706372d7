"""Tables for people to read, on standard output."""

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Any

from fuserec.cli.messages import counted, one_line

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 500
NARROWEST_TEXT, LONGEST_WORD = 12, 24


def show_table(table: pd.DataFrame, output: str | None, title: str) -> None:
    """Aligns and rounds a table for a terminal. A pipe, a file or `-o -` gets all its rows and digits."""
    from fuserec.files import write_table

    if output is not None or not sys.stdout.isatty():
        write_table(table, output)
        return
    shown = table.head(MOST_ROWS)
    text = aligned(shown)
    if len(shown) and _widest(text.splitlines()) > shutil.get_terminal_size().columns:
        shown = table.head(max(MOST_ROWS // table.shape[1], 1))
        text = _as_records(shown)
    print(f"{one_line(title)}\n{text}")
    if len(table) > len(shown):
        print(f"... and {counted(len(table) - len(shown), 'more row')}. A pipe or -o FILE gets them all.")


def aligned(table: pd.DataFrame, n_left: int | None = None) -> str:
    """Numbers are flush right, as are all columns after the first `n_left`. Long text wraps on a terminal."""
    columns = [[one_line(name), *_cells(column)] for name, column in table.items()]
    is_left = [
        dtype.kind not in "iuf" if n_left is None else k < n_left for k, dtype in enumerate(table.dtypes)
    ]
    rule, headings, *rows, _ = _lines(columns, is_left)
    return "\n".join([headings, rule, *rows])


def _as_records(table: pd.DataFrame) -> str:
    """A line for each cell, for a table that is too wide for the terminal."""
    names = list(map(one_line, table.columns))
    rows = zip(*(_cells(column) for _, column in table.items()), strict=True)
    return "\n\n".join("\n".join(_lines([names, list(row)], [True, True])[1:-1]) for row in rows)


def _lines(columns: list[list[str]], is_left: list[bool]) -> list[str]:
    """The rows between two rules. tabulate gets no headings, as it would widen each column for them."""
    from tabulate import tabulate

    text = tabulate(
        list(zip(*columns, strict=True)),
        disable_numparse=True,
        colalign=["left" if left else "right" for left in is_left],
        maxcolwidths=_wrapping_widths(columns, is_left) if sys.stdout.isatty() else None,
    )
    return textwrap.indent(text, "  ").split("\n")


def wrapped(text: str) -> str:
    """Paragraphs that fit the terminal. A pipe gets a line for each."""
    if not sys.stdout.isatty():
        return text
    width = min(shutil.get_terminal_size().columns, 110)
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in text.splitlines())


def _cells(column: pd.Series) -> list[str]:
    """A column's numbers share their decimals: enough for three digits of the largest, and none if whole."""
    import numpy as np

    spell: Any = one_line
    if column.dtype.kind == "f":
        values = column[np.isfinite(column)].abs()
        decimals = 0 if (values % 1 == 0).all() else int(max(2 - np.floor(np.log10(values.max())), 1))
        spell = ("{:z.2g}" if decimals > 6 else f"{{:z.{decimals}f}}").format
    return ["" if absent else spell(value) for value, absent in zip(column, column.isna(), strict=True)]


def _wrapping_widths(columns: list[list[str]], is_left: list[bool]) -> list[int | None]:
    """Where each column of text wraps so that the table fits. Its first cell and its words stay whole."""
    room = shutil.get_terminal_size().columns - 2 * len(columns)
    full = [_widest(cells) for cells in columns]
    words = [_widest(" ".join(cells).split()) for cells in columns]
    least = [
        max(_widest(cells[:1]), min(word, LONGEST_WORD)) if left else width
        for cells, word, left, width in zip(columns, words, is_left, full, strict=True)
    ]
    for limit in range(max(room, NARROWEST_TEXT), NARROWEST_TEXT - 1, -1):
        widths = [min(most, max(limit, fewest)) for fewest, most in zip(least, full, strict=True)]
        if sum(widths) <= room:
            break
    return [width if width < most else None for width, most in zip(widths, full, strict=True)]


def _widest(texts: list[str]) -> int:
    """In a terminal's cells, of which a Chinese or Japanese character takes two."""
    from wcwidth import wcswidth

    return max(map(wcswidth, texts), default=0)
