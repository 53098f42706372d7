"""Two fits at once, each in a process of its own: with the default threads, against one thread each.

    FUSEREC_DATA=folder python bench/sharing.py

The two settings take turns, and each counts with the median of its repeats.
"""

import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from time import perf_counter
from typing import Any

import sets

FITS: list[tuple[str, str, dict[str, Any]]] = [
    ("default fit", "ml-100k", {}),
    ("default fit", "ml-1m", {}),
    ("quick g-L1", "ml-100k", {"n_factors": 0, "effort": "quick"}),
]
REPEATS = 5
load = cache(sets.load)


def fit(name: str, params: dict[str, Any]) -> None:
    load(name).fit(**params)


def seconds(workers: list[ProcessPoolExecutor], name: str, params: dict[str, Any]) -> float:
    start = perf_counter()
    for running in [worker.submit(fit, name, params) for worker in workers]:
        running.result()
    return perf_counter() - start


def main() -> None:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as first, ProcessPoolExecutor(1, context) as second:
        print("| work | set | seconds, default / one thread each | ratio |\n" + "| --- " * 4 + "|")
        for work, name, params in FITS:
            seconds([first, second], name, params)  # This loads the data.
            times = [
                [seconds([first, second], name, params | {"n_jobs": n_jobs}) for n_jobs in (None, 1)]
                for _ in range(REPEATS)
            ]
            default, single = map(statistics.median, zip(*times, strict=True))
            print(f"| {work} | {name} | {default:.3g} / {single:.3g} | {default / single:.2f} |", flush=True)


if __name__ == "__main__":
    main()
