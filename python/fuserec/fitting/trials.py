"""Fits candidate weights on one part of the ratings, and scores them on another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fuserec import _core
from fuserec.codebook import CodedRatings
from fuserec.fitting.settings import WEIGHTS, Settings

Weights = dict[str, float]
OnProgress = Callable[[str, int], None]

SEARCH_TOL = 3e-3  # Held-out scores have settled long before the objective has.
ROUGH_TOL = 1e-2  # For L1 on large data, where a fit is costly and its score changes smoothly.
SEARCH_MAX_ITER = 30
FEW_RATINGS = 5000  # Held out. Below this, scores are noisy and fits are cheap, so a search looks further.


@dataclass(frozen=True, eq=False)
class Trial:
    weights: Weights  # all that the model uses; tau is infinite for L1
    score: float  # lower is better
    model: _core.Model
    # TLP ends where its start leads it, so a fit on other data has to take the same way from the same L1 fit.
    route: tuple[Weights, ...]


@dataclass(frozen=True)
class HeldOut:
    """The chosen candidate's predictions of ratings that it had not seen."""

    user: np.ndarray  # positions in the codebook
    item: np.ndarray
    rating: np.ndarray
    prediction: np.ndarray
    std: np.ndarray


def fit_weights(
    data: _core.Data,
    options: _core.Options,
    weights: Weights,
    warm: _core.Model | None,
    threads: int,
    on_progress: OnProgress | None,
) -> _core.Model:
    """One fit of the core."""
    return _core.fit(data, with_weights(options, weights), warm, threads, on_progress)


def with_weights(options: _core.Options, weights: Weights) -> _core.Options:
    """A weight that is not named gets its default from the data."""
    options = options.copy()
    for name in WEIGHTS:
        setattr(options.penalties, name, weights.get(name))
    return options


def loosened(options: _core.Options) -> _core.Options:
    """Options for a fit that only has to be good enough to score, or to start from."""
    loose = options.copy()
    loose.tol = max(options.tol or 0, SEARCH_TOL)
    if options.n_factors == 0:  # Otherwise the limit would also cut the factor stage short.
        loose.max_iter = min(options.max_iter, SEARCH_MAX_ITER)
    return loose


class Trials:
    """Keeps every candidate's score. `data` holds `share` of the ratings that the final fit will have."""

    def __init__(
        self,
        data: _core.Data,
        held_out: CodedRatings,
        settings: Settings,
        share: float,
        on_progress: OnProgress,
    ) -> None:
        self.settings = settings
        self.held_out = held_out
        self._data = data
        self._rows = held_out.rows()
        self.thorough = len(held_out) < FEW_RATINGS
        self._options = loosened(settings.options)
        self._options.draft = share < 1
        self._share = share
        self._on_progress = on_progress
        self._scores: list[dict[str, float]] = []

    def __len__(self) -> int:
        return len(self._scores)

    def run(self, weights: Weights, start: Trial | None) -> Trial:
        threads = self.settings.threads
        warm = None if start is None else start.model
        # Weights are those of the final fit. Here a pair has share^2 of its raters, so share of its noise.
        scaled = {name: value * (self._share if name == "sparsity" else 1) for name, value in weights.items()}
        options = self._options.copy()
        if not self.thorough and self.settings.tunes and weights.get("tau", np.inf) == np.inf:
            options.tol = max(options.tol or 0, ROUGH_TOL)
        model = fit_weights(self._data, options, scaled, warm, threads, self._on_progress)
        found = {name: getattr(model.summary.penalties, name) for name in self.names}
        used = {
            n: weights.get(n, value / (self._share if n == "sparsity" else 1))
            for n, value in found.items()
            if value is not None
        }
        rmse = float(
            np.sqrt(np.mean((model.predict(self._rows, threads=threads)[0] - self.held_out.rating) ** 2))
        )
        by_rmse = self.settings.criterion == "rmse"
        score = rmse if by_rmse else -model.log_likelihood(self._rows, threads) / len(self.held_out)
        self._scores.append({**used, "score": score, "rmse": rmse})
        self._on_progress("scored", len(self))
        follows = start is not None and np.isfinite(used.get("tau", np.inf))
        return Trial(used, score, model, (*start.route, used) if start is not None and follows else (used,))

    @property
    def names(self) -> list[str]:
        return [name for name in WEIGHTS if name in self.settings.given or name in self.settings.auto]

    def predictions(self, trial: Trial) -> HeldOut:
        mean, std = trial.model.predict(self._rows, with_std=True, threads=self.settings.threads)
        return HeldOut(self.held_out.user, self.held_out.item, self.held_out.rating, mean, std)

    def table(self, chosen: Trial) -> pd.DataFrame:
        table = pd.DataFrame(self._scores)
        same = (table[list(chosen.weights)] == pd.Series(chosen.weights)).all(axis=1) & (
            table["score"] == chosen.score
        )
        return table.assign(chosen=table.index == same.idxmax())
