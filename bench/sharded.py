"""One fit over Dask workers beside the same fit on one machine: accuracy, memory and traffic.

    python bench/sharded.py [--ratings 20000000] [--workers 4 | --scheduler ADDRESS] [--traffic]

Each fit runs in a new process, whose peak memory counts. The workers must see the temporary folder.
"""

import argparse
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from time import perf_counter
from typing import Any

import dask.dataframe as dd
import distributed
import fuserec
import generated
import pandas as pd
import psutil
from fuserec.metrics import recall_at_k, rmse

N_PARTS = 40
STATUS = Path("/proc/self/status")


def in_new_process(work: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(work, *arguments).result()


def write_data(folder: Path, n: int) -> None:
    data = generated.even(n, n // 100, round(20_000 * (n / 1e7) ** 0.5))
    dd.from_pandas(data.train, npartitions=N_PARTS).to_parquet(folder / "train", write_index=False)
    data.test.to_parquet(folder / "test")


def peak_megabytes(status: str | None = None) -> float:
    return int((status or STATUS.read_text()).split("VmHWM:")[1].split()[0]) / 1024


def fit(folder: Path, scheduler: str | None) -> dict[str, float]:
    with distributed.Client(scheduler) if scheduler else nullcontext() as client:
        start = perf_counter()
        model = fuserec.FusedRecommender().fit((dd if client else pd).read_parquet(folder / "train"))
        model.recommend(0)
        row = {"seconds": perf_counter() - start, "peak MB": peak_megabytes()}
        if client:
            row["largest worker's peak MB"] = max(map(peak_megabytes, client.run(STATUS.read_text).values()))
    test = pd.read_parquet(folder / "test")
    model.save(folder / "model")
    lists = model.recommend(test["user"].unique())
    return row | {"RMSE": rmse(test["rating"], model.predict(test)), "recall": recall_at_k(lists, test)}


def load(folder: Path) -> dict[str, float]:
    fuserec.load(folder / "model").recommend(0)
    return {"peak MB": peak_megabytes()}


def traffic(folder: Path, scheduler: str) -> str:
    """What four more sweeps add to the bytes that the workers' network interfaces have sent."""
    warnings.simplefilter("ignore")
    with distributed.Client(scheduler) as client:

        def sent() -> int:
            by_worker = client.run(lambda: psutil.net_io_counters().bytes_sent)
            return sum({address.rsplit(":", 1)[0]: n for address, n in by_worker.items()}.values())

        totals = []
        for n_sweeps in (3, 7):
            before = sent()
            model = fuserec.FusedRecommender(30, max_iter=n_sweeps).fit(dd.read_parquet(folder / "train"))
            totals.append(sent() - before)
        n_workers, n_items = len(client.nthreads()), len(model.item_coef_)
    per_sweep = (totals[1] - totals[0]) / 4
    return f"{n_workers} workers, {n_items:,} items, rank 30: {per_sweep / 1e6:.1f} MB a sweep in all"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ratings", type=int, default=20_000_000)
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--scheduler", help="use this cluster, and not a local one")
    parser.add_argument("--traffic", action="store_true", help="also measure the traffic of a sweep")
    args = parser.parse_args()
    local = {
        "threads_per_worker": 1,
        "memory_limit": 0,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        in_new_process(write_data, folder, args.ratings)
        rows = {"one machine": in_new_process(fit, folder, None)}
        with (
            nullcontext()
            if args.scheduler
            else distributed.LocalCluster(n_workers=args.workers, **local) as cluster
        ):
            address = args.scheduler or cluster.scheduler_address
            rows["sharded"] = in_new_process(fit, folder, address)
            rows["the finished model, loaded"] = in_new_process(load, folder)
            print(pd.DataFrame(rows).T.round(5).to_string(na_rep=""), flush=True)
            if args.traffic:
                print(traffic(folder, address))
    one, sharded = rows["one machine"], rows["sharded"]
    if abs(sharded["RMSE"] - one["RMSE"]) > 0.001 or abs(sharded["recall"] / one["recall"] - 1) > 0.01:
        raise SystemExit("the sharded fit differs from that of one machine")


if __name__ == "__main__":
    main()
