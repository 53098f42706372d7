"""The thesis's seven methods, fitted on the train rows and tuned on the tune rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuserec.baselines import RLFM, RSVD, Baseline, LinearModel, SoftImpute
from fuserec.estimator import FusedRecommender
from fuserec.reproduce.running import Row

FUSED: dict[str, dict[str, Any]] = {
    "s-L1": {"precision": "identity"},
    "g-L1": {},
    "g-TLP": {"penalty": "tlp"},
}

# The objective as published, on the numbers as given.
PUBLISHED: dict[str, Any] = {"standardize": False, "precision_prior": 0}


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    tune: pd.DataFrame
    test: pd.DataFrame
    users: pd.DataFrame | None
    items: pd.DataFrame | None
    score: Callable[[np.ndarray], Row]  # of predictions for the test rows

    def fit(self, model: Any) -> Any:
        return model.fit(self.train, user_features=self.users, item_features=self.items, validation=self.tune)

    def baseline_rows(self, models: dict[str, Baseline]) -> Iterator[Row]:
        for name, model in models.items():
            yield {"method": name, **self.score(self.fit(model).predict(self.test))}

    def fused_row(self, name: str, model: FusedRecommender, conditional: bool = False) -> Row:
        summary = model.summary_
        scores = self.score(model.predict(self.test, conditional=conditional))
        return {
            "method": name,
            **scores,
            "converged": summary.converged,
            "collapsed": summary.variance_bound_reached,
        }

    def best_of(self, candidates: Sequence[dict[str, Any]]) -> FusedRecommender:
        """The best on the tune rows. Unlike the estimator's lists, candidates can tie weights together."""

        def tuning_score(params: dict[str, Any]) -> float:
            return float(self.fit(fused(**params, tol=3e-3, max_iter=30)).search_["score"].min())

        return self.fit(fused(**min(candidates, key=tuning_score)))

    def self_tuned_rows(self, suffix: str = "", **params: Any) -> Iterator[Row]:
        """The three fused methods with the estimator's own scaling, prior and search."""
        for name, own in FUSED.items():
            model = self.fit(fused(**own, **params))
            yield self.fused_row(name + suffix, model)
            if name != "s-L1":
                yield self.fused_row(f"{name}{suffix}, conditional", model, conditional=True)


def fused(**params: Any) -> FusedRecommender:
    return FusedRecommender(0, criterion="likelihood", n_jobs=1, **params)


def baselines(rlfm_factors: int, clip: bool) -> dict[str, Baseline]:
    return {
        "LM": LinearModel(clip=clip),
        "SOFT": SoftImpute(clip=clip),
        "RSVD": RSVD(clip=clip),
        "RLFM": RLFM(rlfm_factors, clip=clip),
    }
