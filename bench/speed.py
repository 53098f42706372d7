"""fuserec's wall time beside its peers', in one run, each allowed all cores. It prints Markdown tables.

    FUSEREC_DATA=folder python bench/speed.py [PART ...] [--sets ml-100k douban]

A short call counts with the least of its repeats, and one of ten seconds or more runs once.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any

import fuserec
import numpy as np
import pandas as pd
import sets
from fuserec import _core
from fuserec.metrics import rmse
from peers import PEERS, Run
from threadpoolctl import threadpool_limits

SETS = ["ml-100k", "douban", "ml-1m", "jester"]
Row = dict[str, Any]


def best_of(call: Callable[[], Any], seconds_of: Callable[[Any], float] | None = None) -> tuple[float, Any]:
    """The least time of up to five calls, and what that call returned."""
    runs: list[tuple[float, Any]] = []
    began = perf_counter()
    while len(runs) < 5 and perf_counter() - began < 10:
        start = perf_counter()
        result = call()
        runs.append((perf_counter() - start if seconds_of is None else seconds_of(result), result))
    return min(runs, key=lambda run: run[0])


def run_peer(name: str, data: sets.RatingSet) -> Run:
    # cmfrec's own threads fill the cores, and those of BLAS would compete with them.
    with threadpool_limits(1 if name == "cmfrec" else None, "blas"):
        return best_of(lambda: PEERS[name](data), lambda run: run.fit_seconds)[1]


def against(work: str, data: sets.RatingSet, peer: str, run: Run, **params: Any) -> Row:
    seconds, model = best_of(lambda: data.fit(**params))
    errors = (rmse(data.test["rating"], mean) for mean in (model.predict(data.test), run.predictions))
    return versus(work, data, peer, seconds, run.fit_seconds) | {"RMSE": "{:.4f} / {:.4f}".format(*errors)}


def versus(work: str, data: sets.RatingSet, peer: str, ours: float, theirs: float) -> Row:
    times = f"{ours:.3g} / {theirs:.3g}"
    return {
        "work": work,
        "set": data.name,
        "against": peer,
        "seconds": times,
        "ratio": f"{theirs / ours:.1f}",
        "RMSE": "",
    }


def fits(names: list[str]) -> Iterator[Row]:
    for data in map(sets.load, names):
        myfm = run_peer("myFM", data)
        yield against("default fit", data, "myFM", myfm)
        model = data.fit()
        seconds, _ = best_of(lambda: model.predict(data.test, return_std=True))  # noqa: B023
        yield versus("predict with std", data, "myFM", seconds, myfm.predict_seconds)
        if data.name == "ml-100k":
            yield against("self-tuned g-L1", data, "myFM", myfm, n_factors=0)


def quick(names: list[str]) -> Iterator[Row]:
    for data in map(sets.load, names):
        for peer in ("cmfrec", "Surprise"):
            yield against("quick fit", data, peer, run_peer(peer, data), effort="quick")
        if data.name != "jester":  # LibMF's settings are for stars.
            bare = replace(data, users=None, items=None)
            yield against("quick fit, no features", bare, "LibMF", run_peer("LibMF", bare), effort="quick")


def threads(_: list[str]) -> Iterator[Row]:
    for work, name, params in [
        ("default fit", "ml-1m", {}),
        ("self-tuned g-L1", "ml-100k", {"n_factors": 0}),
    ]:
        data = sets.load(name)
        one, two = (best_of(lambda: data.fit(**params, n_jobs=n))[0] for n in (1, 2))  # noqa: B023
        yield versus(f"{work}, two threads", data, "one thread", two, one)


def sweep(_: list[str]) -> Iterator[Row]:
    """The arithmetic of a factor sweep on ml-1m without features, against a large single-precision GEMM."""
    train, rank = sets.load("ml-1m").train, 30
    user, item = (pd.factorize(train[side])[0] for side in ("user", "item"))
    features = (np.empty((ids.max() + 1, 0)) for ids in (user, item))
    data, options = _core.Data(_core.Rows(user, item, train["rating"]), *features, True), _core.Options()
    options.n_factors, began = rank, {}
    _core.fit(data, options, None, 0, lambda *step: began.setdefault(step, perf_counter()))
    numbers, times = zip(
        *((k, time) for (stage, k), time in began.items() if stage == "factors" and k), strict=True
    )
    # On each side, a rating enters two matrix products, and a row's matrix is inverted.
    flops = 2 * (rank + 1) * (rank + 2) * (4 * len(train) + (rank + 1) * (user.max() + item.max()))
    ours = flops / np.polyfit(numbers, times, 1)[0]
    matrix = np.ones((4096, 4096), np.float32)
    gemm = 2 * len(matrix) ** 3 / best_of(lambda: matrix @ matrix)[0]
    yield {
        "sweep, GFLOP/s": f"{ours / 1e9:.0f}",
        "GEMM, GFLOP/s": f"{gemm / 1e9:.0f}",
        "share": f"{ours / gemm:.0%}",
    }


def thesis(_: list[str]) -> Iterator[Row]:
    """How the self-tuned g-L1 fit grows with ten times the ratings."""
    first = None
    for data in map(sets.load, ("ml-100k", "ml-1m")):
        seconds, model = best_of(lambda: data.fit(n_factors=0))  # noqa: B023
        first, error = first or seconds, rmse(data.test["rating"], model.predict(data.test))
        yield {
            "set": data.name,
            "seconds": f"{seconds:.3g}",
            "ratio": f"{seconds / first:.1f}",
            "RMSE": f"{error:.4f}",
        }


def main() -> None:
    parts = {part.__name__: part for part in (fits, quick, threads, sweep, thesis)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--sets", nargs="+", choices=sets.CASES, default=SETS)
    args = parser.parse_args()
    print(fuserec.build_info())
    for name in args.parts or parts:
        for k, row in enumerate(parts[name](args.sets)):
            if k == 0:
                print("\n|", " | ".join(row), "|\n" + "| --- " * len(row) + "|")
            print("|", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()
