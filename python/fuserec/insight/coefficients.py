"""The fused coefficients, and the groups of equal ones."""

import numpy as np
import pandas as pd

from fuserec.fitting.pipeline import Fitted
from fuserec.tables.columns import list_names


def coefficient_table(fitted: Fitted, side: str) -> pd.DataFrame:
    """A row per user or item that has ratings, and a column per feature of the other side."""
    model, codebook = fitted.model, fitted.codebook
    if side == "user":
        owners, partners = codebook.users, codebook.items
        values, counts = model.user_coefficients(), model.user_rating_counts()
    else:
        owners, partners = codebook.items, codebook.users
        values, counts = model.item_coefficients(), model.item_rating_counts()
    names = partners.encoder.names
    intercept = ["intercept" if "intercept" not in names else "(intercept)"] * (values.shape[1] - len(names))
    rated = np.flatnonzero(counts)
    return pd.DataFrame(values[rated], index=owners.index(rated), columns=[*intercept, *names])


def fused_groups(fitted: Fitted, side: str, feature: str | None) -> pd.Series:
    """A label per id, the same where coefficients are exactly equal. Label 0 is the largest group."""
    table = coefficient_table(fitted, side)
    if feature is not None:
        encoder = (fitted.codebook.items if side == "user" else fitted.codebook.users).encoder
        levels = [
            name for name, source in zip(encoder.names, encoder.sources, strict=True) if source == feature
        ]
        if feature not in table.columns and not levels:
            raise ValueError(f"there is no feature {feature!r} among {list_names(table.columns)}")
        table = table[[feature] if feature in table.columns else levels]
    _, labels = np.unique(table.to_numpy() + 0.0, axis=0, return_inverse=True)
    return pd.Series(by_falling_size(labels), index=table.index, name="group")


def by_falling_size(labels: np.ndarray) -> np.ndarray:
    """The same partition, numbered from its largest group down."""
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])
