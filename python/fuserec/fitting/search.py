"""The search for penalty weights: walks along warm-started paths, from defaults that the data suggests.

Lists are tried in full, with the other weights at their defaults. Then each "auto" weight is multiplied by a
constant factor, in whichever direction helps, until it stops helping or passes the largest useful value.
"""

from dataclasses import replace
from itertools import product
from math import inf, isfinite

import numpy as np

from fuserec.fitting.trials import Trial, Trials, Weights

MEAN_FUSION = ("user_fusion", "item_fusion")
FUSION_STEP = 2.0
SPARSITY_STEP = 1.4
PRECISION_FUSION_STEP = 3.0
MOST_STEPS = 12
LEAST_GAIN = 1e-4  # A smaller relative gain is not worth another step.
CLEAR_GAIN = 1.5  # In standard errors.
PAIRS_PER_RATING = 4  # Past this many correlated pairs, each step down in sparsity doubles the time of a fit.

# TLP does not shrink differences beyond tau, so it wants weights far above the best L1 weight.
TLP_WEIGHT_STEP = 4.0
TLP_STEPS = 6
TIE = 3e-3  # Scores this close, relative to each other, count as equal.


class Search:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._given = trials.settings.given
        self._auto = trials.settings.auto if trials.settings.tunes else ()
        self._fusion = tuple(name for name in MEAN_FUSION if name in self._auto)
        self.thorough = trials.thorough

    def run(self) -> Trial:
        if "tau" not in self._trials.names:
            return self._tune(self._given)
        # TLP starts from the best L1 fit. Mean weights that were given are meant for TLP, not for that fit.
        listed = {name: values for name, values in self._given.items() if name not in (*MEAN_FUSION, "tau")}
        return self._tune_tlp(self._tune({**listed, "tau": [inf]}))

    def _tune(self, listed: dict[str, list[float]]) -> Trial:
        # The mean's weights are found first on diagonal matrices, where fits are cheap.
        diagonal_first = "sparsity" in self._auto
        best = previous = None
        for weights in _grid(listed):
            previous = self._trials.run({**weights, "sparsity": inf} if diagonal_first else weights, previous)
            best = _better(best, previous)
        assert best is not None
        if self.thorough and len(self._fusion) > 1:
            best = self._walk(best, self._fusion, FUSION_STEP)
        for name in self._fusion:
            best = self._walk(best, (name,), FUSION_STEP)
        diagonal = best
        if diagonal_first:
            best = self._trials.run(
                {name: best.weights[name] for name in best.weights if name != "sparsity"}, best
            )
        if self.thorough or not diagonal_first:  # With many links this costs much and gains little.
            best = self._walk(best, self._fusion, FUSION_STEP**0.5)
        if diagonal_first:
            best = _better(self._walk(best, ("sparsity",), SPARSITY_STEP), diagonal)
        if self.thorough and "precision_fusion" in self._auto:
            best = self._walk(best, ("precision_fusion",), PRECISION_FUSION_STEP)
        return best

    def _if_clear(self, path: list[Trial]) -> Trial:
        """The best of the path, unless its gain in RMSE could be luck: a small hold-out favours overfits."""
        best = _best_of(path)
        if best is path[0] or self._trials.settings.criterion != "rmse":
            return best
        rating = self._trials.held_out.rating
        before, after = ((self._trials.predictions(t).prediction - rating) ** 2 for t in (path[0], best))
        gain = before - after
        return best if gain.mean() > CLEAR_GAIN * gain.std() / np.sqrt(len(gain)) else path[0]

    def _walk(self, start: Trial, names: tuple[str, ...], step: float) -> Trial:
        """Goes one way or else the other, and then tries the bottom of a parabola through three points."""
        if names != ("sparsity",) and not self.thorough:
            step = 1 / step  # Stronger fusion is quicker to fit, so on large data it comes first.
        line = self._follow(start, names, 1 / step)[::-1]
        if _best_of(line[::-1]) is start:
            line += self._follow(start, names, step)[1:]
        k = min(range(len(line)), key=lambda place: line[place].score)
        if not 0 < k < len(line) - 1:
            return line[k]
        below, best, above = line[k - 1 : k + 2]
        offset = 0.5 * (below.score - above.score) / (below.score - 2 * best.score + above.score)
        if abs(offset) < 0.15:
            return best
        return _better(best, self._trials.run(_scaled(best, names, step**offset), best))

    def _follow(self, start: Trial, names: tuple[str, ...], step: float) -> list[Trial]:
        """Multiplies the named weights by `step` for as long as that helps. Returns the path from `start`."""
        ceiling = start.model.summary.ceiling
        names = tuple(name for name in names if isfinite(getattr(ceiling, name)))
        patience = 2 if self.thorough else 1
        path = [start]
        while names and len(path) <= min(MOST_STEPS, path.index(_best_of(path)) + patience):
            last = path[-1]
            if step > 1 and all(last.weights[name] >= getattr(ceiling, name) for name in names):
                break
            if step < 1 and names == ("sparsity",) and _is_dense(last):
                break
            path.append(self._trials.run(_scaled(last, names, step), last))
        return path

    def _tune_tlp(self, l1: Trial) -> Trial:
        listed = {name: self._given.get(name, [l1.weights[name]]) for name in MEAN_FUSION}
        if "tau" in self._given:
            listed["tau"] = self._given["tau"]
        others = {name: value for name, value in l1.weights.items() if name != "tau"}
        return _lowest([self._best_tlp_from(l1, others | weights) for weights in _grid(listed)])

    def _best_tlp_from(self, l1: Trial, weights: Weights) -> Trial:
        def with_tau(factor: float) -> Trial:
            return self._trials.run(weights | {"tau": factor * tau}, l1)

        tau = (l1.model.summary.ceiling.tau or 1) / 32  # the default
        if "tau" not in self._auto:
            return _simplest_of_the_best(self._tighten(self._trials.run(weights, l1), l1))
        # Where there are no groups, the best tau is so large that TLP is nearly L1, and needs no route.
        nearly_l1 = [replace(trial, route=(trial.weights,)) for trial in map(with_tau, (128, 32, 8))]
        if not (self.thorough or _as_good(nearly_l1[-1], nearly_l1[0])):
            return self._if_clear(nearly_l1)
        grouped = self._tighten(with_tau(1), l1)
        for factor in (0.5, 0.25) if self.thorough or _as_good(_lowest(grouped), l1) else ():
            grouped = self._tighten(with_tau(factor), l1) + grouped
        return _lowest([self._if_clear(nearly_l1), _simplest_of_the_best(grouped)])

    def _tighten(self, first: Trial, l1: Trial) -> list[Trial]:
        """Raises the weights until groups have formed, and then tau, to join the pieces of a group.

        A tiny tau at the end frees the groups from each other.
        """
        path = [first]
        while self._fusion and len(path) <= TLP_STEPS:
            last = path[-1]
            path.append(self._trials.run(_scaled(last, self._fusion, TLP_WEIGHT_STEP), last))
            settled = np.isclose(path[-1].score, last.score, rtol=LEAST_GAIN)
            if settled or not (path[-1].score < last.score or _as_good(path[-1], l1)):
                break
        if "tau" not in self._auto or len(path) <= 2:
            return path
        tau, grouped = first.weights["tau"], path[-1]
        joined = self._trials.run(grouped.weights | {"tau": 2 * tau}, grouped)
        return path + [self._trials.run(t.weights | {"tau": tau * 1e-5}, t) for t in (grouped, joined)]


