"""The estimator. Its methods are the user's verbs, and the work is done elsewhere."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from fuserec.codebook import CodedRatings
from fuserec.fitting.feature_report import describe_columns
from fuserec.fitting.pipeline import Fitted, fit_tables
from fuserec.fitting.settings import WEIGHTS, thread_count
from fuserec.fitting.summary import Summary
from fuserec.fitting.updating import lock_of, update_tables
from fuserec.insight import coefficients, precision, profiles, segments
from fuserec.insight.view import View
from fuserec.persistence import model_file
from fuserec.queries import Queries, Role
from fuserec.tables import rated_pairs

Auto = Literal["auto"]
Weight = float | Sequence[float] | Auto


class FusedRecommender(Queries, RegressorMixin, BaseEstimator):
    """Recommends items from ratings, events or both, and predicts ratings with their uncertainty.

    The thesis's methods all have `n_factors=0`: s-L1 is `precision="identity"`, g-L1 the default, and g-TLP
    `penalty="tlp"`.

    Parameters
    ----------
    n_factors : rank of the factor stage. 0 leaves the thesis's model alone.
    precision : "full", "diagonal" or "identity"; or a known matrix, as a DataFrame labelled by item.
    penalty : "l1", or "tlp", which stops growing at `tau` and so does not shrink groups towards each other.
    user_fusion, item_fusion, precision_fusion, sparsity, tau : a number, a list to search, or "auto".
        After a factor stage, the fused model is fitted only if one of them is given.
    precision_prior : pseudo-ratings that keep variances from collapsing. "auto" is 10; 0 is the published
        objective, which `solver="admm"` needs and gets.
    max_pairs : budget of item pairs within users that may correlate.
    standardize : if False, the objective takes ratings and features as given.
    criterion : what tuning minimises on held-out ratings: "rmse", or "likelihood" as in the thesis.
    effort : "normal", or "quick" for no search, few sweeps and no links.
    solver : "auto", or "admm" for the published algorithm.
    user_col, item_col, rating_col : column names. None finds the usual ones.
    time_col, context_cols : other columns of the ratings are ignored unless they are named here.
    count_col : the column of the events that says how often, or for how long.
    label_col : the item column to show beside ids. None finds `title` or `name`.
    feature_kinds : maps columns to "number", "date", "category", "tags", "text", "vector" or "ignore".
        The kinds of other features are detected, and `features_` shows them.
    missing_rating : the value or values that mean "not rated", such as 0 or 99.
    rating_levels : the words that stand for 1, 2, ... None finds the usual answers of surveys.
    rating_range : (lowest, highest), outside which ratings are refused and predictions clipped, or None.
        "auto" refuses a rating far off an evident scale, and clips on a discrete scale.
    tol, max_iter : the fused model stops at this optimality. No stage takes more than `max_iter` steps.
    n_jobs : threads. None or -1 is all cores. Results do not depend on it.
    random_state : seed of the hold-out and the factor stage.
    verbose : show a progress bar on standard error.
    """

    def __init__(
        self,
        n_factors: int | Auto = "auto",
        *,
        precision: Literal["identity", "diagonal", "full"] | pd.DataFrame = "full",
        penalty: Literal["l1", "tlp"] = "l1",
        user_fusion: Weight = "auto",
        item_fusion: Weight = "auto",
        precision_fusion: Weight = "auto",
        sparsity: Weight = "auto",
        tau: Weight = "auto",
        precision_prior: float | Auto = "auto",
        max_pairs: int | Auto = "auto",
        standardize: bool = True,
        criterion: Literal["rmse", "likelihood"] = "rmse",
        effort: Literal["normal", "quick"] = "normal",
        solver: Literal["auto", "admm"] = "auto",
        user_col: Any = None,
        item_col: Any = None,
        rating_col: Any = None,
        time_col: Any = None,
        context_cols: Any = None,
        count_col: Any = None,
        label_col: Any = None,
        feature_kinds: Mapping[Any, str] | None = None,
        missing_rating: Any = None,
        rating_levels: Sequence[str] | None = None,
        rating_range: tuple[float, float] | Auto | None = "auto",
        tol: float | Auto = "auto",
        max_iter: int = 500,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
        verbose: bool | int = False,
    ) -> None:
        self.n_factors = n_factors
        self.precision = precision
        self.penalty = penalty
        self.user_fusion = user_fusion
        self.item_fusion = item_fusion
        self.precision_fusion = precision_fusion
        self.sparsity = sparsity
        self.tau = tau
        self.precision_prior = precision_prior
        self.max_pairs = max_pairs
        self.standardize = standardize
        self.criterion = criterion
        self.effort = effort
        self.solver = solver
        self.user_col = user_col
        self.item_col = item_col
        self.rating_col = rating_col
        self.time_col = time_col
        self.context_cols = context_cols
        self.count_col = count_col
        self.label_col = label_col
        self.feature_kinds = feature_kinds
        self.missing_rating = missing_rating
        self.rating_levels = rating_levels
        self.rating_range = rating_range
        self.tol = tol
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        ratings: Any = None,
        y: Any = None,
        *,
        events: Any = None,
        user_features: Any = None,
        item_features: Any = None,
        validation: Any = None,
    ) -> Self:
        """Fits on all of `ratings`. Weights that need tuning are tuned on `validation`, or on a hold-out.

        `events` is a table of user and item, such as views, clicks or purchases. It informs lists, and may
        stand alone. If the fit fails or is interrupted, the estimator stays as it was.
        """
        self.fitted_ = fit_tables(
            self.get_params(deep=False), ratings, y, user_features, item_features, validation, events
        )
        return self

    def update(
        self, ratings: Any = None, *, events: Any = None, user_features: Any = None, item_features: Any = None
    ) -> Self:
        """Takes in new ratings, events, users, items and features, at a fraction of the cost of a fit.

        A rating replaces an earlier one of the same user, item and context, and features replace those of a
        known id. A retry of a batch changes nothing. If the update fails or is interrupted, the estimator
        stays as it was. Other threads may go on predicting: each call sees the old model or the new.
        """
        with lock_of(self):
            self.fitted_ = update_tables(
                self._fitted, self.get_params(deep=False), ratings, events, user_features, item_features
            )
        return self

    def score(self, ratings: Any, y: Any = None, sample_weight: Any = None) -> float:
        """R squared, as for any scikit-learn regressor. Without `y`, it takes the table's rating column."""
        self._fitted.require_ratings("score")
        if y is None:
            ratings, y = rated_pairs(ratings, self._fitted.codebook.columns)
        return float(super().score(ratings, y, sample_weight))

    def training_ratings(self) -> pd.DataFrame:
        """The ratings that the model was fitted on, under the column names that `fit` saw."""
        fitted = self._fitted
        fitted.require_ratings("training_ratings")
        return fitted.codebook.ratings_table(CodedRatings(*fitted.model.ratings()))

    @property
    def user_coef_(self) -> pd.DataFrame:
        """beta: each user's fused preference for each item feature, in the units of the data."""
        return coefficients.coefficient_table(View(self._fitted, "user"))

    @property
    def item_coef_(self) -> pd.DataFrame:
        """alpha: each item's fused appeal to each user feature, in the units of the data."""
        return coefficients.coefficient_table(View(self._fitted, "item"))

    def user_groups(self, feature: str | None = None, n_groups: int | None = None) -> pd.Series:
        """A label per user, the same where fused coefficients are equal: all of them, or that of `feature`.

        With `n_groups`, that many segments of the whole model's tastes instead. `.attrs["stability"]` then
        says how well they hold when the model is fitted again to halves of the ratings, from 0 to 1.
        """
        return segments.groups(View(self._fitted, "user"), feature, n_groups, self.get_params(deep=False))

    def item_groups(self, feature: str | None = None, n_groups: int | None = None) -> pd.Series:
        """A label per item, as `user_groups` gives one per user."""
        return segments.groups(View(self._fitted, "item"), feature, n_groups, self.get_params(deep=False))

    def describe_groups(self, side: Role = "user", n_groups: int = 5) -> pd.DataFrame:
        """A row per segment: its size, its stability, and what sets it apart from the others."""
        return profiles.describe_groups(View(self._fitted, side), n_groups, self.get_params(deep=False))

    def group_effects(self, side: Role = "user", n_groups: int = 5) -> pd.DataFrame:
        """Each segment's mean `feature_effects`, less everybody's."""
        return profiles.group_effects(View(self._fitted, side), n_groups, self.get_params(deep=False))

    def precision_groups(self, n_groups: int) -> pd.Series:
        """A label per user, from clustering their precision matrices."""
        return precision.precision_groups(self._fitted, n_groups, thread_count(self.n_jobs))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one file, whole or not at all, that `fuserec.load` and the C++ library open."""
        fitted = self._fitted
        fitted.model.prepare_lists(thread_count(self.n_jobs))
        model_file.save(path, fitted, self.get_params(deep=False))

    @property
    def params_(self) -> dict[str, Any]:
        """The values of the final fit. An infinite weight fuses everything, or leaves no correlation.

        `sparsity` stays "auto" if a test chose the links.
        """
        summary, search = self._fitted.model.summary, self._fitted.search
        weights = {name: getattr(summary.penalties, name) for name in WEIGHTS if name in search.columns}
        weights = {name: "auto" if value is None else value for name, value in weights.items()}
        return {"n_factors": summary.n_factors, **weights, "precision_prior": summary.precision_prior}

    @property
    def search_(self) -> pd.DataFrame:
        """Every candidate in the order tried, with its held-out score (lower is better) and RMSE."""
        return self._fitted.search.copy()

    @property
    def features_(self) -> pd.DataFrame:
        """A row per feature column: its kind, and how many features and words were made of it."""
        return describe_columns(self._fitted.codebook)

    @property
    def summary_(self) -> Summary:
        return Summary.of(self._fitted)

    @property
    def _fitted(self) -> Fitted:
        """A call takes its model and its ids from one reading of this, as an update may replace it."""
        if "fitted_" not in vars(self):
            raise NotFittedError("this FusedRecommender is not fitted yet: call fit first")
        return self.fitted_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        tags.input_tags.string = tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def load(path: str | os.PathLike[str]) -> FusedRecommender:
    """Opens a model that Python or C++ saved. A cut, altered or newer file raises `ModelFileError`."""
    fitted, params = model_file.load(path)
    estimator = FusedRecommender()
    estimator.set_params(**{name: params[name] for name in params.keys() & estimator.get_params().keys()})
    estimator.fitted_ = fitted
    return estimator
