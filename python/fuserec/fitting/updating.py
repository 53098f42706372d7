"""One update: code the batch in the model's ids, and hand it to the core."""

import threading
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fuserec import _core
from fuserec.codebook import all_ids
from fuserec.fitting.inputs import naming_events
from fuserec.fitting.pipeline import Fitted
from fuserec.fitting.settings import known_precision_matrix, read_settings
from fuserec.tables import FeatureEncoder, FeatureTable, IdIndex
from fuserec.tables.columns import list_names
from fuserec.tables.sides import Side

_LOCKS: WeakKeyDictionary[Any, threading.Lock] = WeakKeyDictionary()  # An estimator could not pickle its own.


def lock_of(estimator: Any) -> threading.Lock:
    """Updates of one estimator take turns, so that none is lost. Predictions do not wait for them."""
    return _LOCKS.setdefault(estimator, threading.Lock())


def update_tables(
    fitted: Fitted,
    params: Mapping[str, Any],
    ratings: Any,
    events: Any,
    user_features: Any,
    item_features: Any,
) -> Fitted:
    settings, codebook = read_settings(params), fitted.codebook
    with naming_events("`events`"):
        table, event_table = codebook.new_rows(ratings, events)
    if table is not None and table.context is not None:
        for sentence in codebook.context.describe_unknown(table.context):
            warnings.warn(f"{sentence} Only a fit learns new ones.", stacklevel=3)
    described = codebook.new_features(user_features, item_features)
    user_ids, item_ids = codebook.ids_with((table, event_table), described)
    users, user_rows = _described(codebook.users, user_ids, described[0])
    items, item_rows = _described(codebook.items, item_ids, described[1])
    codebook = replace(codebook, users=users, items=items)
    if settings.options.precision == _core.Precision.known:
        settings.options.known_precision = known_precision_matrix(params["precision"], items)
    rows = _core.Rows([], []) if table is None else codebook.code_ratings(table).rows()
    coded_events = codebook.code_events(event_table)
    model = _core.update(
        fitted.model, rows, coded_events, user_rows, item_rows, settings.options, settings.threads
    )
    if model is None and (table or event_table):  # A retry must not bring back old labels either.
        return fitted
    updated = replace(fitted, model=model or fitted.model, codebook=codebook)
    if model is None or table is None:
        return updated
    n_added = int(model.item_rating_counts().sum() - fitted.model.item_rating_counts().sum())
    return replace(
        updated, n_skipped=fitted.n_skipped + table.n_skipped, n_merged=fitted.n_merged + len(table) - n_added
    )


def _described(side: Side, ids: IdIndex, table: FeatureTable | None) -> tuple[Side, _core.Descriptions]:
    """The side with these ids and the table's labels, and the features of all the table's ids."""
    if table is None or len(table) == 0:
        return replace(side, ids=ids.compacted()), _core.Descriptions()
    _check_columns(side, table)
    blank = replace(side, ids=IdIndex.encode([])[0], labels=None)
    own, encoded = blank.extended_to(IdIndex.encode(table.ids)[0], table)
    if side.name == "user":  # Lists compare items only.
        encoded = encoded._replace(words=_core.SparseMatrix())
    rows, labels = ids.lookup(all_ids(own.ids)), side.labels
    if own.labels is not None:
        labels = side.labels_of(np.arange(len(ids)))
        labels[rows] = own.labels
    return replace(side, ids=ids.compacted(), labels=labels), _core.Descriptions(rows, *encoded)


def _check_columns(side: Side, table: FeatureTable) -> None:
    """A known id's features are replaced whole, so a table without some columns would erase those."""
    sources = [source for source in side.encoder.columns if source.names]
    sources += [vocabulary.source for vocabulary in side.words.vocabularies]
    if not sources and table.frame.shape[1]:
        warnings.warn(f"the model uses no {side.name} features, so these are left out", stacklevel=5)
    sources = list({source.name: source for source in sources}.values())
    columns = FeatureEncoder(sources).columns_in(table.with_labels)
    absent = [source.name for source, column in zip(sources, columns, strict=True) if column is None]
    known = table.ids[side.ids.lookup(table.ids) >= 0]
    if absent and len(known):
        raise ValueError(
            f"the {side.name} features lack {list_names(absent)}, which known {side.name}s such as "
            f"{list_names(known[:3])} would lose: give all columns, or only new {side.name}s"
        )
