"""What a fit made of each feature column."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fuserec.codebook import Codebook
from fuserec.tables.columns import list_names
from fuserec.tables.sides import Side

_COLUMNS = ["side", "column", "kind", "used", "n_dense", "n_sparse", "n_words", "n_wild"]


def describe_columns(codebook: Codebook) -> pd.DataFrame:
    return pd.DataFrame([*_rows(codebook.users), *_rows(codebook.items)], columns=_COLUMNS)


def warn_of_odd_columns(codebook: Codebook) -> None:
    """Names what would be lost or changed unseen. A title is there to be shown, so it may be idle."""
    for side in (codebook.users, codebook.items):
        rows = [
            row for row in _rows(side) if row["kind"] != "ignore" and row["column"] != codebook.columns.label
        ]
        is_idle = (
            side is codebook.users and not side.encoder.columns
        )  # Without ratings, no user feature counts.
        if not is_idle and (unused := [row["column"] for row in rows if not row["used"]]):
            cause = "their values are all different, or all the same"
            warnings.warn(f"the {side.name} columns {list_names(unused)} are not used: {cause}", stacklevel=4)
        if wild := [row["column"] for row in rows if row["n_wild"]]:
            cause = "values far beyond the rest, which count as the nearest ordinary one"
            warnings.warn(f"the {side.name} columns {list_names(wild)} have {cause}", stacklevel=4)


def _rows(side: Side) -> Iterator[dict[str, Any]]:
    dense = {source.name: len(source.names) for source in side.encoder.columns}
    words = {vocabulary.source.name: vocabulary for vocabulary in side.words.vocabularies}
    sources = [*side.encoder.columns, *(found.source for name, found in words.items() if name not in dense)]
    for source in sources:
        found = words.get(source.name)
        counts = {
            "n_dense": dense.get(source.name, 0),
            "n_sparse": np.count_nonzero(found.rated_weights) if found else 0,
            "n_words": np.count_nonzero(found.weights) if found and side.name == "item" else 0,
        }
        kind = source.kind.removesuffix(" or gap")
        named = {"side": side.name, "column": source.name, "kind": kind, "used": any(counts.values())}
        yield named | counts | {"n_wild": source.n_wild}
