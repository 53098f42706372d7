"""Reading the files that options name."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from fuserec.tables import Columns

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def add_text_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("text files (both are detected unless given, and hold for all files)")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    group.add_argument(
        "--separator",
        metavar="TEXT",
        type=lambda text: _SEPARATOR_NAMES.get(text, text),
        help="; or tab, say",
    )


def text_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for the readers."""
    return {"encoding": args.encoding, "separator": args.separator}


def read_side(args: argparse.Namespace, side: str, columns: Columns) -> Any:
    """The features that `--users` or `--items` names: None, a table, or several to be joined."""
    tables = [read_by_id(path, side, columns, args) for path in getattr(args, f"{side}s") or ()]
    return tables if len(tables) > 1 else next(iter(tables), None)


def read_by_id(path: str, side: str, columns: Columns, args: argparse.Namespace) -> pd.DataFrame:
    """A file of users or of items. It must have their ids: in a file, a row's number is no id."""
    from fuserec.files import read_features
    from fuserec.tables.columns import list_names
    from fuserec.tables.id_column import id_columns, may_be_ids

    table = read_features(path, columns, **text_options(args))
    names = id_columns(table.columns, getattr(columns, side), side)
    if not names and may_be_ids(table, side):
        return table.rename(columns={table.columns[0]: side})
    if not names:
        raise ValueError(
            f"{path}: found no {side} ids among {list_names(table.columns)}: call their column {side!r}"
        )
    return table.rename(columns={"id": side}) if names == ["id"] else table
