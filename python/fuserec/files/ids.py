"""What spreadsheets and joined exports do to a column of ids."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fuserec.tables.cells import refuse_cells
from fuserec.tables.frames import first_row

_DAMAGED = r"\d[.,]\d+[eE]\+\d\d|#(?:NAME\?|REF!|VALUE!|N/A|NUM!|DIV/0!)"


def checked_ids(ids: pd.Series) -> pd.Series:
    """The ids as written, but with `1` for `1.0` where both occur, as after joining two exports."""
    if (
        pc.all(pc.ascii_is_alnum(pa.array(ids, pa.large_string()))).as_py()
        and not ids.tail(1).str.isalpha().any()
    ):
        return ids  # This is the usual case, and far quicker to see than the distinct ids.
    what, distinct = f"the id column {ids.name!r}", pd.Series(ids.unique())
    if len(damaged := distinct[distinct.str.fullmatch(_DAMAGED)]):
        problem = "a spreadsheet has rounded or taken for a formula: export the ids as text"
        refuse_cells(ids, ids.isin(damaged).to_numpy(), what, problem)
    last = ids.tail(1)
    is_total = last.str.fullmatch(r"(?i)(grand )?totals?:?").to_numpy()
    if is_total.any() and ids.isin(last).sum() == 1:
        problem = "looks like a row of totals: remove it, or move it up if it is data"
        refuse_cells(last, is_total, what, problem)
    with_point = distinct.str.endswith(".0")
    if with_point.any() and not with_point.all() and distinct.str.fullmatch(r"(-?\d+(\.0)?)?").all():
        return ids.str.removesuffix(".0")
    return ids


def refuse_missing(frame: pd.DataFrame, ids: list[Any], needed: Any = True) -> None:
    for name in ids:
        missing = frame[name].isna() & needed
        if missing.any():
            raise ValueError(f"the id column {name!r} is empty in {first_row(frame[name], missing)}")
