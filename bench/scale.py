"""Time and memory of the default fit as the data grows, and on awkward shapes.

    python bench/scale.py [CASE ...] [--n-factors 0]

Each case runs in a process of its own. Memory is that process's peak during the fit and one list, its table
of rows and the libraries included. A case of events is scored by the share of its test rows that are listed.
"""

import argparse
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import generated
import pandas as pd
from fuserec import FusedRecommender
from fuserec.metrics import rmse

AWKWARD = 3_000_000
CASES: dict[str, Callable[[], generated.Generated]] = {
    "1M": lambda: generated.even(1_000_000, 10_000, 2_000),
    "10M": lambda: generated.even(10_000_000, 100_000, 20_000),
    "even": lambda: generated.even(AWKWARD, 30_000, 6_000),
    "heavy-user": lambda: generated.heavy_user(AWKWARD),
    "many-items": lambda: generated.even(AWKWARD, 30_000, 700_000),
    "light-users": lambda: generated.light_users(AWKWARD),
    "many-levels": lambda: generated.many_levels(AWKWARD),
    "100M": lambda: generated.even(100_000_000, 1_000_000, 60_000),
    "10M-events": lambda: generated.events(10_000_000, 100_000, 100_000),
    "100M-events": lambda: generated.events(100_000_000, 1_000_000, 1_000_000),
}
ON_REQUEST = ("100M", "10M-events", "100M-events")


def measure(case: str, n_factors: Any) -> dict[str, Any]:
    data = CASES[case]()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak that generating reached
    is_rated = "rating" in data.train
    ratings, events = (data.train, None) if is_rated else (None, data.train)
    start, cpu_start = perf_counter(), process_time()
    model = FusedRecommender(n_factors).fit(ratings, events=events, user_features=data.users)
    seconds, cpu_seconds = perf_counter() - start, process_time() - cpu_start
    model.recommend(data.train["user"].iloc[0])
    list_seconds = perf_counter() - start - seconds
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    if is_rated:
        score = {"rmse": rmse(data.test["rating"], model.predict(data.test))}
    else:
        lists = model.recommend(data.test["user"].unique())
        score = {"recall": len(lists.merge(data.test)) / len(data.test)}
    return {
        "rows": len(data.train),
        "users": data.train["user"].nunique(),
        "items": data.train["item"].nunique(),
        "seconds": seconds,
        "CPU seconds": cpu_seconds,
        "first list": list_seconds,
        "GB": int(peak) * 1024 / 1e9,
        "bytes a row": int(peak) * 1024 / len(data.train),
        **score,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "cases",
        nargs="*",
        metavar="CASE",
        help=f"of {', '.join(CASES)} (default: all but {', '.join(ON_REQUEST)})",
    )
    parser.add_argument("--n-factors", type=int, default=None)
    args = parser.parse_args()
    cases = args.cases or [case for case in CASES if case not in ON_REQUEST]
    n_factors = "auto" if args.n_factors is None else args.n_factors
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        table = pd.DataFrame([pool.submit(measure, case, n_factors).result() for case in cases], index=cases)
    base = ["1M" if case.endswith("M") else "10M-events" if "events" in case else "even" for case in cases]
    for column in ("seconds", "GB"):
        table[f"{column} ratio"] = table[column].to_numpy() / table[column].reindex(base).to_numpy()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
