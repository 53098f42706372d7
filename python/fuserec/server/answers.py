"""Each answer is one call of the estimator, with its result as plain values and every id as text."""

import time
from collections.abc import Mapping
from inspect import signature
from typing import Any

import pandas as pd

from fuserec import __version__
from fuserec.lists.arguments import id_list
from fuserec.lists.recommending import list_columns
from fuserec.queries import Queries
from fuserec.server.live_model import LiveModel
from fuserec.tables import prepare_pairs
from fuserec.tables.cells import cell_text
from fuserec.tables.sides import Side

Answer = dict[str, Any]

_IDS = ("user", "item", "similar_item", "because")
_LIST_DEFAULTS = {
    name: given.default for name, given in signature(Queries.recommend).parameters.items() if name != "self"
}


def recommend(model: Queries, arguments: dict[str, Any]) -> Answer:
    codebook = model.fitted_.codebook
    columns = list_columns(model.fitted_, **_LIST_DEFAULTS | arguments, threads=1)
    may_add_items = arguments.keys() & {"candidates", "history", "events", "item_features"}
    return {
        "items": _rows(columns),
        "unknown_users": _unknown(codebook.users, id_list(arguments["users"], "user", None)),
        "unknown_items": _unknown(codebook.items, columns["item"].tolist()) if may_add_items else [],
    }


def similar(model: Queries, arguments: dict[str, Any]) -> Answer:
    table = model.similar_items(arguments.pop("item"), **arguments)
    return {"items": _rows(dict(table.items()))}


def predict(model: Queries, arguments: dict[str, Any]) -> Answer:
    codebook = model.fitted_.codebook
    mean, std = model.predict(**arguments, return_std=True)
    pairs = prepare_pairs(arguments["pairs"], codebook.columns)
    return {
        "predictions": mean.tolist(),
        "std": std.tolist(),
        "unknown_users": _unknown(codebook.users, pairs.user),
        "unknown_items": _unknown(codebook.items, pairs.item),
    }


def health(live: LiveModel) -> Answer:
    served = live.served
    model = {**served.sizes, "age_seconds": round(time.time() - served.saved_at, 3)}
    return {"version": __version__, "model": model, "reload_error": live.error}


def _rows(columns: Mapping[Any, Any]) -> list[Answer]:
    plain = {name: column.tolist() for name, column in columns.items()}
    for name in plain.keys() & _IDS:
        plain[name] = [_id_text(value) for value in plain[name]]
    return [dict(zip(plain, row, strict=True)) for row in zip(*plain.values(), strict=True)]


def _id_text(value: Any) -> str | None:
    if type(value) in (int, str):
        return str(value)
    return None if pd.isna(value) else cell_text(value)


def _unknown(side: Side, ids: Any) -> list[str]:
    """Those of which the model has no ratings, events or features."""
    positions = side.ids.lookup(ids).tolist()
    return [
        *dict.fromkeys(cell_text(one) for one, position in zip(ids, positions, strict=True) if position < 0)
    ]
