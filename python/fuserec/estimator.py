"""The estimator. Its methods are the user's verbs, and the work is done elsewhere."""

import os
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal, Self, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from fuserec import _core
from fuserec.codebook import CodedRatings
from fuserec.fitting.feature_report import describe_columns
from fuserec.fitting.pipeline import Fitted, fit_tables
from fuserec.fitting.settings import WEIGHTS, thread_count
from fuserec.fitting.summary import Summary
from fuserec.fitting.updating import lock_of, update_tables
from fuserec.insight import coefficients, effects, explaining, precision, profiles, segments
from fuserec.insight.view import View
from fuserec.lists import recommending, similar
from fuserec.persistence import model_file
from fuserec.tables import prepare_pairs, rated_pairs

Auto = Literal["auto"]
Role = Literal["user", "item"]
Weight = float | Sequence[float] | Auto
Vector = NDArray[np.float64]


class FusedRecommender(RegressorMixin, BaseEstimator):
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

    @overload
    def predict(self, pairs: Any, *, return_std: Literal[False] = False, **more: Any) -> Vector: ...
    @overload
    def predict(self, pairs: Any, *, return_std: Literal[True], **more: Any) -> tuple[Vector, Vector]: ...
    def predict(  # type: ignore[misc]
        self,
        pairs: Any,
        *,
        return_std: bool = False,
        conditional: bool = True,
        history: Any = None,
        user_features: Any = None,
        item_features: Any = None,
    ) -> Vector | tuple[Vector, Vector]:
        """The predicted rating of each pair and, if asked, its standard deviation.

        `conditional=False` leaves out what the user's other ratings add through correlation and time.
        `history` holds ratings that `fit` did not see, and the features are those of new ids. The model is
        not changed.
        """
        model, query = self._query(pairs, history, user_features, item_features)
        mean, std = model.predict(
            *query,
            with_std=bool(return_std),
            conditional=bool(conditional),
            threads=thread_count(self.n_jobs),
        )
        return (mean, std) if return_std else mean

    def predict_distribution(
        self,
        pairs: Any,
        *,
        conditional: bool = True,
        history: Any = None,
        user_features: Any = None,
        item_features: Any = None,
    ) -> pd.DataFrame:
        """The chance of each rating on a discrete scale: a row per pair, and a column per level, rising.

        Each row adds up to 1, and its mean is `predict`'s. The arguments are those of `predict`.
        """
        model, query = self._query(pairs, history, user_features, item_features)
        levels, chances = model.predict_distribution(
            *query, conditional=bool(conditional), threads=thread_count(self.n_jobs)
        )
        return pd.DataFrame(chances, columns=pd.Index(levels, name="rating"), copy=False)

    def predict_interval(
        self,
        pairs: Any,
        level: float = 0.9,
        *,
        conditional: bool = True,
        history: Any = None,
        user_features: Any = None,
        item_features: Any = None,
    ) -> tuple[Vector, Vector]:
        """Arrays `low, high`, within the scale, that hold each pair's rating with the chance `level`."""
        if not isinstance(level, Real):
            raise ValueError(f"level must be a number between 0 and 1, not {level!r}")
        model, query = self._query(pairs, history, user_features, item_features)
        return model.predict_interval(
            *query, level=level, conditional=bool(conditional), threads=thread_count(self.n_jobs)
        )

    def _query(self, pairs: Any, *additions: Any) -> tuple[_core.Model, tuple[_core.Rows, _core.Additions]]:
        fitted = self._fitted
        codebook, added = fitted.codebook.extended(*additions)
        return fitted.model, (codebook.code_pairs(prepare_pairs(pairs, codebook.columns)), added)

    def recommend(
        self,
        users: Any = None,
        n: int = 10,
        *,
        rank_by: Literal["blend", "rating"] = "blend",
        exclude_seen: bool = True,
        exclude: Any = None,
        candidates: Any = None,
        reasons: bool = False,
        diversity: float = 0,
        history: Any = None,
        events: Any = None,
        user_features: Any = None,
        item_features: Any = None,
        context: Any = None,
        at: Any = None,
    ) -> pd.DataFrame:
        """The best `n` items per user: columns `user, rank, item, score, prediction, std`, and the label.

        `users` is one id, several, or None for all who have ratings or events. "blend" weighs how likely the
        user is to choose the item and to like it; "rating" takes the predicted rating alone. A model without
        ratings gives no `prediction` or `std`. `exclude` and `candidates` are each items for all users, or
        pairs of user and item. `reasons` adds `because`, the user's own item that does the most for the
        score. `diversity`, from 0 to 1, holds back items that are like those above them. `events` are those
        that `fit` did not see. `context` maps context columns to values, and `at` is a time. The other
        arguments are those of `predict`.
        """
        columns = recommending.list_columns(
            self._fitted,
            users,
            n,
            rank_by=rank_by,
            exclude_seen=exclude_seen,
            exclude=exclude,
            candidates=candidates,
            reasons=reasons,
            diversity=diversity,
            history=history,
            events=events,
            user_features=user_features,
            item_features=item_features,
            context=context,
            at=at,
            threads=thread_count(self.n_jobs),
        )
        return pd.DataFrame(columns, copy=False)

    def similar_items(self, items: Any = None, n: int = 10, *, item_features: Any = None) -> pd.DataFrame:
        """The `n` items most like each of these: columns `item, rank, similar_item, score`, and its label.

        `items` is one id, several, or None for all. `item_features` describes new items.
        """
        return similar.similar_items(self._fitted, items, n, item_features, thread_count(self.n_jobs))

    def explain(
        self,
        user: Any,
        item: Any,
        *,
        context: Any = None,
        at: Any = None,
        history: Any = None,
        user_features: Any = None,
        item_features: Any = None,
    ) -> pd.DataFrame:
        """Columns `term, contribution`, largest first, which add up to the unclipped prediction."""
        occasion = recommending.code_occasion(self._fitted.codebook, context, at)
        return explaining.explain(self._fitted, user, item, (history, user_features, item_features), occasion)

    def known(self, pairs: Any) -> pd.DataFrame:
        """Columns `user_known` and `item_known`: whether `fit` saw ratings or events of each."""
        fitted = self._fitted
        model, codebook = fitted.model, fitted.codebook
        table = prepare_pairs(pairs, codebook.columns)
        user, item = codebook.users.ids.lookup(table.user), codebook.items.ids.lookup(table.item)
        return pd.DataFrame(
            {
                "user_known": (user >= 0)
                & ((model.user_rating_counts() + model.user_event_counts())[user] > 0),
                "item_known": (item >= 0)
                & ((model.item_rating_counts() + model.item_event_counts())[item] > 0),
            }
        )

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

    def feature_effects(self, side: Role = "user") -> pd.DataFrame:
        """Each user's total preference for each item feature, factors included, or the other way round."""
        return effects.feature_effects(View(self._fitted, side), thread_count(self.n_jobs))

    def context_effects(self, level: float = 0.9) -> pd.DataFrame:
        """What each context level adds to a rating, against its column's average, with an interval."""
        return effects.context_effects(self._fitted, level, thread_count(self.n_jobs))

    def precision_groups(self, n_groups: int) -> pd.Series:
        """A label per user, from clustering their precision matrices."""
        return precision.precision_groups(self._fitted, n_groups, thread_count(self.n_jobs))

    def user_precision(self, user: Any) -> pd.DataFrame:
        """Omega_i, the precision matrix of the user's errors, labelled by the items that they rated."""
        return precision.user_precision(self._fitted, user)

    def item_graph(self, n: int | None = None, fdr: float | None = 0.05) -> pd.DataFrame:
        """Pairs of items whose ratings correlate, by falling |partial correlation| x sqrt(users).

        Only links with a q-value of at most `fdr` are kept, so about that share of them or less are chance.
        None keeps all.
        """
        return precision.item_graph(self._fitted, n, fdr, thread_count(self.n_jobs))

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
