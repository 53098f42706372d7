"""Simulated ratings, as in section 4.1 of Fan Yang's thesis (2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fuserec.datasets.noise import block_precisions, error_covariance
from fuserec.model_selection.per_user import PARTS, split_cells
from fuserec.model_selection.per_user import repair as repair_split


@dataclass(frozen=True)
class Simulation:
    """Ratings r_ij = x_i'alpha_j + y_j'beta_i + e_ij and their truth. Ids are positions, from 0."""

    ratings: pd.DataFrame  # user, item, rating, split; sorted by user and item
    users: pd.DataFrame  # user, x1, x2, ...
    items: pd.DataFrame  # item, y1, y2, ...; without the constant
    user_coef: pd.DataFrame  # beta, by user: intercept, y1, y2, ...
    item_coef: pd.DataFrame  # alpha, by item: x1, x2, ...
    user_groups: NDArray[np.intp]
    item_groups: NDArray[np.intp]
    precisions: list[NDArray[np.float64]]  # items x items, with `noise` applied
    precision_index: NDArray[np.intp]  # which of them each user has
    mean: NDArray[np.float64]  # each rating without its error
    correlated_splits: bool

    def covariances(self, split: str = "test") -> dict[int, NDArray[np.float64]]:
        """The true covariance of each user's errors in one split, in row order: what `wrmse` takes."""
        wanted = PARTS.index(split)
        user, item = self.ratings["user"].to_numpy(), self.ratings["item"].to_numpy()
        part = pd.Index(PARTS).get_indexer(pd.Index(self.ratings["split"]))
        blocks = {}
        for i, rows in enumerate(_rows_by_user(user)):
            if (chosen := part[rows] == wanted).any():
                precision = self.precisions[self.precision_index[i]]
                whole = error_covariance(precision, item[rows], part[rows], self.correlated_splits)
                blocks[i] = whole[np.ix_(chosen, chosen)]
        return blocks


def make_simulation(
    n_users: int = 100,
    n_items: int = 30,
    *,
    n_user_features: int = 24,
    n_item_features: int = 18,
    n_user_groups: int = 12,
    n_item_groups: int = 10,
    observed: float = 0.2,
    noise: float = 1.0,
    coef_mean: float = 8.0,
    coef_spread: float = 1.0,
    coef_kind: Literal["gaussian", "spaced"] = "gaussian",
    feature_kind: Literal["binary", "gaussian"] = "binary",
    precisions: Literal["blocks", "identity"] | Sequence[ArrayLike] = "blocks",
    precision_shares: Sequence[float] | None = None,
    correlated_splits: bool = True,
    split_shares: tuple[float, float, float] = (0.6, 0.2, 0.2),
    repair: bool = True,
    random_state: int | np.random.Generator | None = 0,
) -> Simulation:
    """Draws ratings from the fused model. The defaults are the thesis's.

    observed: the chance that a pair is rated. A user or item left without a rating gets one.
    noise: the errors' scale. Each precision matrix is divided by its square.
    coef_kind: a group's coefficients are normal, or "spaced": in each coordinate the groups' values lie
        `coef_spread` apart around `coef_mean`, in random order. Groups are as equal in size as can be.
    precisions: items x items matrices, of which a user's errors take the submatrix. The thesis does not
        publish its two. "blocks" follows its description, "large correlations between parts of the ratings":
        a unit diagonal, and entries of 0.9 with alternating signs within three blocks, which are thirds of
        the items in the first matrix and every third item in the second.
    precision_shares: the share of users with each matrix, in order: 0.8 and 0.2 for two, else equal.
    correlated_splits: whether errors correlate across train, tune and test, or only within each.
    split_shares, repair: each user's shares of train, tune and test, and whether ratings then move to train
        until it has every item and every co-rated pair. It always has every user.
    """
    _require(1 <= n_user_groups <= n_users, "n_user_groups must be from 1 to n_users")
    _require(1 <= n_item_groups <= n_items, "n_item_groups must be from 1 to n_items")
    _require(min(n_user_features, n_item_features) >= 0, "feature counts must not be negative")
    _require(0 < observed <= 1, "observed must be above 0 and at most 1")
    _require(0 < noise < np.inf, "noise must be positive")
    _require(coef_kind in ("gaussian", "spaced"), "coef_kind must be 'gaussian' or 'spaced'")
    _require(feature_kind in ("binary", "gaussian"), "feature_kind must be 'binary' or 'gaussian'")
    _require(len(split_shares) == 3, "split_shares must be three numbers: train, tune and test")
    matrices = _precision_matrices(precisions, n_items, noise)
    precision_index = _precision_index(precision_shares, len(matrices), n_users)
    rng = np.random.default_rng(random_state)

    def features(*shape: int) -> NDArray[Any]:
        return rng.integers(2, size=shape) if feature_kind == "binary" else rng.normal(size=shape)

    def coefficients(n: int, n_groups: int, width: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        steps = np.tile(np.arange(n_groups)[:, None] - (n_groups - 1) / 2, width)
        values = rng.permuted(steps, axis=0) if coef_kind == "spaced" else rng.normal(size=steps.shape)
        groups = rng.permutation(np.arange(n) % n_groups)
        return groups, coef_mean + coef_spread * np.take(values, groups, axis=0)

    x, y = features(n_users, n_user_features), features(n_items, n_item_features)
    user_groups, beta = coefficients(n_users, n_user_groups, 1 + n_item_features)
    item_groups, alpha = coefficients(n_items, n_item_groups, n_user_features)
    user, item = _rated_pairs(n_users, n_items, observed, rng)
    part = split_cells(user, split_shares, rng)
    if repair and part.any():
        part = repair_split(user, item, part, rng)

    # By group, so that nothing of the size ratings x features is built.
    alphas, betas = (
        c[np.unique(g, return_index=True)[1]] for c, g in ((alpha, item_groups), (beta, user_groups))
    )
    mean = (x @ alphas.T)[user, item_groups[item]] + (betas[:, 0] + y @ betas[:, 1:].T)[
        item, user_groups[user]
    ]
    errors = rng.normal(size=len(user))
    if isinstance(precisions, str) and precisions == "identity":
        errors *= noise
    else:
        for k, rows in zip(precision_index, _rows_by_user(user), strict=True):
            covariance = error_covariance(matrices[k], item[rows], part[rows], correlated_splits)
            errors[rows] = np.linalg.cholesky(covariance) @ errors[rows]

    x_names = [f"x{k + 1}" for k in range(n_user_features)]
    y_names = [f"y{k + 1}" for k in range(n_item_features)]
    split = pd.Index(PARTS).take(part)
    return Simulation(
        ratings=pd.DataFrame({"user": user, "item": item, "rating": mean + errors, "split": split}),
        users=pd.DataFrame(x, columns=x_names).reset_index(names="user"),
        items=pd.DataFrame(y, columns=y_names).reset_index(names="item"),
        user_coef=pd.DataFrame(beta, columns=["intercept", *y_names]).rename_axis("user"),
        item_coef=pd.DataFrame(alpha, columns=x_names).rename_axis("item"),
        user_groups=user_groups,
        item_groups=item_groups,
        precisions=matrices,
        precision_index=precision_index,
        mean=mean,
        correlated_splits=correlated_splits,
    )


def make_planted(**changes: Any) -> Simulation:
    """A problem whose groups can be recovered. It takes the arguments of `make_simulation`.

    It has 200 users in 4 groups and 150 items in 3, with values 1 apart, 3 normal features a side, 30% of
    pairs rated, independent noise of 0.5, and all ratings in train.
    """
    sizes = {"n_users": 200, "n_items": 150, "n_user_groups": 4, "n_item_groups": 3, "observed": 0.3}
    features = {"n_user_features": 3, "n_item_features": 3, "feature_kind": "gaussian"}
    truth = {"coef_mean": 0.0, "coef_kind": "spaced", "noise": 0.5, "precisions": "identity"}
    settings: dict[str, Any] = {**sizes, **features, **truth, "split_shares": (1, 0, 0), **changes}
    return make_simulation(**settings)


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)


