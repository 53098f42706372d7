"""Checks an estimator's parameters, and turns them into the core's options. The core checks their ranges."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from fuserec import _core
from fuserec.tables.sides import Side

WEIGHTS = ("user_fusion", "item_fusion", "precision_fusion", "sparsity", "tau")
_CHOICES = {
    "precision": ("identity", "diagonal", "full"),
    "penalty": ("l1", "tlp"),
    "criterion": ("rmse", "likelihood"),
    "effort": ("normal", "quick"),
    "solver": ("auto", "admm"),
}


@dataclass(frozen=True)
class Settings:
    options: _core.Options  # without the weights
    given: dict[str, list[float]]  # the weights that matter to this model and are not "auto"
    auto: tuple[str, ...]  # those that are
    criterion: str
    threads: int

    @property
    def tunes(self) -> bool:
        """Whether "auto" weights are searched. After a factor stage that would gain next to nothing."""
        return bool(self.auto) and self.options.effort == _core.Effort.normal and self.options.n_factors == 0

    @property
    def searches(self) -> bool:
        return self.tunes or any(len(values) > 1 for values in self.given.values())


def read_settings(params: Mapping[str, Any]) -> Settings:
    known_precision = isinstance(params["precision"], pd.DataFrame)
    for name, choices in _CHOICES.items():
        is_choice = isinstance(params[name], str) and params[name] in choices
        if not is_choice and not (name == "precision" and known_precision):
            raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {params[name]!r}")
    if not isinstance(params["standardize"], bool | np.bool_):
        raise ValueError(f"standardize must be True or False, not {params['standardize']!r}")

    options = _core.Options()
    options.precision = getattr(_core.Precision, "known" if known_precision else params["precision"])
    options.penalty = getattr(_core.Penalty, params["penalty"])
    options.effort = getattr(_core.Effort, params["effort"])
    options.solver = getattr(_core.Solver, params["solver"])
    options.n_factors = None if _is_auto(params["n_factors"]) else _whole("n_factors", params["n_factors"])
    options.max_pairs = None if _is_auto(params["max_pairs"]) else _whole("max_pairs", params["max_pairs"])
    options.max_iter = _whole("max_iter", params["max_iter"])
    for name in ("precision_prior", "tol"):
        setattr(options, name, None if _is_auto(params[name]) else _number(name, params[name]))
    options.lowest_rating, options.highest_rating = _rating_range(params["rating_range"])
    options.seed = _seed(params["random_state"])

    values = {name: _weight_values(name, params[name]) for name in WEIGHTS}
    used = _weights_in_use(options)
    return Settings(
        options=options,
        given={name: values[name] for name in used if values[name]},
        auto=tuple(name for name in used if not values[name]),
        criterion=params["criterion"],
        threads=thread_count(params["n_jobs"]),
    )


def known_precision_matrix(table: pd.DataFrame, items: Side) -> np.ndarray:
    """A precision matrix labelled by item, in the order of the model's items."""
    places = []
    for labels in (table.index, table.columns):
        codes = items.ids.lookup(labels, "item id of the precision matrix")
        place = np.full(len(items.ids), -1)
        place[codes[codes >= 0]] = np.flatnonzero(codes >= 0)
        for missing in items.ids.take(np.flatnonzero(place < 0)[:1]):
            raise ValueError(f"the precision matrix needs a row and a column for the item {missing!r}")
        places.append(place)
    return table.to_numpy(dtype=float)[np.ix_(*places)]


def thread_count(n_jobs: Any) -> int:
    """The core's number of threads, in which 0 means all that the process may use."""
    if n_jobs is None or _whole("n_jobs", n_jobs) == -1:
        # joblib's workers already fill the cores. A process that has not imported it is none of them.
        joblib = sys.modules.get("joblib.parallel")
        return 1 if joblib and joblib.get_active_backend()[0].nesting_level else 0
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0: give a number of threads, or -1 for all cores")
    if n_jobs > 0:
        return int(n_jobs)
    from joblib import cpu_count

    return max(cpu_count() + 1 + int(n_jobs), 1)


def _weights_in_use(options: _core.Options) -> list[str]:
    full = options.precision == _core.Precision.full
    unused = {
        "precision_fusion": not full and options.precision != _core.Precision.diagonal,
        "sparsity": not full or options.effort == _core.Effort.quick,
        "tau": options.penalty != _core.Penalty.tlp,
    }
    return [name for name in WEIGHTS if not unused.get(name)]


def _weight_values(name: str, value: Any) -> list[float]:
    """The values to try; none for "auto"."""
    if _is_auto(value):
        return []
    values = [_number(name, one) for one in (value if pd.api.types.is_list_like(value) else [value])]
    if not values:
        raise ValueError(f"{name} is an empty list, so there is nothing to try")
    for one in values:
        if not (one > 0 or (one == 0 and name != "tau")):
            raise ValueError(f"{name} must be {'positive' if name == 'tau' else 'at least 0'}, not {one}")
    return values


def _rating_range(value: Any) -> tuple[float | None, float | None]:
    if _is_auto(value):
        return None, None
    if value is None:
        return -np.inf, np.inf
    if not pd.api.types.is_list_like(value) or len(value) != 2:
        raise ValueError(f"rating_range must be 'auto', None or (lowest, highest), not {value!r}")
    low, high = (_number("rating_range", end) for end in value)
    return low, high


def _seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        from sklearn.utils import check_random_state

        return int(check_random_state(random_state).randint(2**31))
    if not isinstance(random_state, Integral) or not 0 <= int(random_state) < 2**64:
        raise ValueError(f"random_state must be a whole number from 0, or a generator, not {random_state!r}")
    return int(random_state)


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise ValueError(f"{name} must be a number or 'auto', not {value!r}")
    return float(value)


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or abs(int(value)) >= 2**31:
        raise ValueError(f"{name} must be a whole number below 2**31, not {value!r}")
    return int(value)
