"""One whole fit: code the tables, tune on held-out ratings, then fit on all of them."""

import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from fuserec import _core
from fuserec.codebook import Codebook, CodedRatings
from fuserec.fitting.feature_report import warn_of_odd_columns
from fuserec.fitting.inputs import rating_columns, read_rows
from fuserec.fitting.progress import fit_progress
from fuserec.fitting.search import Search
from fuserec.fitting.settings import Settings, known_precision_matrix, read_settings
from fuserec.fitting.trials import HeldOut, OnProgress, Trials, fit_weights, loosened, with_weights
from fuserec.tables import Columns, prepare_new_ratings
from fuserec.tables.dask_frames import collected
from fuserec.tables.frames import is_dask
from fuserec.tables.layouts import long_table
from fuserec.tables.overlap import refuse_copied_ratings

HELD_OUT_SHARE = 0.15
MOST_HELD_OUT = 50_000
FEWEST_HELD_OUT = 5
TUNED_TOL = 1e-3  # Tuning finds the weights to within tens of percent, so further digits only cost time.


@dataclass(frozen=True)
class Fitted:
    model: _core.Model
    codebook: Codebook
    search: pd.DataFrame
    n_skipped: int
    n_merged: int
    held_out: HeldOut | None = None

    def require_ratings(self, what: str) -> None:
        if not self.model.inputs.has_ratings:
            raise ValueError(f"{what} needs ratings, but this model was fitted on events alone")


def fit_tables(
    params: Mapping[str, Any],
    ratings: Any,
    y: Any,
    user_features: Any,
    item_features: Any,
    validation: Any,
    events: Any = None,
) -> Fitted:
    settings = read_settings(params)
    client = None
    if is_dask(ratings) or is_dask(events):
        client = _cluster_for(settings, validation)
        ratings, events = (
            collected(rows, Columns.of(params), [params["count_col"]]) for rows in (ratings, events)
        )
    table, event_table = read_rows(params, ratings, y, events, validation)
    if table is not None and validation is not None:
        names = rating_columns(params, ratings, events)
        refuse_copied_ratings(*long_table(ratings, y, names), validation, "validation")
    del ratings, events
    codebook, users, items = Codebook.fit_with_events(table, event_table, user_features, item_features)
    codebook = replace(codebook, count_col=params["count_col"])
    warn_of_odd_columns(codebook)
    if settings.options.precision == _core.Precision.known:
        settings.options.known_precision = known_precision_matrix(params["precision"], codebook.items)

    def prepare(rows: _core.Rows, **for_lists: Any) -> _core.Data:
        return _core.Data(
            rows,
            users.dense,
            items.dense,
            bool(params["standardize"]),
            user_sparse=_core.SparseFeatures(users.sparse, codebook.users.words.group_ends),
            item_sparse=_core.SparseFeatures(items.sparse, codebook.items.words.group_ends),
            **for_lists,
        )

    # Each form of the rows is dropped as soon as the next is made, as they would outweigh the model.
    has_ratings, has_events = table is not None, event_table is not None
    given, n_rated, n_skipped = _core.Rows([], []), 0, 0
    if table is not None:
        context = codebook.context.transform(table.context, len(table))
        given = _core.Rows(table.user, table.item, table.rating, table.time, context)
        n_rated, n_skipped = len(table), table.n_skipped
        del context
    coded_events = codebook.code_events(event_table)
    del table, event_table
    data = prepare(given, events=coded_events, item_words=items.words)
    with fit_progress(settings, has_ratings, has_events, bool(params["verbose"])) as on_progress:
        trials = None
        if validation is not None:
            trials = Trials(data, code_validation(validation, codebook), settings, 1, on_progress)
        elif has_ratings and settings.searches:
            rows = CodedRatings.of(data)  # in an order that does not depend on the table's
            if (held := _hold_out(rows, settings)).sum() >= FEWEST_HELD_OUT:
                share = 1 - float(held.mean())
                trials = Trials(
                    prepare(rows.where(~held).rows()), rows.where(held), settings, share, on_progress
                )
        if client is None:
            model, search, held_out = _fit_all(data, settings, trials, validation is None, on_progress)
        else:
            from fuserec.parallel.sharded_fit import fit_on_workers

            options = with_weights(settings.options, _only_weights(settings))
            model = fit_on_workers(client, data, options, settings.threads, on_progress)
            search, held_out = _no_search(settings), None
    _warn_if_unfinished(model.summary)
    return Fitted(
        model, codebook, search, n_skipped, n_rated - int(model.item_rating_counts().sum()), held_out
    )


