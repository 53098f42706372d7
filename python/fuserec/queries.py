"""What can be asked of a fitted model. It does without scikit-learn, so that a command starts quickly."""

from numbers import Real
from typing import Any, Literal, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import _core
from fuserec.fitting.pipeline import Fitted
from fuserec.fitting.settings import thread_count
from fuserec.insight import effects, explaining, precision
from fuserec.insight.view import View
from fuserec.lists import recommending, similar
from fuserec.tables import prepare_pairs

Role = Literal["user", "item"]
Vector = NDArray[np.float64]


class Queries:
    """The methods of `FusedRecommender` that neither fit nor read its parameters."""

    def __init__(self, fitted: Fitted, n_jobs: int | None) -> None:
        self.fitted_, self.n_jobs = fitted, n_jobs

    @property
    def _fitted(self) -> Fitted:
        return self.fitted_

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

    def feature_effects(self, side: Role = "user") -> pd.DataFrame:
        """Each user's total preference for each item feature, factors included, or the other way round."""
        return effects.feature_effects(View(self._fitted, side), thread_count(self.n_jobs))

    def context_effects(self, level: float = 0.9) -> pd.DataFrame:
        """What each context level adds to a rating, against its column's average, with an interval."""
        return effects.context_effects(self._fitted, level, thread_count(self.n_jobs))

    def user_precision(self, user: Any) -> pd.DataFrame:
        """Omega_i, the precision matrix of the user's errors, labelled by the items that they rated."""
        return precision.user_precision(self._fitted, user)

    def item_graph(self, n: int | None = None, fdr: float | None = 0.05) -> pd.DataFrame:
        """Pairs of items whose ratings correlate, by falling |partial correlation| x sqrt(users).

        Only links with a q-value of at most `fdr` are kept, so about that share of them or less are chance.
        None keeps all.
        """
        return precision.item_graph(self._fitted, n, fdr, thread_count(self.n_jobs))
