"""Reading the files that options name."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from fuserec.tables import Columns


def read_by_id(path: str | None, side: str, columns: Columns) -> pd.DataFrame | None:
    """A file of users or of items. It must name their ids: in a file, a row's number is no id."""
    from fuserec.files import read_features
    from fuserec.tables.columns import list_names
    from fuserec.tables.features import find_id_column

    if path is None:
        return None
    table = read_features(path, columns)
    name = find_id_column(table.columns, getattr(columns, side), side)
    if name is None:
        raise ValueError(
            f"{path}: found no {side} ids among {list_names(table.columns)}: call their column {side!r}"
        )
    return table.rename(columns={"id": side}) if name == "id" else table