def _precision_matrices(given: Any, n_items: int, noise: float) -> list[NDArray[np.float64]]:
    if isinstance(given, str):
        _require(given in ("blocks", "identity"), "precisions must be 'blocks', 'identity' or matrices")
        if given == "identity":
            return [np.diag(np.full(n_items, noise**-2.0))]
        given = block_precisions(n_items)
    matrices = np.array(given, dtype=np.float64, ndmin=3) / noise**2
    _require(matrices.shape[1:] == (n_items, n_items), f"each precision must be {n_items} x {n_items}")
    valid = np.allclose(matrices, matrices.mT) and np.linalg.eigvalsh(matrices).min() > 0
    _require(bool(valid), "each precision must be symmetric and positive definite")
    return list(matrices)


def _precision_index(shares: Sequence[float] | None, n_matrices: int, n_users: int) -> NDArray[np.intp]:
    if shares is None:
        shares = (0.8, 0.2) if n_matrices == 2 else [1 / n_matrices] * n_matrices
    valid = len(shares) == n_matrices and min(shares) >= 0 and abs(sum(shares) - 1) < 1e-9
    _require(valid, "precision_shares must be one share per matrix, adding up to 1")
    return np.searchsorted(np.cumsum(shares)[:-1], (np.arange(n_users) + 0.5) / n_users)


def _rated_pairs(
    n_users: int, n_items: int, observed: float, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    cells = rng.choice(n_users * n_items, rng.binomial(n_users * n_items, observed), replace=False)
    idle = np.flatnonzero(np.bincount(cells // n_items, minlength=n_users) == 0)
    cells = np.append(cells, idle * n_items + rng.integers(n_items, size=len(idle)))
    unrated = np.flatnonzero(np.bincount(cells % n_items, minlength=n_items) == 0)
    cells = np.append(cells, rng.integers(n_users, size=len(unrated)) * n_items + unrated)
    return np.divmod(np.sort(cells), n_items)


def _rows_by_user(user: NDArray[np.integer]) -> list[NDArray[np.intp]]:
    return np.split(np.arange(len(user)), np.flatnonzero(np.diff(user)) + 1)
