"""How a fit went."""

from dataclasses import dataclass, field
from typing import Self

from fuserec.fitting.pipeline import Fitted


@dataclass(frozen=True)
class Summary:
    """How the final fit went. `converged` and `status` cover every stage.

    `objective`, `optimality`, `n_iter` and `history` are those of the fused model if there is one. Otherwise
    they are the factor stage's, whose objective is minus the leave-one-out log-likelihood per rating.
    """

    objective: float
    converged: bool
    status: str  # "converged", "max_iter" or "stalled"
    optimality: float  # 0 at a stationary point; about the square root of the relative gain that is left
    n_iter: int
    history: list[float] = field(repr=False)  # the objective after each outer step
    has_fused_model: bool
    n_sweeps: int  # of the factor stage
    pooled_variance: float  # s^2 of the precision's prior
    variance_bound_reached: bool  # some variance has collapsed, which only precision_prior=0 allows
    n_correlated_items: int  # how many items may have links
    n_ratings: int
    n_skipped: int  # rows without a rating
    n_merged: int  # rows that a later rating replaced, or that were copies
    seconds: dict[str, float] = field(repr=False, compare=False)  # per phase; empty for a loaded model

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        core = fitted.model.summary
        return cls(
            objective=core.objective,
            converged=core.status.name == "converged",
            status=core.status.name,
            optimality=core.optimality,
            n_iter=core.n_iter,
            history=core.history,
            has_fused_model=core.has_fused_model,
            n_sweeps=core.n_sweeps,
            pooled_variance=core.pooled_variance,
            variance_bound_reached=core.variance_bound_reached,
            n_correlated_items=core.n_correlated_items,
            n_ratings=int(fitted.model.item_rating_counts().sum()),
            n_skipped=fitted.n_skipped,
            n_merged=fitted.n_merged,
            seconds=core.phases,
        )


def sizes_of(fitted: Fitted) -> dict[str, int]:
    """How much the model holds. Users and items that have only features count too."""
    return {
        "users": len(fitted.codebook.users.ids),
        "items": len(fitted.codebook.items.ids),
        "ratings": int(fitted.model.item_rating_counts().sum()),
        "events": int(fitted.model.item_event_counts().sum()),
    }
