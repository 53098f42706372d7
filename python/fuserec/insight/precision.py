"""A user's precision matrix, and the graph of the values that users share."""

from typing import Any

import numpy as np
import pandas as pd

from fuserec.fitting.pipeline import Fitted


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