def _cluster_for(settings: Settings, validation: Any) -> Any:
    """The active Dask client, or None if there is none or this fit cannot be sharded."""
    try:
        client = sys.modules["distributed"].default_client()
    except KeyError, ValueError:
        return None
    if validation is not None:
        reason = "tuning on `validation` is not spread over workers"
    elif settings.searches or not _core.ShardedFit.supports(
        with_weights(settings.options, _only_weights(settings))
    ):
        reason = "the fused model couples all users"
    else:
        return client
    warnings.warn(f"{reason}, so this fit runs on the client alone", stacklevel=4)
    return None


def _only_weights(settings: Settings) -> dict[str, float]:
    return {name: values[0] for name, values in settings.given.items()}


def _no_search(settings: Settings) -> pd.DataFrame:
    return pd.DataFrame(columns=[*settings.given, *settings.auto, "score", "rmse", "chosen"])


def _hold_out(coded: CodedRatings, settings: Settings) -> np.ndarray:
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / len(coded))
    held = np.random.default_rng(settings.options.seed).random(len(coded), np.float32) < share
    rows = np.flatnonzero(held)
    counts = np.bincount(coded.user)
    has_rest = np.bincount(coded.user[rows], minlength=len(counts)) < counts
    held[rows] = has_rest[coded.user[rows]]  # A user without ratings says nothing about the weights.
    return held


def code_validation(validation: Any, codebook: Codebook) -> CodedRatings:
    table = prepare_new_ratings(validation, codebook.columns)
    if table is None:
        raise ValueError("the validation table has no ratings")
    coded = codebook.code_ratings(table)
    known = (coded.user >= 0) & (coded.item >= 0)
    if not known.any():
        raise ValueError("no row of the validation table has a user and an item that the model knows")
    return coded.where(known)


def _fit_all(
    data: _core.Data, settings: Settings, trials: Trials | None, has_more: bool, on_progress: OnProgress
) -> tuple[_core.Model, pd.DataFrame, HeldOut | None]:
    """The final model, and the search that led to it. `has_more`: the search saw only a part of `data`."""
    options, threads = settings.options.copy(), settings.threads
    if trials is None:
        if any(len(values) > 1 for values in settings.given.values()):
            raise ValueError("there are too few ratings to choose from a list of weights: give `validation`")
        model = fit_weights(data, options, _only_weights(settings), None, threads, on_progress)
        return model, _no_search(settings), None

    tuning = Search(trials)
    best = tuning.run()
    held_out = trials.predictions(best)
    after_factors = best.model.summary.n_factors > 0
    if rescales_std(after_factors, has_more):
        options.std_scale = _std_scale(held_out, after_factors)
        held_out = replace(held_out, std=held_out.std * options.std_scale)
    if options.tol is None and settings.auto and not after_factors and not tuning.thorough:
        options.tol = TUNED_TOL
    model = best.model
    for weights in best.route[:-1] if has_more else ():
        model = fit_weights(data, loosened(options), weights, model, threads, on_progress)
    return fit_weights(data, options, best.weights, model, threads, on_progress), trials.table(best), held_out


def rescales_std(after_factors: bool, has_more: bool) -> bool:
    """Whether held-out ratings set the stds. A factor stage calibrates itself better than they could."""
    return not (after_factors and has_more)


def _std_scale(held_out: HeldOut, after_factors: bool) -> float:
    """What makes 90% intervals cover 90% of the held-out ratings, drawn towards 1 if those are few.

    The factor stage's variances are nearly right as they are, while the fused model alone measures its own on
    the ratings that it has fitted.
    """
    errors = np.abs(held_out.prediction - held_out.rating) / held_out.std
    measured = np.clip(np.quantile(errors, 0.9) / NormalDist().inv_cdf(0.95), 0.1, 1e3)
    trust = len(errors) / (len(errors) + (1000 if after_factors else 10))
    return float(measured**trust)


def _warn_if_unfinished(summary: _core.Summary) -> None:
    if summary.status == _core.Status.converged:
        return
    from sklearn.exceptions import ConvergenceWarning  # Opening a model must not wait for scikit-learn.

    advice = "raise max_iter or tol" if summary.status == _core.Status.max_iter else "raise tol"
    warnings.warn(
        f"the fit did not converge (status {summary.status.name!r}): after {summary.n_iter} steps its "
        f"optimality is {summary.optimality:.2g}; {advice}",
        ConvergenceWarning,
        stacklevel=4,
    )
