"""What the baselines share: tables in, tuning on held-out ratings, predictions out."""

from collections.abc import Iterable, Sequence
from copy import copy
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from fuserec.baselines.sample import Bilinear, Sample, Vector
from fuserec.codebook import Codebook, CodedRatings
from fuserec.fitting.pipeline import FEWEST_HELD_OUT, HELD_OUT_SHARE, code_validation
from fuserec.metrics import rmse
from fuserec.model_selection.per_user import split_cells
from fuserec.tables import Columns, RatingTable, prepare_pairs, prepare_ratings

Params = dict[str, Any]
Choice = float | Sequence[float] | Literal["auto"]

PATIENCE = 2  # A path ends after this many steps in a row that do not improve on it.


class Baseline(RegressorMixin, BaseEstimator):
    """A method gives paths of candidate settings, and a way to fit one.

    Parameters that all baselines take
    ----------------------------------
    columns : the names of the user, item and rating columns. None finds the usual ones.
    clip : keep predictions within the range of the ratings that `fit` saw.
    random_state : seed of the hold-out, and of a random start.
    """

    def __init__(
        self, *, columns: Columns | None = None, clip: bool = True, random_state: int | None = 0
    ) -> None:
        self.columns = columns
        self.clip = clip
        self.random_state = random_state

    def _paths(self, sample: Sample) -> list[list[Params]]:
        """Each path goes from its strongest penalty down."""
        return [[{}]]

    def _solve(self, sample: Sample, params: Params, warm: Bilinear | None) -> Bilinear:
        raise NotImplementedError

    def fit(
        self,
        ratings: Any,
        y: Any = None,
        *,
        user_features: Any = None,
        item_features: Any = None,
        validation: Any = None,
    ) -> Self:
        """Tunes by RMSE on `validation`, or else on a hold-out of its own, and fits on all of `ratings`."""
        draft = copy(self)  # So that a fit that fails leaves this one as it was.
        draft._fit(prepare_ratings(ratings, y, self.columns), user_features, item_features, validation)
        self.__dict__.update(vars(draft))
        return self

    def _fit(self, table: RatingTable, user_features: Any, item_features: Any, validation: Any) -> None:
        codebook, *features = Codebook.fit(table, user_features, item_features)
        rows = codebook.code_ratings(table)
        self._codebook, self._unit = codebook, float(rows.rating.std()) or 1.0
        self._range = (rows.rating.min(), rows.rating.max()) if self.clip else (-np.inf, np.inf)
        sample = Sample(rows, features[0], features[1], self._unit)
        paths = self._paths(sample)

        if validation is not None:
            params, model, search = self._tune(sample, paths, code_validation(validation, codebook))
        else:
            shares = (1 - HELD_OUT_SHARE, HELD_OUT_SHARE)
            held = split_cells(rows.user, shares, np.random.default_rng(self.random_state)) == 1
            params, warm, search = paths[0][len(paths[0]) // 2], None, []
            if sum(map(len, paths)) > 1 and held.sum() >= FEWEST_HELD_OUT:
                part = Sample(rows.where(~held), features[0], features[1], self._unit)
                params, warm, search = self._tune(part, paths, rows.where(held))
            model = self._solve(sample, params, warm)
        self._model = model
        self._std = min((row["rmse"] for row in search), default=self._error(model, rows)) or self._unit
        self.params_, self.search_ = params, pd.DataFrame(search, columns=[*params, "rmse"])

    def predict(self, pairs: Any, *, return_std: bool = False) -> Any:
        """The predicted rating of each pair. The std is one number for all: the RMSE that tuning saw."""
        check_is_fitted(self)
        codebook = self._codebook
        table = prepare_pairs(pairs, codebook.columns)
        user = codebook.users.ids.lookup(table.user, "user id")
        mean = self._in_units(self._model(user, codebook.items.ids.lookup(table.item, "item id")))
        return (mean, np.full(len(mean), self._std)) if return_std else mean

    def _tune(
        self, sample: Sample, paths: list[list[Params]], held: CodedRatings
    ) -> tuple[Params, Bilinear, list[Params]]:
        search: list[Params] = []
        for path in paths:
            model, errors = None, list[float]()
            for params in path:
                model = self._solve(sample, params, model)
                errors.append(self._error(model, held))
                if all(errors[-1] < row["rmse"] for row in search):
                    best = params, model
                search.append({**params, "rmse": errors[-1]})
                if errors[-1] > min(errors) and np.argmin(errors[::-1]) >= PATIENCE:
                    break
        return *best, search

    def _error(self, model: Bilinear, rows: CodedRatings) -> float:
        return rmse(rows.rating, self._in_units(model(rows.user, rows.item)))

    def _in_units(self, prediction: Vector) -> Vector:
        return np.clip(self._unit * prediction, *self._range)


def candidates(name: str, given: Any, auto: Iterable[float]) -> list[float]:
    """The values of a parameter to try, largest first."""
    if isinstance(given, str) and given == "auto":
        return sorted(map(float, auto), reverse=True)
    values = list(given) if pd.api.types.is_list_like(given) else [given]
    if not values or not all(isinstance(value, Real) and 0 < float(value) < np.inf for value in values):
        raise ValueError(f"{name} must be a positive number, a list of them or 'auto', not {given!r}")
    return sorted(map(float, values), reverse=True)


def ranks(given: Any, auto: Iterable[int]) -> list[int]:
    values = candidates("n_factors", given, auto)
    if not all(value.is_integer() for value in values):
        raise ValueError(f"n_factors must be whole, not {given!r}")
    return sorted(map(int, values))
