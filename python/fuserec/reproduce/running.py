"""Runs replicates, and sums them up."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from fuserec.parallel.tasks import run_in_parallel

Row = dict[str, Any]


@dataclass(frozen=True)
class Result:
    tables: dict[str, pd.DataFrame]
    replicates: pd.DataFrame | None = None  # the scores behind the tables
    figures: dict[str, Figure] = field(default_factory=dict)


def run_replicates(
    replicate: Callable[..., list[Row]], n: int, seed: int, n_jobs: int | None, verbose: bool, *shared: Any
) -> pd.DataFrame:
    """The rows of `replicate(own_seed, *shared)`, n times. The first replicates do not depend on n."""
    if n < 1:
        raise ValueError(f"there must be at least 1 replicate, not {n}")
    seeds = np.random.SeedSequence(checked(seed)).generate_state(n).tolist()
    results = run_in_parallel(_quietly, seeds, (replicate, *shared), n_jobs)
    progress = tqdm(results, total=n, unit=" replicates", disable=not verbose)
    return pd.DataFrame([{"replicate": k, **row} for k, rows in enumerate(progress) for row in rows])


def checked(seed: int) -> int:
    if seed < 0:
        raise ValueError(f"the seed must be at least 0, not {seed}")
    return seed


def _quietly(seed: int, replicate: Callable[..., list[Row]], *shared: Any) -> list[Row]:
    """On one thread, so that no sum depends on the machine's cores. The rows say which fits converged."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return replicate(seed, *shared)


def averages(scores: pd.DataFrame, by: list[str], metrics: Sequence[str]) -> pd.DataFrame:
    """Each metric's mean and standard error, and the shares of fits that converged and that collapsed."""
    groups = scores.groupby(by, sort=False)
    columns: dict[str, pd.Series] = {}
    for metric in metrics:
        columns |= {metric: groups[metric].mean(), f"{metric}_se": groups[metric].sem()}
    for flag in ("converged", "collapsed"):
        columns[flag] = groups[flag].mean().astype(float)
    return pd.DataFrame(columns).reset_index()


def gains(scores: pd.DataFrame, pairs: Sequence[tuple[str, str]], metric: str) -> pd.DataFrame:
    """By how many percent each first method's mean is below the second's, with a paired t-test."""
    wide = scores.pivot(index="replicate", columns="method", values=metric)
    rows = []
    for method, other in pairs:
        gain = 100 * (wide[other] - wide[method]) / wide[other].mean()
        p_value = 2 * stats.t.sf(abs(gain.mean()) / gain.sem(), len(gain) - 1) if gain.sem() > 0 else np.nan
        rows.append((metric, method, other, gain.mean(), gain.sem(), p_value))
    return pd.DataFrame(rows, columns=["metric", "method", "against", "gain_percent", "gain_se", "p_value"])
