"""The segments that are stable and large enough to describe, and the items that mark each."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuserec.estimator import FusedRecommender
from fuserec.evaluation.list_baselines import Choices
from fuserec.fitting.settings import thread_count
from fuserec.insight.choice_tastes import choice_tastes
from fuserec.insight.profiles import preferences, typical
from fuserec.insight.segments import tastes_of
from fuserec.insight.view import View
from fuserec.report.items import names_of
from fuserec.report.privacy import FEWEST_PEOPLE

LEAST_STABILITY = 0.1  # Segments of noise reach about this much, as each half shares rows with the whole.
N_MARKS = 3
LEAST_Z = 3.0


def segments(
    model: FusedRecommender, seen: Choices, n_groups: int | None, spell: Callable[[float], str]
) -> dict[str, Any]:
    """`spell` writes a mean rating. Without `n_groups`, their number is the most stable one."""
    params, core = model.get_params(deep=False), model.fitted_.model
    view = View(model.fitted_, "user") if core.inputs.has_ratings else None
    members = np.flatnonzero(core.user_event_counts()) if view is None else view.rated
    if len(members) < 2 * FEWEST_PEOPLE:
        return {"shown": [], "too_few": True}
    tastes = choice_tastes(seen.matrix[members]) if view is None else tastes_of(view, params)
    found = tastes.segments(min(n_groups or tastes.most_stable_number(FEWEST_PEOPLE), len(members)))
    sizes = np.bincount(found.labels)
    is_stable = found.is_beyond_chance & (found.stability >= LEAST_STABILITY)
    shown = np.flatnonzero(is_stable & (sizes >= FEWEST_PEOPLE) & (len(members) - sizes >= FEWEST_PEOPLE))
    if len(shown) == 0:
        return {"shown": [], "too_few": bool(is_stable.any())}

    texts: dict[str, list[str]] = {}
    if view is None:
        sums, counts, variance = seen.matrix[members], None, None
    else:
        texts = {"typical": typical(view.features(), found, FEWEST_PEOPLE)}
        texts |= preferences(view, found, thread_count(params["n_jobs"]))
        sums, counts, variance = _ratings_by_person(model, members, seen.shape)
    described = []
    for group in shown:
        marks = _marks(found.labels == group, sums, counts, variance)
        write = "{:.0%}".format if view is None else spell
        described.append(
            {
                "size": sizes[group],
                "share": sizes[group] / len(members),
                "stability": found.stability[group],
                "texts": {name: column[group] for name, column in texts.items() if column[group]},
                "marks": [
                    (
                        names_of(model, model.fitted_.codebook.items.ids.take(item))[0],
                        write(own),
                        write(others),
                        own > others,
                    )
                    for item, own, others in marks
                ],
            }
        )
    return {
        "shown": described,
        "n": len(sizes),
        "stability": found.overall_stability,
        "is_given": n_groups is not None,
    }


def _ratings_by_person(
    model: FusedRecommender, members: NDArray[np.intp], shape: tuple[int, int]
) -> tuple[csr_array, csr_array, float]:
    """Each member's mean rating of each item, a 1 where they have one, and the variance of all ratings."""
    user, item, rating = model.fitted_.model.ratings()[:3]
    means, counts = (
        csr_array((values, (user, item)), shape=shape) for values in (rating, np.ones(len(user)))
    )
    means.data /= counts.data
    counts.data[:] = 1
    return means[members], counts[members], float(rating.var())


def _marks(
    inside: NDArray[np.bool_], sums: csr_array, counts: csr_array | None, variance: float | None
) -> list[tuple[int, float, float]]:
    """The items on which a segment differs most surely from the other users, with both means.

    Without `counts`, a mean is the share who chose the item, and only items that the segment favours count.
    """
    sides = np.array([inside, ~inside], dtype=float)
    totals = sides @ sums
    people = (
        np.broadcast_to(sides.sum(axis=1, keepdims=True), totals.shape) if counts is None else sides @ counts
    )
    own, others = totals / np.maximum(people, 1)
    variances = own * (1 - own) + 1e-3 if variance is None else variance
    errors = np.sqrt(variances * (1 / np.maximum(people, 1)).sum(axis=0))
    is_common = totals[0] >= FEWEST_PEOPLE if counts is None else people.min(axis=0) >= FEWEST_PEOPLE
    marks = []
    for sign, n in ((1, 2 * N_MARKS - 1),) if counts is None else ((1, N_MARKS), (-1, N_MARKS)):
        margin = np.where(is_common, sign * (own - others) - LEAST_Z * errors, 0)
        marks += [
            (item, own[item], others[item])
            for item in np.argsort(-margin, kind="stable")[:n]
            if margin[item] > 0
        ]
    return marks