def _grid(listed: dict[str, list[float]]) -> list[Weights]:
    """Every combination, from the strongest weights down, as warm starts like best."""
    values = (sorted(set(values), reverse=True) for values in listed.values())
    return [dict(zip(listed, combination, strict=True)) for combination in product(*values)]


def _scaled(trial: Trial, names: tuple[str, ...], factor: float) -> Weights:
    """Nothing changes above the ceiling, so a step down starts there."""
    ceiling = trial.model.summary.ceiling
    return trial.weights | {
        name: factor * min(trial.weights[name], getattr(ceiling, name) if factor < 1 else inf)
        for name in names
    }


def _best_of(path: list[Trial]) -> Trial:
    """The last trial that gained noticeably on the best one before it."""
    best = path[0]
    for trial in path[1:]:
        best = trial if trial.score < best.score - LEAST_GAIN * abs(best.score) else best
    return best


def _lowest(trials: list[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.score)


def _as_good(trial: Trial, other: Trial) -> bool:
    return trial.score <= other.score + TIE * abs(other.score)


def _simplest_of_the_best(trials: list[Trial]) -> Trial:
    """Once the groups are whole, scores tie, and the fewest distinct coefficients win; of those, the last."""

    def n_values(trial: Trial) -> int:
        return len(np.unique(trial.model.user_coefficients())) + len(
            np.unique(trial.model.item_coefficients())
        )

    return min((trial for trial in reversed(trials) if _as_good(trial, _lowest(trials))), key=n_values)


def _is_dense(trial: Trial) -> bool:
    n_ratings = int(trial.model.item_rating_counts().sum())
    return trial.model.summary.n_linked_pairs > max(PAIRS_PER_RATING * n_ratings, 50_000)


def _better(best: Trial | None, other: Trial) -> Trial:
    return other if best is None or other.score < best.score else best
