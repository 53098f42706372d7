"""Model files. The core writes and checks the numbers and the ids; this adds what only Python knows."""

import json
import os
from base64 import b64decode, b64encode
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fuserec import _core
from fuserec._core import ModelFileError
from fuserec.codebook import Codebook
from fuserec.fitting.pipeline import Fitted
from fuserec.fitting.settings import WEIGHTS
from fuserec.fitting.trials import HeldOut
from fuserec.persistence.plain_json import from_plain, to_plain
from fuserec.tables import Columns, ContextEncoder, FeatureEncoder, IdIndex
from fuserec.tables.sides import Side
from fuserec.tables.words import WordEncoder

Metadata = dict[str, Any]

_OURS = b'{"fuserec":'  # any other metadata is a C++ program's own
_OF_THE_MACHINE = ("n_jobs", "verbose")  # not saved, so that the same fit gives the same file anywhere
_HELD_OUT = {"user": "<i4", "item": "<i4", "rating": "<f8", "prediction": "<f8", "std": "<f8"}


def save(path: str | os.PathLike[str], fitted: Fitted, params: dict[str, Any]) -> None:
    codebook = fitted.codebook
    metadata = {
        "params": {name: to_plain(value) for name, value in params.items() if name not in _OF_THE_MACHINE},
        "columns": to_plain(astuple(codebook.columns)),
        "user": _describe_side(codebook.users),
        "item": _describe_side(codebook.items),
        "context": codebook.context.state(),
        "count_col": to_plain(codebook.count_col),
        "search": to_plain(fitted.search),
        "n_skipped": int(fitted.n_skipped),
        "n_merged": int(fitted.n_merged),
        "held_out": fitted.held_out and _describe_held_out(fitted.held_out),
    }
    text = json.dumps({"fuserec": metadata}, separators=(",", ":"))
    users, items = codebook.users.ids.as_text(), codebook.items.ids.as_text()
    _core.save(Path(path).expanduser(), fitted.model, users, items, text)


def load(path: str | os.PathLike[str]) -> tuple[Fitted, dict[str, Any]]:
    """The fitted model and the parameters of its estimator."""
    try:
        model, users, items, text = _core.load(Path(path).expanduser())
    except UnicodeDecodeError as error:
        raise ModelFileError(f"{path} has an id that is not UTF-8") from error
    try:
        metadata = json.loads(text)["fuserec"] if text.startswith(_OURS) else _metadata_of_numbers(model)
        params = {name: from_plain(value) for name, value in metadata["params"].items()}
        return _restore(model, users, items, metadata), params
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise ModelFileError(f"{path} is damaged: its metadata cannot be used ({error!r:.200})") from error


def _describe_side(side: Side) -> Metadata:
    return {
        "kind": side.ids.kind,
        "features": side.encoder.state(),
        "words": side.words.state(),
        "labels": to_plain(side.labels),
    }


def _describe_held_out(rows: HeldOut) -> Metadata:
    return {
        name: b64encode(np.asarray(getattr(rows, name), kind).tobytes()).decode()
        for name, kind in _HELD_OUT.items()
    }


def _restore(model: _core.Model, users: list[str], items: list[str], metadata: Metadata) -> Fitted:
    inputs = model.inputs
    codebook = Codebook(
        Columns(*from_plain(metadata["columns"])),
        _restore_side("user", users, len(model.user_rating_counts()), inputs.n_user_features, metadata),
        _restore_side("item", items, len(model.item_rating_counts()), inputs.n_item_features, metadata),
        ContextEncoder.from_state(metadata["context"]),
        from_plain(metadata.get("count_col")),
    )
    if (words := codebook.items.words).vocabularies and words.n_words != inputs.n_words:
        raise ValueError(f"it names {words.n_words} words of {inputs.n_words}")
    levels = zip(codebook.context.levels, inputs.context_levels, strict=True)
    if any(len(names) < n_levels for names, n_levels in levels):
        raise ValueError("it names too few context levels")
    search = from_plain(metadata["search"])
    if not isinstance(search, pd.DataFrame):
        raise ValueError("the search is not a table")
    held_out = None if metadata["held_out"] is None else _restore_held_out(metadata["held_out"], codebook)
    return Fitted(model, codebook, search, int(metadata["n_skipped"]), int(metadata["n_merged"]), held_out)


def _restore_held_out(texts: Metadata, codebook: Codebook) -> HeldOut:
    columns = {name: np.frombuffer(b64decode(texts[name]), kind) for name, kind in _HELD_OUT.items()}
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError("the held-out columns differ in length")
    for side in (codebook.users, codebook.items):
        if not 0 <= columns[side.name].min() <= columns[side.name].max() < len(side.ids):
            raise ValueError(f"a held-out {side.name} is out of range")
    return HeldOut(**columns)


def _restore_side(name: str, texts: list[str], size: int, n_features: int, metadata: Metadata) -> Side:
    described = metadata[name]
    ids = IdIndex.from_text(texts, described["kind"]) if texts else IdIndex.encode(np.arange(size))[0]
    encoder = FeatureEncoder.from_state(described["features"])
    if len(encoder.names) != n_features:
        raise ValueError(f"it names {len(encoder.names)} {name} features of {n_features}")
    labels = from_plain(described["labels"])
    words = WordEncoder.from_state(described.get("words", []))
    return Side(name, ids, encoder, words, None if labels is None else np.fromiter(labels, dtype=object))


def _metadata_of_numbers(model: _core.Model) -> Metadata:
    """Names for a model from C++: `x0`, `x1`, ..., `time`, and `context0`, ... with levels 0, 1, ..."""
    inputs = model.inputs

    def side(n_features: int) -> Metadata:
        sources = [{"name": f"x{k}", "kind": "number"} for k in range(n_features)]
        return {"kind": "text", "features": {"sources": sources}, "labels": None}

    context = {f"context{k}": [*map(str, range(n))] for k, n in enumerate(inputs.context_levels)}
    time = "time" if inputs.has_time else None
    return {
        "params": {
            "n_factors": model.summary.n_factors,
            "time_col": time,
            "context_cols": [*context] or None,
        },
        "columns": ["user", "item", "rating", time, [*context]],
        "user": side(inputs.n_user_features),
        "item": side(inputs.n_item_features),
        "context": {
            "columns": [{"name": name, "kind": "category", "levels": context[name]} for name in context]
        },
        "search": to_plain(pd.DataFrame(columns=[*WEIGHTS, "score", "rmse", "chosen"])),
        "n_skipped": 0,
        "n_merged": 0,
        "held_out": None,
    }
