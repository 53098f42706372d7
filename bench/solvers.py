"""How much sooner the default solver comes within 0.1% of the published algorithm's final objective.

    FUSEREC_DATA=... python bench/solvers.py [--seconds 600] [--sets simulation ml-100k]

Both solve the published objective (precision_prior=0) at fixed penalties, where no variance collapses. Fits
are deterministic, so a solver's history tells how many outer steps it needs, and a fit of that many is timed.
A time is the wall time of the whole fit in the core, starting point included, without reading the tables.

ml-100k is taken in growing parts, the first users' train rows, until admm no longer finishes in the budget.
"""

import argparse
import signal
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sets
from fuserec import FusedRecommender
from fuserec.datasets import make_simulation
from fuserec.fitting.summary import Summary
from sklearn.exceptions import ConvergenceWarning

GAP = 1e-3
MOST_STEPS = 2000
TARGETS = {"s-L1": 50, "g-L1": 100}
SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
FEWEST_RATERS = 10  # In a part of ml-100k. An item with fewer is fitted exactly, and its variance collapses.


@dataclass(frozen=True)
class Case:
    name: str
    ratings: pd.DataFrame
    users: pd.DataFrame | None
    items: pd.DataFrame | None
    params: dict[str, Any]

    def fit(self, solver: Any, max_iter: int = MOST_STEPS) -> Summary:
        model = FusedRecommender(0, solver=solver, precision_prior=0, max_iter=max_iter, **self.params)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return model.fit(self.ratings, user_features=self.users, item_features=self.items).summary_

    def seconds_to(self, goal: float, solver: str, history: list[float]) -> float:
        """The least of up to five runs, or infinity if the solver never gets there."""
        reached = np.flatnonzero(np.array(history) <= goal)
        times: list[float] = []
        while len(reached) and len(times) < 5 and sum(times) < 2:
            times.append(sum(self.fit(solver, int(reached[0]) + 1).seconds.values()))
        return min(times, default=np.inf)


def penalties(method: str, fusion: float, precision_fusion: float, sparsity: float) -> dict[str, Any]:
    mean = {"user_fusion": fusion, "item_fusion": fusion}
    if method == "s-L1":
        return {**mean, "precision": "identity"}
    return {**mean, "precision_fusion": precision_fusion, "sparsity": sparsity}


def simulation(method: str) -> Iterator[Case]:
    """Standardised, and then the numbers as given, at penalties from the thesis's grids."""
    data = make_simulation()
    tables = data.ratings.query("split == 'train'"), data.users, data.items
    yield Case("simulation", *tables, penalties(method, 0.005 if method == "s-L1" else 5, 0.1, 0.02))
    as_given = penalties(method, 0.05 if method == "s-L1" else 5, 5, 1) | {"standardize": False}
    yield Case("simulation, not standardised", *tables, as_given)


def movielens(method: str) -> Iterator[Case]:
    data = sets.load("ml-100k")
    for share in SHARES:
        part = data.train[data.train["user"] <= share * data.train["user"].max()]
        if share < 1:
            part = part[part.groupby("item")["item"].transform("size") >= FEWEST_RATERS]
        fusion = 0.008 if method == "s-L1" else 0.05
        params = penalties(method, fusion / share, 0.02 / share, 0.025 / share**0.5)
        yield Case(f"ml-100k, {share:.0%} of users", part, data.users, data.items, params | {"tol": 1e-3})


def finished_within(case: Case, seconds: float) -> Summary | None:
    def out_of_time(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, out_of_time)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return case.fit("admm")
    except TimeoutError:
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def compare(case: Case, method: str, admm: Summary) -> str:
    fast, goal = case.fit("auto"), admm.objective + GAP * abs(admm.objective)
    slow, quick = case.seconds_to(goal, "admm", admm.history), case.seconds_to(goal, "auto", fast.history)
    collapsed = ", A VARIANCE COLLAPSED" if fast.variance_bound_reached or admm.variance_bound_reached else ""
    return (
        f"{method}  {case.name}, {len(case.ratings)} ratings{collapsed}\n"
        f"  admm     objective {admm.objective:.3f} ({admm.status}), within 0.1% after {slow:.4g} s\n"
        f"  default  objective {fast.objective:.3f} ({fast.status}), within 0.1% after {quick:.4g} s\n"
        f"  ratio    {slow / quick:.1f} (target {TARGETS[method]})"
    )


def main() -> None:
    cases = {"simulation": simulation, "ml-100k": movielens}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=600, help="budget of one admm fit (default: 600)")
    parser.add_argument("--sets", nargs="+", choices=cases, default=list(cases))
    parser.add_argument("--methods", nargs="+", choices=TARGETS, default=list(TARGETS))
    args = parser.parse_args()
    for name in args.sets:
        for method in args.methods:
            for case in cases[name](method):
                if (admm := finished_within(case, args.seconds)) is None:
                    print(f"{method}  {case.name}: admm did not finish in {args.seconds:g} s", flush=True)
                    break
                print(compare(case, method, admm), flush=True)


if __name__ == "__main__":
    main()
