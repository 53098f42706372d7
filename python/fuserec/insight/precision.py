"""A user's precision matrix, and the graph of the values that users share."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import scipy

from fuserec.codebook import CodedRatings
from fuserec.fitting.pipeline import Fitted
from fuserec.insight.view import View

MOST_DENSE = 3000  # ratings of one user. A larger matrix comes in sparse columns.


def user_precision(fitted: Fitted, user: Any) -> pd.DataFrame:
    items, row, column, value = fitted.model.user_precision(fitted.codebook.users.position(user))
    labels = fitted.codebook.items.index(items)
    half = scipy.sparse.csr_array(
        (np.where(row == column, value / 2, value), (row, column)), (len(items), len(items))
    )
    matrix = half + half.T
    if len(items) <= MOST_DENSE:
        return pd.DataFrame(matrix.toarray(), index=labels, columns=labels, copy=False)
    sparse: Any = pd.DataFrame.sparse
    table: pd.DataFrame = sparse.from_spmatrix(matrix, index=labels, columns=labels)
    return table.fillna(0.0)  # pandas 3 takes an absent entry for a missing one


def item_graph(fitted: Fitted, n: int | None, fdr: float | None, threads: int) -> pd.DataFrame:
    if n is not None and not (isinstance(n, Integral) and n >= 0):
        raise ValueError(f"n must be a whole number, at least 0, not {n!r}")
    if fdr is not None and (isinstance(fdr, bool) or not isinstance(fdr, Real)):
        raise ValueError(f"fdr must be a number from 0 to 1, or None, not {fdr!r}")
    links = fitted.model.item_graph(1 if fdr is None else float(fdr), threads)
    item_a, item_b, partial_correlation, n_users, std_error, q_value = (column[:n] for column in links)
    items = fitted.codebook.items
    graph = pd.DataFrame(
        {
            "item_a": items.ids.take(item_a),
            "item_b": items.ids.take(item_b),
            "partial_correlation": partial_correlation,
            "n_users": n_users,
            "std_error": std_error,
            "q_value": q_value,
        }
    )
    if items.labels is None:
        return graph
    return graph.assign(label_a=items.labels_of(item_a), label_b=items.labels_of(item_b))


def precision_groups(fitted: Fitted, n_groups: int, threads: int) -> pd.Series:
    """Clusters the leading directions in which users' matrices leave the shared one."""
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    from fuserec.insight.clustering import check_n_groups, cluster, warn_if_fewer

    view = View(fitted, "user")
    rated = view.rated
    check_n_groups(n_groups, len(rated), "user")
    user, item_a, item_b, difference = fitted.model.own_precisions()
    points = np.zeros((len(rated), 0))
    if len(user) and n_groups > 1:
        entries, entry = np.unique(item_a.astype(np.int64) << 32 | item_b, return_inverse=True)
        own = scipy.sparse.csr_array(
            (difference, (np.searchsorted(rated, user), entry)), (len(rated), len(entries))
        )
        with threadpool_limits(1):
            points = own @ randomized_svd(own, min(n_groups, *own.shape), random_state=0)[2].T
    if fitted.model.summary.n_factors > 0:
        points = np.column_stack([points, _steadiness(view, threads)])
    labels = cluster(points - points.mean(axis=0), n_groups)
    warn_if_fewer(
        labels, n_groups, "users share their precision matrices; a lower precision_fusion parts them"
    )
    return pd.Series(labels, index=view.owners.index(rated), name="group")


def _steadiness(view: View, threads: int) -> np.ndarray:
    """How far the factor stage sets each user's log precision above that of their items' other raters.

    It scales a whole matrix, so it counts like an equal change in each of its diagonal entries.
    """
    ratings = CodedRatings.of(view.fitted.model)
    std = view.fitted.model.predict(ratings.rows(), with_std=True, conditional=False, threads=threads)[1]
    logs = pd.Series(-2 * np.log(std))
    excess = (logs - logs.groupby(ratings.item).transform("mean")).groupby(ratings.user).mean()
    return np.asarray(excess * view.counts[view.rated].mean() / np.sqrt(len(view.partners.rated)))
