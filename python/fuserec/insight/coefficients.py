"""The fused coefficients, and the groups of equal ones."""

import numpy as np
import pandas as pd

from fuserec.insight.clustering import by_falling_size
from fuserec.insight.view import View
from fuserec.tables.columns import list_names


def coefficient_table(view: View) -> pd.DataFrame:
    """A row per user or item that has ratings, and a column per feature of the other side."""
    model = view.fitted.model
    values = model.user_coefficients() if view.side == "user" else model.item_coefficients()
    names = view.partners.owners.encoder.names
    intercept = ["intercept" if "intercept" not in names else "(intercept)"] * (values.shape[1] - len(names))
    return view.table(values, [*intercept, *names])


def fused_groups(view: View, feature: str | None) -> pd.Series:
    """A label per id, the same where coefficients are exactly equal. Label 0 is the largest group."""
    if isinstance(feature, int):
        raise ValueError(f"feature must be a name: for {feature} segments, give n_groups={feature}")
    table = coefficient_table(view)
    if feature is not None:
        encoder = view.partners.owners.encoder
        levels = [
            name for name, source in zip(encoder.names, encoder.sources, strict=True) if source == feature
        ]
        if feature not in table.columns and not levels:
            raise ValueError(f"there is no feature {feature!r} among {list_names(table.columns)}")
        table = table[[feature] if feature in table.columns else levels]
    _, labels = np.unique(table.to_numpy() + 0.0, axis=0, return_inverse=True)
    return pd.Series(by_falling_size(labels), index=table.index, name="group")
