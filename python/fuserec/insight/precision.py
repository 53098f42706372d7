"""A user's precision matrix, and the graph of the values that users share."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from fuserec.fitting.pipeline import Fitted
from fuserec.insight.clustering import check_n_groups, cluster, warn_if_fewer
from fuserec.insight.view import View


def user_precision(fitted: Fitted, user: Any) -> pd.DataFrame:
    items, row, column, value = fitted.model.user_precision(fitted.codebook.users.position(user))
    matrix = np.zeros((len(items), len(items)))
    matrix[row, column] = matrix[column, row] = value
    labels = fitted.codebook.items.index(items)
    return pd.DataFrame(matrix, index=labels, columns=labels, copy=False)


def item_graph(fitted: Fitted, n: int | None) -> pd.DataFrame:
    if n is not None and n < 0:
        raise ValueError(f"n must be at least 0, not {n}")
    item_a, item_b, partial_correlation, n_users = (column[:n] for column in fitted.model.item_graph())
    items = fitted.codebook.items
    graph = pd.DataFrame(
        {
            "item_a": items.ids.take(item_a),
            "item_b": items.ids.take(item_b),
            "partial_correlation": partial_correlation,
            "n_users": n_users,
        }
    )
    if items.labels is None:
        return graph
    return graph.assign(label_a=items.labels_of(item_a), label_b=items.labels_of(item_b))


def precision_groups(fitted: Fitted, n_groups: int) -> pd.Series:
    """Clusters the leading directions in which users' matrices leave the shared one."""
    view = View(fitted, "user")
    rated = view.rated
    check_n_groups(n_groups, len(rated), "user")
    user, item_a, item_b, difference = fitted.model.own_precisions()
    points = np.zeros((len(rated), 0))
    if len(user) and n_groups > 1:
        entries, entry = np.unique(item_a.astype(np.int64) << 32 | item_b, return_inverse=True)
        own = csr_array((difference, (np.searchsorted(rated, user), entry)), (len(rated), len(entries)))
        with threadpool_limits(1):
            points = own @ randomized_svd(own, min(n_groups, *own.shape), random_state=0)[2].T
    labels = cluster(points - points.mean(axis=0), n_groups)
    warn_if_fewer(
        labels, n_groups, "users share their precision matrices; a lower precision_fusion parts them"
    )
    return pd.Series(labels, index=view.owners.index(rated), name="group")
